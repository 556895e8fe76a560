/* Devices, and waiting for them. A device may be closed at any moment, by any thread, and its arrays and flows may be
 * collected long after. So each use checks it first, and libnam's device is closed by whoever is the last to leave. */
#include "core.h"

#include <stdlib.h>

static Device *default_device;
static unsigned forks;
static bool is_exiting;

static _Thread_local PyThreadState *waiting; /* while this thread is in libnam without the GIL */
static _Thread_local bool is_in_handler;     /* of a signal, during a wait */
static _Thread_local bool gives_up;          /* on waits that take long */

/* ---- Waiting ---- */

PyThreadState *release_gil(void) {
    PyThreadState *outer = waiting;
    waiting = PyEval_SaveThread();
    return outer;
}

void take_gil(PyThreadState *outer) {
    PyEval_RestoreThread(waiting);
    waiting = outer;
}

static bool is_interrupted(void *unused) {
    if (!waiting || gives_up) return gives_up;
    PyThreadState *self = waiting;
    bool was_in_handler = is_in_handler;
    PyEval_RestoreThread(self);
    is_in_handler = true;
    bool has_raised = PyErr_Occurred() || PyErr_CheckSignals();
    is_in_handler = was_in_handler;
    PyEval_SaveThread();
    return has_raised;
}

bool device_take_turn(Device *device) {
    enum { SLICE_NANOSECONDS = 50000000, SECOND = 1000000000 };
    for (int error = pthread_mutex_trylock(&device->turn); error;) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += (until.tv_nsec + SLICE_NANOSECONDS) / SECOND;
        until.tv_nsec = (until.tv_nsec + SLICE_NANOSECONDS) % SECOND;
        error = pthread_mutex_timedlock(&device->turn, &until);
        if (error && is_interrupted(NULL)) return false;
    }
    return true;
}

static void let_go(Lent *lent) {
    for (Lent *next; lent; lent = next) {
        next = lent->next;
        for (size_t i = 0; i < lent->count; i++) Py_DECREF(lent->arrays[i]);
        free(lent);
    }
}

void device_end_turn(Device *device, bool has_failed) {
    Lent *returned = NULL;
    if (!device->overdue.count) returned = device->lent, device->lent = NULL;
    pthread_mutex_unlock(&device->turn);
    if (has_failed) raise_last_error();
    let_go(returned);
}

nam_status device_take_back(Device *device) {
    for (Loans *loans = &device->overdue; loans->count; loans->count--) {
        nam_vec_free_(NO_SITE, &loans->at[loans->count - 1]);
        if (loans->at[loans->count - 1].ptr) return nam_last_error()->code;
    }
    return NAM_OK;
}

nam_status device_settle(Device *device) {
    nam_status status = nam_wait_(NO_SITE, device->handle);
    device->is_stuck = status == NAM_ERROR_TIMEOUT;
    return (device->is_stuck ? NAM_OK : device_take_back(device)) ?: status;
}

/* ---- Entering and leaving ---- */

void note_fork(void) { forks++; }

PyObject *note_exit(PyObject *module, PyObject *unused) {
    is_exiting = true;
    Py_RETURN_NONE;
}

bool device_is_live(const Device *device) { return device->handle && !device->is_closed && device->forks == forks; }

bool device_enter(Device *device) {
    if (is_in_handler)
        PyErr_SetString(PyExc_RuntimeError, "a signal's handler cannot use Nam while its thread waits for a device");
    else if (device->is_closed)
        raise_error(NAM_ERROR_BAD_ARGUMENT, "the device has been closed, and its arrays with it");
    else if (device->forks != forks)
        raise_error(NAM_ERROR_DEVICE_LOST,
                    "the device was opened by the parent process, and its threads did not survive the fork\n"
                    "  help: make arrays in the child, or start it with multiprocessing's \"spawn\"");
    else
        return ++device->calls;
    return false;
}

/* Work that has already outlasted one wait is abandoned, and the arrays that it uses are never let go of. Raises what
 * the last wait reports, unless that is the same again. */
static bool shut(Device *device) {
    nam_device *handle = device->handle;
    if (!handle || device->forks != forks) return true;
    bool gave_up = gives_up, was_stuck = gives_up = device->is_stuck;
    PyThreadState *outer = release_gil();
    nam_status status = device_settle(device);
    take_gil(outer);
    bool has_failed = status && !(was_stuck && device->is_stuck);
    if (has_failed) raise_last_error();
    device->handle = NULL;
    gives_up = device->is_stuck;
    outer = release_gil();
    nam_close(handle);
    take_gil(outer);
    gives_up = gave_up;
    if (!device->is_stuck) let_go(device->lent);
    return !has_failed;
}

/* For when no caller could take an exception, and one may already be on its way. */
static void shut_aside(Device *device) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    if (!shut(device)) PyErr_WriteUnraisable((PyObject *)device_type);
    PyErr_Restore(type, value, traceback);
}

void device_leave(Device *device) {
    if (!--device->calls && device->is_closed) shut_aside(device);
}

/* ---- The type ---- */

static PyObject *describe(const nam_device_info *info) {
    return Py_BuildValue("ssNnnnn(nnn)nnNN", info->name, info->driver, PyBool_FromLong(info->is_gpu),
                         info->memory_bytes, info->max_vector_bytes, info->tile_memory_bytes, info->max_tile_cells,
                         info->max_tile_size[0], info->max_tile_size[1], info->max_tile_size[2], info->subgroup_size,
                         info->max_loop_iterations, PyBool_FromLong(info->flushes_subnormals),
                         PyBool_FromLong(info->is_integrated));
}

PyObject *list_devices(PyObject *module, PyObject *unused) {
    PyThreadState *outer = release_gil();
    size_t count = nam_device_count();
    take_gil(outer);
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        PyObject *info = describe(nam_device_at(i));
        if (!info || PyList_SetItem(list, (Py_ssize_t)i, info)) Py_CLEAR(list);
    }
    return list;
}

/* Device(name, timeout, stack_bytes, print_bytes, heap_bytes) */
static PyObject *device_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    nam_options options = {.on_error = ignore_error, .is_interrupted = is_interrupted, .catches_crashes = true};
    if (!PyArg_ParseTuple(arguments, "zdnnn", &options.device, &options.timeout_seconds, &options.stack_bytes,
                          &options.print_bytes, &options.heap_bytes))
        return NULL;
    Device *device = (Device *)new_object(type);
    if (!device) return NULL;
    device->forks = forks;
    pthread_mutex_init(&device->turn, NULL);
    PyThreadState *outer = release_gil();
    device->handle = nam_open_(NO_SITE, &options);
    take_gil(outer);
    device->info = device->handle ? describe(nam_info(device->handle)) : raise_last_error();
    if (!device->info) Py_CLEAR(device);
    return (PyObject *)device;
}

/* At exit, libnam sees to the work in flight, without waiting for ever. */
static void device_dealloc(Device *device) {
    if (!is_exiting) {
        shut_aside(device);
        free(device->overdue.at);
    }
    Py_XDECREF(device->info);
    free_object(device);
}

static PyObject *device_close(Device *device, PyObject *unused) {
    if (device->is_closed) Py_RETURN_NONE;
    device->is_closed = true;
    return device->calls || shut(device) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *device_wait(Device *device, PyObject *unused) {
    if (!device_enter(device)) return NULL;
    PyThreadState *outer = release_gil();
    bool has_turn = device_take_turn(device), has_failed = !has_turn || device_settle(device);
    take_gil(outer);
    if (has_turn) device_end_turn(device, has_failed);
    device_leave(device);
    return has_failed ? NULL : Py_NewRef(Py_None);
}

static PyMethodDef methods[] = {
    {"_close", METHOD(device_close), METH_NOARGS, NULL},
    {"_wait", METHOD(device_wait), METH_NOARGS, NULL},
    {0},
};

static PyMemberDef members[] = {
    {"_info", T_OBJECT_EX, offsetof(Device, info), READONLY, NULL},
    {"closed", T_BOOL, offsetof(Device, is_closed), READONLY, NULL},
    {0},
};

PyType_Spec device_spec = {"nam._core.Device", sizeof(Device), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                           (PyType_Slot[]){{Py_tp_new, device_new},
                                           {Py_tp_dealloc, device_dealloc},
                                           {Py_tp_methods, methods},
                                           {Py_tp_members, members},
                                           {0}}};

/* ---- The default ---- */

static bool has_default(void) { return default_device && device_is_live(default_device); }

/* set_default_device(device, replaces) */
PyObject *set_default_device(PyObject *module, PyObject *arguments) {
    PyObject *device;
    int replaces;
    if (!PyArg_ParseTuple(arguments, "O!p", device_type, &device, &replaces)) return NULL;
    if (!replaces && has_default()) Py_RETURN_NONE;
    Device *old = default_device;
    default_device = (Device *)Py_NewRef(device);
    Py_XDECREF((PyObject *)old);
    Py_RETURN_NONE;
}

Device *current_device(void) {
    Device *device = in_scope(device_name, device_type);
    if (device || has_default()) return (Device *)Py_NewRef((PyObject *)(device ?: default_device));
    PyObject *module = PyImport_ImportModule("nam._device");
    PyObject *opened = module ? PyObject_CallMethod(module, "open_default", NULL) : NULL;
    Py_XDECREF(module);
    return (Device *)opened;
}

PyObject *get_current_device(PyObject *module, PyObject *unused) { return (PyObject *)current_device(); }
