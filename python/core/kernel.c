/* Launching. A call whose arguments are all plain numbers and dense arrays of the right dtype never leaves C. Any other
 * goes to Kernel._call, in Python, which refuses it, or reduces each argument to bytes and arrays for `_launch`. */
#include "core.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef struct {
    nam_parameter_kind kind;
    nam_type_kind type;
    bool is_read_only;
    size_t size, align; /* of the value, or of an element */
    size_t offset;      /* of the argument, among a launch's values */
    PyObject *dtype;    /* that an array must have for the quick way, or NULL */
    PyObject *tail;     /* in which its shape must end */
} Parameter;

/* A nam with its parameters as they were when it was found. */
typedef struct {
    PyObject ob_base;
    Module *module;
    const nam_kernel *handle;
    uint64_t version;
    Parameter *parameters;
    size_t count;
    size_t given_count; /* without tile memory */
    size_t value_bytes, value_align;
    PyObject *description;
} Kernel;

typedef struct {
    Call call; /* first, so that `record` can find the rest */
    const Kernel *kernel;
    nam_space space;
    nam_launch_options options;
    void *memory; /* for these, and the operands */
    void **arguments;
    size_t *bytes;
} Launch;

/* ---- Finding ---- */

static size_t argument_bytes(const Parameter *parameter) {
    if (parameter->kind == NAM_PARAMETER_VALUE) return parameter->size;
    return parameter->kind == NAM_PARAMETER_SLICE ? sizeof(nam_view_) : sizeof(void *);
}

static size_t round_up(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }

static bool lay_out(Kernel *kernel) {
    const nam_kernel *found = kernel->handle;
    kernel->parameters = PyMem_Calloc(found->parameter_count + 1, sizeof(Parameter));
    if (!kernel->parameters) return PyErr_NoMemory();
    kernel->version = found->version;
    kernel->value_align = sizeof(void *);
    for (; kernel->count < found->parameter_count; kernel->count++) {
        const nam_parameter *from = &found->parameters[kernel->count];
        const nam_type *type = from->type->kind == NAM_KIND_ENUM ? from->type->element : from->type;
        Parameter *to = &kernel->parameters[kernel->count];
        size_t align = from->kind == NAM_PARAMETER_VALUE ? type->align : sizeof(void *);
        *to = (Parameter){from->kind, type->kind,  from->is_read_only,
                          type->size, type->align, round_up(kernel->value_bytes, align),
                          NULL,       NULL};
        kernel->value_bytes = to->offset + argument_bytes(to);
        kernel->value_align = Py_MAX(kernel->value_align, align);
        kernel->given_count += from->kind != NAM_PARAMETER_TILE;
    }
    return (kernel->description = describe_parameters(found));
}

/* Kernel(module, name). The collector could let another thread run, and find the nam with other parameters. */
static PyObject *kernel_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    PyObject *module;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "O!s", module_type, &module, &name)) return NULL;
    Kernel *kernel = (Kernel *)new_object(type);
    if (!kernel) return NULL;
    kernel->module = (Module *)Py_NewRef(module);
    bool was_collecting = PyGC_Disable();
    kernel->handle = (nam_module_find)(kernel->module->handle, name);
    bool is_made = kernel->handle && lay_out(kernel);
    if (was_collecting) PyGC_Enable();
    if (is_made) return (PyObject *)kernel;
    raise_last_error();
    Py_DECREF(kernel);
    return NULL;
}

static void kernel_dealloc(Kernel *kernel) {
    for (size_t i = 0; i < kernel->count; i++) {
        Py_XDECREF(kernel->parameters[i].dtype);
        Py_XDECREF(kernel->parameters[i].tail);
    }
    PyMem_Free(kernel->parameters);
    Py_XDECREF(kernel->description);
    Py_DECREF(kernel->module);
    free_object(kernel);
}

/* _expect(index, dtype, tail) */
static PyObject *kernel_expect(Kernel *kernel, PyObject *arguments) {
    size_t index;
    PyObject *dtype, *tail;
    if (!PyArg_ParseTuple(arguments, "nOO!", &index, &dtype, &PyTuple_Type, &tail)) return NULL;
    if (index >= kernel->count || kernel->parameters[index].dtype) Py_RETURN_NONE;
    kernel->parameters[index].dtype = Py_NewRef(dtype);
    kernel->parameters[index].tail = Py_NewRef(tail);
    Py_RETURN_NONE;
}

/* ---- Spaces and options ---- */

static bool read_axis(PyObject *number, const char *what, size_t *size) {
    if (!PyIndex_Check(number))
        return PyErr_Format(PyExc_TypeError, "a %s is a count or a shape of integers, and cannot hold %R", what,
                            number);
    Py_ssize_t value = PyNumber_AsSsize_t(number, NULL);
    if (value < 0 && !PyErr_Occurred()) PyErr_Format(PyExc_ValueError, "a %s cannot have %R cells", what, number);
    *size = (size_t)value;
    return value >= 0;
}

/* NumPy's last axis is x. */
static bool read_shape(PyObject *shape, const char *what, size_t sizes[3]) {
    sizes[0] = sizes[1] = sizes[2] = 1;
    if (PyLong_CheckExact(shape)) return read_axis(shape, what, sizes);
    if (!PyTuple_Check(shape) && !PyList_Check(shape)) {
        if (PyIndex_Check(shape) && !PySequence_Check(shape)) return read_axis(shape, what, sizes);
        return PyErr_Format(PyExc_TypeError, "a %s is a count or a shape, not %R", what, Py_TYPE(shape));
    }
    PyObject *axes = PySequence_Tuple(shape);
    if (!axes) return false;
    Py_ssize_t count = PyTuple_Size(axes);
    bool is_read = count <= 3 || PyErr_Format(PyExc_ValueError, "a %s has at most 3 axes, not %zd", what, count);
    for (Py_ssize_t i = 0; is_read && i < count; i++)
        is_read = read_axis(PyTuple_GetItem(axes, count - 1 - i), what, &sizes[i]);
    Py_DECREF(axes);
    return is_read;
}

/* Each but the space may be NULL or None. */
static bool read_options(Launch *launch, PyObject *space, PyObject *tile, PyObject *unchecked, PyObject *device) {
    size_t sizes[3];
    if (!read_shape(space, "space", sizes)) return false;
    launch->space = nam_gpu_xyz(sizes[0], sizes[1], sizes[2]);
    if (tile && tile != Py_None) {
        if (!read_shape(tile, "tile", sizes)) return false;
        if (!sizes[0] || !sizes[1] || !sizes[2]) return PyErr_Format(PyExc_ValueError, "the tile %R is empty", tile);
        launch->space = nam_tiled(launch->space, sizes[0], sizes[1], sizes[2]);
    }
    int is_unchecked = unchecked ? PyObject_IsTrue(unchecked) : 0;
    launch->options.unchecked = is_unchecked > 0;
    if (is_unchecked < 0 || !device || device == Py_None) return is_unchecked >= 0;
    launch->call.device = (Device *)device;
    return PyObject_TypeCheck(device, device_type) || PyErr_Format(PyExc_TypeError, "%R is no nam.Device", device);
}

/* ---- Launches ---- */

static void record(const Call *call, nam_flow *flow) {
    const Launch *launch = (const Launch *)call;
    (nam_launch_with)(flow, launch->kernel->handle, &launch->options, launch->space, launch->arguments,
                      launch->kernel->count);
}

/* With room for so many arrays. The caller frees Launch.memory. */
static bool begin_launch(Launch *launch, const Kernel *kernel, size_t arrays) {
    size_t head = arrays * sizeof(Operand) + kernel->count * (sizeof(void *) + sizeof(size_t));
    Operand *memory = PyMem_Calloc(1, head + kernel->value_align + kernel->value_bytes);
    *launch = (Launch){.call = {.record = record, .operands = memory}, .kernel = kernel, .memory = memory};
    if (!memory) return PyErr_NoMemory();
    launch->arguments = (void **)(memory + arrays);
    launch->bytes = (size_t *)(launch->arguments + kernel->count);
    launch->options = (nam_launch_options){.version = kernel->version, .bytes = launch->bytes};
    char *values = (char *)round_up((uintptr_t)memory + head, kernel->value_align);
    for (size_t i = 0; i < kernel->count; i++) {
        launch->arguments[i] = values + kernel->parameters[i].offset;
        if (kernel->parameters[i].kind == NAM_PARAMETER_TILE) *(void **)launch->arguments[i] = NAM_TILE_MEM;
    }
    return true;
}

/* `element` is the size of a slice's elements, or 0 for a pointer. */
static bool add_array(Launch *launch, size_t index, size_t offset, PyObject *array, bool is_written, size_t element) {
    char *place = (char *)launch->arguments[index] + offset;
    if (!call_add(&launch->call, place, array, is_written)) return false;
    launch->bytes[index] = launch->call.operands[launch->call.count - 1].bytes;
    if (element) memcpy(place + offsetof(nam_view_, len), &(size_t){launch->bytes[index] / element}, sizeof(size_t));
    return true;
}

/* None, or the step of a replay that is being recorded. */
static PyObject *run_launch(Launch *launch) {
    if (!call_run(&launch->call)) return NULL;
    PyObject *replay = (PyObject *)launch->call.replay;
    if (!replay) Py_RETURN_NONE;
    PyObject *number = PyLong_FromSize_t(launch->call.step.number_);
    PyObject *step = number ? PyObject_CallMethodObjArgs(replay, step_name, launch->kernel, number, NULL) : NULL;
    Py_XDECREF(number);
    Py_DECREF(replay);
    return step;
}

/* ---- The quick way. Each of these gives false, and perhaps an exception, for what it does not take. ---- */

static bool take_integer(const Parameter *parameter, PyObject *object, void *place) {
    int overflows;
    long long value = PyLong_AsLongLongAndOverflow(object, &overflows);
    unsigned bits = 8 * (unsigned)parameter->size - (parameter->type == NAM_KIND_SIGNED);
    if (overflows || bits > 64 || (value < 0 && parameter->type != NAM_KIND_SIGNED)) return false;
    if (bits < 63 && (value < 0 ? ~value : value) >> bits) return false;
    memcpy(place, &value, parameter->size); /* both of Nam's processors are little-endian */
    return true;
}

static bool take_float(const Parameter *parameter, PyObject *object, void *place) {
    double value = PyFloat_AsDouble(object);
    if (value == -1 && PyErr_Occurred()) return false;
    if (parameter->size == sizeof(double)) return memcpy(place, &value, sizeof value);
    if (parameter->size != sizeof(float) || (fabs(value) > FLT_MAX && isfinite(value))) return false;
    return memcpy(place, &(float){(float)value}, sizeof(float));
}

static bool take_value(const Parameter *parameter, PyObject *object, void *place) {
    switch (parameter->type) {
    case NAM_KIND_BOOL: return PyBool_Check(object) && memcpy(place, &(bool){object == Py_True}, sizeof(bool));
    case NAM_KIND_SIGNED:
    case NAM_KIND_UNSIGNED: return PyLong_Check(object) && take_integer(parameter, object, place);
    case NAM_KIND_FLOAT: return (PyFloat_Check(object) || PyLong_Check(object)) && take_float(parameter, object, place);
    default: return false;
    }
}

static bool has_dtype(PyObject *object, PyObject *wanted) {
    PyObject *dtype = NULL;
    if ((PyObject *)Py_TYPE(object) == ndarray_type)
        dtype = PyObject_GetAttr(object, dtype_name);
    else if (PyObject_TypeCheck(object, vector_type))
        dtype = Py_NewRef(((Vector *)object)->dtype);
    bool matches = dtype && wanted && PyObject_RichCompareBool(dtype, wanted, Py_EQ) > 0;
    Py_XDECREF(dtype);
    return matches;
}

static bool ends_in(PyObject *array, PyObject *tail) {
    Py_ssize_t count = PyTuple_Size(tail);
    if (!count) return true;
    PyObject *shape = PyObject_GetAttr(array, shape_name);
    PyObject *end = shape ? PySequence_GetSlice(shape, -count, PY_SSIZE_T_MAX) : NULL;
    bool matches = end && PyObject_RichCompareBool(end, tail, Py_EQ) > 0;
    Py_XDECREF(shape);
    Py_XDECREF(end);
    return matches;
}

static bool take_array(Launch *launch, size_t index, PyObject *object) {
    const Parameter *parameter = &launch->kernel->parameters[index];
    size_t element = parameter->kind == NAM_PARAMETER_SLICE ? parameter->size : 0;
    return has_dtype(object, parameter->dtype) && ends_in(object, parameter->tail) &&
           add_array(launch, index, 0, object, !parameter->is_read_only, element) &&
           (uintptr_t)launch->call.operands[launch->call.count - 1].host % parameter->align == 0;
}

static bool take_arguments(Launch *launch, PyObject *arguments, PyObject *keywords) {
    static const char *const names[] = {"tile", "unchecked", "device"};
    const Kernel *kernel = launch->kernel;
    if ((size_t)PyTuple_Size(arguments) != 1 + kernel->given_count) return false;
    PyObject *options[COUNT_OF(names)] = {0}, *key, *value;
    for (Py_ssize_t at = 0; keywords && PyDict_Next(keywords, &at, &key, &value);) {
        size_t which = 0;
        while (which < COUNT_OF(names) && PyUnicode_CompareWithASCIIString(key, names[which])) which++;
        if (which == COUNT_OF(names)) return false;
        options[which] = value;
    }
    if (!read_options(launch, PyTuple_GetItem(arguments, 0), options[0], options[1], options[2])) return false;
    for (size_t i = 0, given = 1; i < kernel->count; i++) {
        const Parameter *parameter = &kernel->parameters[i];
        if (parameter->kind == NAM_PARAMETER_TILE) continue;
        PyObject *object = PyTuple_GetItem(arguments, (Py_ssize_t)given++);
        bool is_value = parameter->kind == NAM_PARAMETER_VALUE;
        if (!(is_value ? take_value(parameter, object, launch->arguments[i]) : take_array(launch, i, object)))
            return false;
    }
    return true;
}

static PyObject *kernel_call(Kernel *kernel, PyObject *arguments, PyObject *keywords) {
    Launch launch;
    if (!begin_launch(&launch, kernel, kernel->count)) return NULL;
    bool is_quick = take_arguments(&launch, arguments, keywords);
    PyObject *result = is_quick ? run_launch(&launch) : NULL;
    PyMem_Free(launch.memory);
    if (is_quick || (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception))) return result;
    PyErr_Clear();
    PyObject *method = PyObject_GetAttr((PyObject *)kernel, call_name);
    result = method ? PyObject_Call(method, arguments, keywords) : NULL;
    Py_XDECREF(method);
    return result;
}

/* ---- The general way ---- */

static bool refuse_layout(void) { return PyErr_Format(PyExc_ValueError, "the arguments do not fit the parameters"); }

/* `values` has bytes or None for each parameter. Each of `arrays` is (index, offset, array, is_written, element). */
static bool take_reduced(Launch *launch, PyObject *values, PyObject *arrays) {
    const Kernel *kernel = launch->kernel;
    if ((size_t)PyTuple_Size(values) != kernel->count) return refuse_layout();
    for (size_t i = 0; i < kernel->count; i++) {
        PyObject *value = PyTuple_GetItem(values, (Py_ssize_t)i);
        if (value == Py_None) continue;
        if ((size_t)PyBytes_Size(value) != argument_bytes(&kernel->parameters[i])) return refuse_layout();
        memcpy(launch->arguments[i], PyBytes_AsString(value), argument_bytes(&kernel->parameters[i]));
    }
    for (Py_ssize_t i = 0; i < PyTuple_Size(arrays); i++) {
        size_t index, offset, element;
        PyObject *array;
        int is_written;
        if (!PyArg_ParseTuple(PyTuple_GetItem(arrays, i), "nnOpn", &index, &offset, &array, &is_written, &element))
            return false;
        size_t size = index < kernel->count ? argument_bytes(&kernel->parameters[index]) : 0;
        if (offset > size || size - offset < (element ? sizeof(nam_view_) : sizeof(void *))) return refuse_layout();
        if (!add_array(launch, index, offset, array, is_written, element)) return false;
    }
    return true;
}

/* _launch(values, arrays, space, tile, unchecked, device) */
static PyObject *kernel_launch(Kernel *kernel, PyObject *arguments) {
    PyObject *values, *arrays, *space, *tile, *unchecked, *device;
    Launch launch;
    if (!PyArg_ParseTuple(arguments, "O!O!OOOO", &PyTuple_Type, &values, &PyTuple_Type, &arrays, &space, &tile,
                          &unchecked, &device) ||
        !begin_launch(&launch, kernel, (size_t)PyTuple_Size(arrays)))
        return NULL;
    bool is_taken = read_options(&launch, space, tile, unchecked, device) && take_reduced(&launch, values, arrays);
    PyObject *result = is_taken ? run_launch(&launch) : NULL;
    PyMem_Free(launch.memory);
    return result;
}

static bool update(Launch *launch, Flow *flow, nam_step step) {
    if (!flow_check(flow)) return false;
    if (!flow->replay) return raise_error(NAM_ERROR_OPEN_FLOW, "a replay can change only after its `with` block");
    if (!call_place_vectors(&launch->call, flow->device) || !device_enter(flow->device)) return false;
    flow->is_busy = true;
    PyThreadState *outer = release_gil();
    nam_status status = (nam_replay_set)(flow->replay, step, launch->kernel->handle, &launch->options,
                                         launch->arguments, launch->kernel->count);
    take_gil(outer);
    flow->is_busy = false;
    if (status) raise_last_error();
    device_leave(flow->device);
    return !status;
}

/* _update(values, arrays, replay, step) */
static PyObject *kernel_update(Kernel *kernel, PyObject *arguments) {
    PyObject *values, *arrays, *flow;
    nam_step step;
    Launch launch;
    if (!PyArg_ParseTuple(arguments, "O!O!O!n", &PyTuple_Type, &values, &PyTuple_Type, &arrays, flow_type, &flow,
                          &step.number_) ||
        !begin_launch(&launch, kernel, (size_t)PyTuple_Size(arrays)))
        return NULL;
    bool is_done = take_reduced(&launch, values, arrays) && update(&launch, (Flow *)flow, step);
    PyMem_Free(launch.memory);
    return is_done ? Py_NewRef(Py_None) : NULL;
}

static PyMethodDef methods[] = {
    {"_expect", METHOD(kernel_expect), METH_VARARGS, NULL},
    {"_launch", METHOD(kernel_launch), METH_VARARGS, NULL},
    {"_update", METHOD(kernel_update), METH_VARARGS, NULL},
    {0},
};

static PyMemberDef members[] = {{"_description", T_OBJECT_EX, offsetof(Kernel, description), READONLY, NULL}, {0}};

PyType_Spec kernel_spec = {"nam._core.Kernel", sizeof(Kernel), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                           (PyType_Slot[]){{Py_tp_new, kernel_new},
                                           {Py_tp_dealloc, kernel_dealloc},
                                           {Py_tp_call, kernel_call},
                                           {Py_tp_methods, methods},
                                           {Py_tp_members, members},
                                           {0}}};
