/* The extension module itself, and what all its types share. */
#include "core.h"

#include <string.h>

PyTypeObject *device_type, *vector_type, *flow_type, *module_type, *kernel_type;
PyObject *ndarray_type, *dtype_name, *shape_name, *call_name, *step_name, *flow_name, *device_name;

static PyObject *error_type;

/* Names of files, and the source that a compiler quotes, need not be UTF-8. */
static PyObject *raise_at(nam_status code, const char *message, const char *file, int line) {
    PyObject *text = PyUnicode_DecodeUTF8(message, (Py_ssize_t)strlen(message), "replace");
    PyObject *name = text ? PyUnicode_DecodeFSDefault(file) : NULL;
    PyObject *error = name ? PyObject_CallFunction(error_type, "iOOi", (int)code, text, name, line) : NULL;
    if (error) PyErr_SetObject(error_type, error);
    Py_XDECREF(text);
    Py_XDECREF(name);
    Py_XDECREF(error);
    return NULL;
}

PyObject *raise_last_error(void) {
    const nam_error *last = nam_last_error();
    return PyErr_Occurred() ? NULL : raise_at(last->code, last->message, last->file, last->line);
}

PyObject *raise_error(nam_status code, const char *message) { return raise_at(code, message, "", 0); }

PyObject *new_object(PyTypeObject *type) { return ((allocfunc)PyType_GetSlot(type, Py_tp_alloc))(type, 0); }

void free_object(void *object) {
    PyTypeObject *type = Py_TYPE((PyObject *)object);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(object);
    Py_DECREF(type);
}

void *in_scope(PyObject *key, PyTypeObject *type) {
    PyObject *scope = PyThreadState_GetDict(), *value = scope ? PyDict_GetItem(scope, key) : NULL;
    return value && PyObject_TypeCheck(value, type) ? value : NULL;
}

static PyObject *get_scope(PyObject *module, PyObject *unused) {
    PyObject *scope = PyThreadState_GetDict();
    return scope ? Py_NewRef(scope) : PyErr_NoMemory();
}

static PyMethodDef functions[] = {
    {"scope", get_scope, METH_NOARGS, NULL},
    {"devices", list_devices, METH_NOARGS, NULL},
    {"current_device", get_current_device, METH_NOARGS, NULL},
    {"set_default_device", set_default_device, METH_VARARGS, NULL},
    {"note_exit", note_exit, METH_NOARGS, NULL},
    {"run", run_algorithm, METH_VARARGS, NULL},
    {0},
};

static PyObject *import_from(const char *name, const char *attribute) {
    PyObject *module = PyImport_ImportModule(name), *value = module ? PyObject_GetAttrString(module, attribute) : NULL;
    Py_XDECREF(module);
    return value;
}

static bool add_type(PyObject *module, PyType_Spec *spec, PyTypeObject **type) {
    *type = (PyTypeObject *)PyType_FromSpec(spec);
    return *type && !PyModule_AddType(module, *type);
}

void ignore_error(const nam_error *error, void *user) {}

static bool intern(PyObject **name, const char *text) { return (*name = PyUnicode_InternFromString(text)); }

static bool intern_names(void) {
    return intern(&dtype_name, "dtype") && intern(&shape_name, "shape") && intern(&call_name, "_call") &&
           intern(&step_name, "_step") && intern(&flow_name, "nam.flow") && intern(&device_name, "nam.device");
}

static bool fill_module(PyObject *module) {
    return (ndarray_type = import_from("numpy", "ndarray")) && (error_type = import_from("nam._errors", "Error")) &&
           intern_names() && add_type(module, &device_spec, &device_type) &&
           add_type(module, &vector_spec, &vector_type) && add_type(module, &flow_spec, &flow_type) &&
           add_type(module, &module_spec, &module_type) && add_type(module, &kernel_spec, &kernel_type) &&
           !PyModule_AddStringConstant(module, "VERSION", NAM_VERSION);
}

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "nam._core", .m_size = -1,
                                     .m_methods = functions};
    PyObject *module = PyModule_Create(&definition);
    if (module && !fill_module(module)) Py_CLEAR(module);
    nam_set_error_handler(ignore_error, NULL);
    pthread_atfork(NULL, NULL, note_fork);
    return module;
}
