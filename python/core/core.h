/* nam._core: the part of the Python package that calls libnam. It uses the stable ABI, so one build serves every Python
 * from 3.11 on. It keeps Python from misusing libnam's objects, and makes the common launch quick. All else, such as
 * dtypes and error messages, is in Python.
 *
 * The GIL guards every field here, unless a comment says otherwise. */
#ifndef NAM_PYTHON_CORE_H
#define NAM_PYTHON_CORE_H

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <structmember.h>

#include <nam.h>
#include <pthread.h>

/* A traceback names the caller, so libnam need not. */
#define NO_SITE NULL, 0

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define METHOD(function) ((PyCFunction)(void (*)(void))(function))

extern PyTypeObject *device_type, *vector_type, *flow_type, *module_type, *kernel_type;
extern PyType_Spec device_spec, vector_spec, flow_spec, module_spec, kernel_spec;

/* ---- core.c ---- */

extern PyObject *ndarray_type;
/* Interned. The last two are keys in a thread's own dict. */
extern PyObject *dtype_name, *shape_name, *call_name, *step_name, *flow_name, *device_name;

/* These raise nam.Error, and return NULL. The first takes libnam's last error, unless a signal's handler has raised. */
PyObject *raise_last_error(void);
PyObject *raise_error(nam_status code, const char *message);

/* libnam's handler. Each error becomes an exception instead. */
void ignore_error(const nam_error *error, void *user);

PyObject *new_object(PyTypeObject *type);
void free_object(void *object);

/* What this thread's innermost `with` has set, if it has that type. Borrowed, or NULL. */
void *in_scope(PyObject *key, PyTypeObject *type);

/* ---- device.c ---- */

/* Wrapped memory; see call.c. */
typedef struct {
    nam_view_ *at;
    size_t count;
} Loans;

/* References to the arrays of one call. */
typedef struct Lent {
    struct Lent *next;
    size_t count;
    PyObject *arrays[];
} Lent;

typedef struct {
    PyObject ob_base;
    nam_device *handle;
    bool is_closed; /* libnam's device stays open until the last call has left */
    unsigned calls; /* in progress */
    unsigned forks; /* that had led to the process which opened it */
    PyObject *info;

    /* Whoever lends the host's memory to the device, or collects a fault, holds this. Take it without the GIL. */
    pthread_mutex_t turn;
    bool is_stuck; /* its last wait did not finish */
    Loans overdue; /* memory that the work of that wait may still use */
    Lent *lent;    /* the arrays that own such memory */
} Device;

/* Whether libnam's objects on it exist, and are this process's. */
bool device_is_live(const Device *device);

/* They stand around each use of a device. The first may raise, and the second then does not follow. */
bool device_enter(Device *device);
void device_leave(Device *device);

/* They stand around each call of libnam that may wait. A long wait runs Python's signal handlers, and ends if one
 * raises. */
PyThreadState *release_gil(void);
void take_gil(PyThreadState *outer);

/* Without the GIL. False if a signal's handler raised first. */
bool device_take_turn(Device *device);

/* With the GIL. Raises libnam's last error if the call `has_failed`, and lets go of arrays that are no longer lent.
 * Either can run any code, so both come after the turn. */
void device_end_turn(Device *device, bool has_failed);

/* With the turn, and without the GIL. Both give back the overdue memory, and the second first waits for all work. */
nam_status device_take_back(Device *device);
nam_status device_settle(Device *device);

/* The device that a call uses if none of its arguments says. A new reference. */
Device *current_device(void);

PyObject *set_default_device(PyObject *module, PyObject *arguments);
PyObject *get_current_device(PyObject *module, PyObject *unused);
PyObject *list_devices(PyObject *module, PyObject *unused);
PyObject *note_exit(PyObject *module, PyObject *unused);
void note_fork(void);

/* ---- vector.c ---- */

/* Bytes on a device: a whole vector, or a part of one. */
typedef struct Vector {
    PyObject ob_base;
    Device *device;
    struct Vector *whole; /* NULL if that is this one */
    uintptr_t handle;     /* of a whole one: 0 once it is freed */
    size_t bytes;
    PyObject *dtype;
} Vector;

/* Raises if it has been freed. */
bool vector_check(const Vector *vector);

/* ---- flow.c ---- */

/* A `with nam.flow()` or `with nam.record()`. */
typedef struct {
    PyObject ob_base;
    Device *device;     /* NULL until the first launch, unless the user named one */
    nam_flow *handle;   /* NULL while nothing is recorded */
    nam_status failure; /* of a launch, which took all that was recorded with it */
    bool is_ended;
    bool is_busy;   /* a call is using it without the GIL */
    PyObject *kept; /* for a replay, a list of the vectors that it uses; otherwise NULL */
    nam_replay *replay;
} Flow;

/* Raises if the flow is busy, or has failed. */
bool flow_check(const Flow *flow);

/* ---- call.c ---- */

/* An array among a call's arguments. */
typedef struct {
    void *place;     /* gets the handle of its first byte; need not be aligned */
    PyObject *array; /* a Vector, or a dense array of NumPy's, which the caller keeps alive */
    char *host;      /* NULL for a Vector */
    size_t bytes;
} Operand;

/* Work for a device: a launch, an algorithm, or new arguments for a replay. */
typedef struct Call {
    void (*record)(const struct Call *call, nam_flow *flow); /* runs without the GIL */
    Operand *operands;
    size_t count;
    Device *device; /* that the user named, or NULL */
    nam_step step;  /* set by call_run, if a replay is being recorded */
    Flow *replay;   /* that replay; a new reference */
} Call;

/* Both may raise. The first fills in the next operand, for which there is room. */
bool call_add(Call *call, void *place, PyObject *array, bool is_written);
bool call_run(Call *call);

/* Checks that the operands are vectors of this device, and puts their handles in place. */
bool call_place_vectors(const Call *call, const Device *device);

/* ---- module.c, kernel.c and algorithms.c ---- */

typedef struct {
    PyObject ob_base;
    nam_module *handle;
} Module;

/* The nam's parameters as tuples, for _types.py. */
PyObject *describe_parameters(const nam_kernel *kernel);

PyObject *run_algorithm(PyObject *module, PyObject *arguments);

#endif
