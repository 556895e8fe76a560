/* Flows and replays. call.c records into them. */
#include "core.h"

bool flow_check(const Flow *flow) {
    if (flow->is_busy)
        PyErr_SetString(PyExc_RuntimeError, "another call is using this flow or replay");
    else if (flow->failure)
        raise_error(flow->failure, "an earlier launch in this flow failed, so the flow does not run");
    return !flow->is_busy && !flow->failure;
}

/* Flow(device, is_replay), where the device may be None. */
static PyObject *flow_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    PyObject *device;
    int is_replay;
    if (!PyArg_ParseTuple(arguments, "Op", &device, &is_replay)) return NULL;
    if (device != Py_None && !PyObject_TypeCheck(device, device_type))
        return PyErr_Format(PyExc_TypeError, "%R is no nam.Device", device);
    Flow *flow = (Flow *)new_object(type);
    if (flow && device != Py_None) flow->device = (Device *)Py_NewRef(device);
    if (flow && is_replay && !(flow->kept = PyList_New(0))) Py_CLEAR(flow);
    return (PyObject *)flow;
}

static void discard(Flow *flow) {
    if (flow->device && device_is_live(flow->device)) {
        if (flow->handle) nam_flow_cancel(flow->handle);
        nam_replay_free(flow->replay);
    }
    flow->handle = NULL;
    flow->replay = NULL;
    flow->is_ended = true;
}

static void flow_dealloc(Flow *flow) {
    discard(flow);
    Py_XDECREF(flow->kept);
    Py_XDECREF((PyObject *)flow->device);
    free_object(flow);
}

/* If another thread is recording into it, what it has is discarded when it is collected. */
static PyObject *flow_cancel(Flow *flow, PyObject *unused) {
    if (!flow->is_busy) discard(flow);
    flow->is_ended = true;
    flow->failure = flow->failure ?: NAM_ERROR_BAD_ARGUMENT;
    Py_RETURN_NONE;
}

/* Calls libnam for the flow, without the GIL. */
static PyObject *submit(Flow *flow, bool (*call)(Flow *flow)) {
    if (!device_enter(flow->device)) return NULL;
    flow->is_busy = true;
    PyThreadState *outer = release_gil();
    bool is_done = call(flow);
    take_gil(outer);
    flow->is_busy = false;
    if (!is_done) raise_last_error();
    device_leave(flow->device);
    return is_done ? Py_NewRef(Py_None) : NULL;
}

static bool end_recording(Flow *flow) {
    nam_flow *handle = flow->handle;
    flow->handle = NULL;
    if (!flow->kept) return !nam_flow_end_(NO_SITE, handle);
    flow->replay = nam_flow_keep_(NO_SITE, handle);
    return flow->replay;
}

static PyObject *flow_end(Flow *flow, PyObject *unused) {
    flow->is_ended = true;
    if (flow->failure && !flow->is_busy) discard(flow);
    if (!flow_check(flow)) return NULL;
    PyObject *result = flow->handle ? submit(flow, end_recording) : Py_NewRef(Py_None);
    if (!result) flow->failure = NAM_ERROR_BAD_ARGUMENT;
    return result;
}

static bool run_replay(Flow *flow) { return !nam_replay_run_(NO_SITE, flow->replay); }

static PyObject *flow_run(Flow *flow, PyObject *unused) {
    if (!flow->is_ended) return raise_error(NAM_ERROR_OPEN_FLOW, "a replay can run only after its `with` block");
    if (!flow_check(flow)) return NULL;
    return flow->replay ? submit(flow, run_replay) : Py_NewRef(Py_None);
}

static PyMethodDef methods[] = {
    {"_cancel", METHOD(flow_cancel), METH_NOARGS, NULL},
    {"_end", METHOD(flow_end), METH_NOARGS, NULL},
    {"_run", METHOD(flow_run), METH_NOARGS, NULL},
    {0},
};

static PyMemberDef members[] = {
    {"_device", T_OBJECT, offsetof(Flow, device), READONLY, NULL},
    {"_is_ended", T_BOOL, offsetof(Flow, is_ended), READONLY, NULL},
    {0},
};

PyType_Spec flow_spec = {
    "nam._core.Flow", sizeof(Flow), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    (PyType_Slot[]){
        {Py_tp_new, flow_new}, {Py_tp_dealloc, flow_dealloc}, {Py_tp_methods, methods}, {Py_tp_members, members}, {0}}};
