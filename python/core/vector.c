/* Memory on a device. A part keeps its whole alive, and the whole keeps its device. */
#include "core.h"

static const Vector *whole_of(const Vector *vector) { return vector->whole ?: vector; }

bool vector_check(const Vector *vector) {
    if (whole_of(vector)->handle) return true;
    raise_error(NAM_ERROR_BAD_ARGUMENT, "the array has been freed");
    return false;
}

static Vector *new_vector(PyTypeObject *type, Device *device, PyObject *dtype, size_t bytes) {
    Vector *vector = (Vector *)new_object(type);
    if (!vector) return NULL;
    vector->device = (Device *)Py_NewRef((PyObject *)device);
    vector->dtype = Py_NewRef(dtype);
    vector->bytes = bytes;
    return vector;
}

/* `host` has the vector's size, or is NULL for zeros. */
static bool allocate(Vector *vector, const void *host) {
    if (!device_enter(vector->device)) return false;
    nam_device *device = vector->device->handle;
    PyThreadState *outer = release_gil();
    nam_view_ made = host ? nam_vec_from_(NO_SITE, device, 1, (nam_host_){host, vector->bytes}, vector->bytes)
                          : nam_vec_new_(NO_SITE, device, 1, vector->bytes);
    take_gil(outer);
    vector->handle = (uintptr_t)made.ptr;
    if (!made.ptr) raise_last_error();
    device_leave(vector->device);
    return made.ptr;
}

/* Vector(device, dtype, bytes) holds zeros, and Vector(device, dtype, 0, buffer) a copy. */
static PyObject *vector_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    PyObject *device, *dtype;
    Py_ssize_t bytes;
    Py_buffer data = {0};
    if (!PyArg_ParseTuple(arguments, "O!On|y*", device_type, &device, &dtype, &bytes, &data)) return NULL;
    Vector *vector = new_vector(type, (Device *)device, dtype, (size_t)(data.obj ? data.len : bytes));
    if (vector && !allocate(vector, data.buf)) Py_CLEAR(vector);
    PyBuffer_Release(&data);
    return (PyObject *)vector;
}

/* libnam keeps the memory for as long as any work uses it, and does not wait. */
static void release(Vector *vector) {
    nam_view_ view = {(void *)vector->handle, vector->bytes};
    vector->handle = 0;
    if (device_is_live(vector->device)) nam_vec_free_(NO_SITE, &view);
}

static void vector_dealloc(Vector *vector) {
    if (!vector->whole) release(vector);
    Py_XDECREF((PyObject *)vector->whole);
    Py_DECREF(vector->device);
    Py_DECREF(vector->dtype);
    free_object(vector);
}

static PyObject *vector_free(Vector *vector, PyObject *unused) {
    release(vector->whole ?: vector);
    Py_RETURN_NONE;
}

/* _part(dtype, offset, bytes) */
static PyObject *vector_part(Vector *vector, PyObject *arguments) {
    PyObject *dtype;
    size_t offset, bytes;
    if (!PyArg_ParseTuple(arguments, "Onn", &dtype, &offset, &bytes) || !vector_check(vector)) return NULL;
    if (offset > vector->bytes || bytes > vector->bytes - offset)
        return raise_error(NAM_ERROR_RANGE, "the part lies outside its array");
    Vector *part = new_vector(Py_TYPE((PyObject *)vector), vector->device, dtype, bytes);
    if (!part) return NULL;
    part->whole = (Vector *)Py_NewRef((PyObject *)whole_of(vector));
    part->handle = vector->handle + offset;
    return (PyObject *)part;
}

static PyObject *vector_overlaps(Vector *vector, PyObject *arguments) {
    Vector *other;
    if (!PyArg_ParseTuple(arguments, "O!", vector_type, &other)) return NULL;
    return PyBool_FromLong(whole_of(vector) == whole_of(other) && vector->handle < other->handle + other->bytes &&
                           other->handle < vector->handle + vector->bytes);
}

static PyObject *transfer(Vector *vector, PyObject *array, bool reads) {
    Py_buffer data;
    if (PyObject_GetBuffer(array, &data, reads ? PyBUF_WRITABLE : PyBUF_SIMPLE)) return NULL;
    bool is_done = vector_check(vector) && device_enter(vector->device);
    if (is_done) {
        uintptr_t handle = vector->handle;
        PyThreadState *outer = release_gil();
        nam_status status = (reads ? nam_read_ : nam_write_)(NO_SITE, handle, vector->bytes, 1,
                                                             (nam_host_){data.buf, (size_t)data.len});
        take_gil(outer);
        is_done = !status;
        if (status) raise_last_error();
        device_leave(vector->device);
    }
    PyBuffer_Release(&data);
    return is_done ? Py_NewRef(Py_None) : NULL;
}

static PyObject *vector_read(Vector *vector, PyObject *array) { return transfer(vector, array, true); }
static PyObject *vector_write(Vector *vector, PyObject *array) { return transfer(vector, array, false); }

static PyObject *vector_address(Vector *vector, PyObject *unused) {
    if (!vector_check(vector) || !device_enter(vector->device)) return NULL;
    void *address = nam_address_(NO_SITE, vector->handle);
    PyObject *result = address ? PyLong_FromVoidPtr(address) : raise_last_error();
    device_leave(vector->device);
    return result;
}

static PyMethodDef methods[] = {
    {"_free", METHOD(vector_free), METH_NOARGS, NULL},
    {"_part", METHOD(vector_part), METH_VARARGS, NULL},
    {"_overlaps", METHOD(vector_overlaps), METH_VARARGS, NULL},
    {"_read", METHOD(vector_read), METH_O, NULL},
    {"_write", METHOD(vector_write), METH_O, NULL},
    {"_address", METHOD(vector_address), METH_NOARGS, NULL},
    {0},
};

static PyMemberDef members[] = {
    {"device", T_OBJECT_EX, offsetof(Vector, device), READONLY, NULL},
    {"dtype", T_OBJECT_EX, offsetof(Vector, dtype), READONLY, NULL},
    {"nbytes", T_PYSSIZET, offsetof(Vector, bytes), READONLY, NULL},
    {0},
};

PyType_Spec vector_spec = {"nam._core.Vector", sizeof(Vector), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                           (PyType_Slot[]){{Py_tp_new, vector_new},
                                           {Py_tp_dealloc, vector_dealloc},
                                           {Py_tp_methods, methods},
                                           {Py_tp_members, members},
                                           {0}}};
