/* Modules, and the description of their nams' parameters. */
#include "core.h"

static bool list_flags(PyObject *tuple, const char **flags) {
    for (Py_ssize_t i = 0; i < PyTuple_Size(tuple); i++)
        if (PyBytes_AsStringAndSize(PyTuple_GetItem(tuple, i), (char **)&flags[i], NULL)) return false;
    return true;
}

/* Ctrl-C stops namcc too, and the KeyboardInterrupt is then the error. */
static PyObject *raise_build_error(void) { return PyErr_CheckSignals() ? NULL : raise_last_error(); }

/* Module(path or text, is_text, flags), of which the first and each of the tuple of flags are bytes. */
static PyObject *module_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    const char *name;
    int is_text;
    PyObject *tuple;
    if (!PyArg_ParseTuple(arguments, "ypO!", &name, &is_text, &PyTuple_Type, &tuple)) return NULL;
    const char **flags = (const char **)PyMem_Calloc((size_t)PyTuple_Size(tuple) + 1, sizeof *flags);
    if (!flags) return PyErr_NoMemory();
    Module *module = list_flags(tuple, flags) ? (Module *)new_object(type) : NULL;
    if (module) {
        PyThreadState *outer = release_gil();
        module->handle = (is_text ? nam_module_compile : nam_module_load)(name, flags);
        take_gil(outer);
    }
    PyMem_Free((void *)flags);
    if (!module || module->handle) return (PyObject *)module;
    raise_build_error();
    Py_DECREF(module);
    return NULL;
}

static void module_dealloc(Module *module) {
    nam_module_free(module->handle);
    free_object(module);
}

static PyObject *module_reload(Module *module, PyObject *unused) {
    PyThreadState *outer = release_gil();
    nam_status status = (nam_module_reload)(module->handle);
    take_gil(outer);
    return status ? raise_build_error() : Py_NewRef(Py_None);
}

static PyObject *module_version(Module *module, PyObject *unused) {
    return PyLong_FromUnsignedLongLong(nam_module_version(module->handle));
}

/* Finding a nam may free the parameters that another thread is describing, so this too must keep the GIL. */
static PyObject *module_names(Module *module, PyObject *unused) {
    PyObject *names = PyList_New(0);
    const nam_kernel *kernel;
    for (size_t i = 0; names && (kernel = nam_module_kernel_at(module->handle, i)); i++) {
        PyObject *name = PyUnicode_FromString(kernel->name);
        if (!name || PyList_Append(names, name)) Py_CLEAR(names);
        Py_XDECREF(name);
    }
    return names;
}

static PyMethodDef methods[] = {
    {"reload", METHOD(module_reload), METH_NOARGS, NULL},
    {"version", METHOD(module_version), METH_NOARGS, NULL},
    {"names", METHOD(module_names), METH_NOARGS, NULL},
    {0},
};

PyType_Spec module_spec = {
    "nam._core.Module", sizeof(Module), 0, Py_TPFLAGS_DEFAULT,
    (PyType_Slot[]){{Py_tp_new, module_new}, {Py_tp_dealloc, module_dealloc}, {Py_tp_methods, methods}, {0}}};

/* ---- Reflection ---- */

static PyObject *describe_type(const nam_type *type, PyObject *known);

static PyObject *describe_fields(const nam_type *type, PyObject *known) {
    PyObject *fields = PyTuple_New(type->fields ? (Py_ssize_t)type->count : 0);
    for (size_t i = 0; fields && type->fields && i < type->count; i++) {
        const nam_field *field = &type->fields[i];
        PyObject *item = Py_BuildValue("sNnII", field->name, describe_type(field->type, known), field->offset,
                                       field->first_bit, field->bit_count);
        if (!item || PyTuple_SetItem(fields, (Py_ssize_t)i, item)) Py_CLEAR(fields);
    }
    return fields;
}

/* `known` maps the addresses of the types so far to their tuples. */
static PyObject *describe_type(const nam_type *type, PyObject *known) {
    if (!type) return Py_NewRef(Py_None);
    PyObject *key = PyLong_FromVoidPtr((void *)type), *tuple = key ? Py_XNewRef(PyDict_GetItem(known, key)) : NULL;
    if (key && !tuple) {
        PyObject *element = describe_type(type->element, known),
                 *fields = element ? describe_fields(type, known) : NULL;
        tuple = Py_BuildValue("siinnNnN", type->name, (int)type->kind, (int)type->is_read_only, type->size, type->align,
                              element, type->count, fields);
        if (tuple && PyDict_SetItem(known, key, tuple)) Py_CLEAR(tuple);
    }
    Py_XDECREF(key);
    return tuple;
}

PyObject *describe_parameters(const nam_kernel *kernel) {
    PyObject *known = PyDict_New(), *all = known ? PyTuple_New((Py_ssize_t)kernel->parameter_count) : NULL;
    for (size_t i = 0; all && i < kernel->parameter_count; i++) {
        const nam_parameter *parameter = &kernel->parameters[i];
        PyObject *item = Py_BuildValue("siiN", parameter->name, (int)parameter->kind, (int)parameter->is_read_only,
                                       describe_type(parameter->type, known));
        if (!item || PyTuple_SetItem(all, (Py_ssize_t)i, item)) Py_CLEAR(all);
    }
    Py_XDECREF(known);
    return all;
}
