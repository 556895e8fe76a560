/* Takes a call from its arrays to a device. With vectors alone, it joins the thread's flow, or makes one of its own,
 * and nothing waits. With arrays of the host's, it lends their memory to the device as wrapped vectors, submits all
 * that the flow has so far, and waits. So no Python code runs while the device has the memory, unless the wait is
 * interrupted. The device then keeps those arrays alive until a later wait has finished. */
#include "core.h"

#include <stdlib.h>
#include <string.h>

bool call_add(Call *call, void *place, PyObject *array, bool is_written) {
    Operand operand = {place, array, NULL, 0};
    if (PyObject_TypeCheck(array, vector_type)) {
        operand.bytes = ((Vector *)array)->bytes;
    } else {
        Py_buffer data;
        if (PyObject_GetBuffer(array, &data, is_written ? PyBUF_WRITABLE : PyBUF_SIMPLE)) return false;
        operand.host = data.buf;
        operand.bytes = (size_t)data.len;
        PyBuffer_Release(&data); /* NumPy's memory lasts as long as its array */
    }
    call->operands[call->count++] = operand;
    return true;
}

static void place(const Operand *operand, uintptr_t handle) { memcpy(operand->place, &handle, sizeof handle); }

static bool is_on_host(const Operand *operand) { return !PyObject_TypeCheck(operand->array, vector_type); }

bool call_place_vectors(const Call *call, const Device *device) {
    for (const Operand *operand = call->operands; operand < call->operands + call->count; operand++) {
        if (is_on_host(operand)) continue;
        const Vector *vector = (const Vector *)operand->array;
        if (vector->device != device) {
            raise_error(NAM_ERROR_BAD_ARGUMENT, "an array is on another device than the rest of the call, or its flow\n"
                                                "  help: copy it with nam.array(array, device=...)");
            return false;
        }
        if (!vector_check(vector)) return false;
        place(operand, vector->handle);
    }
    return true;
}

/* ---- Lending ---- */

/* Moves the host's arrays to the front, by rising address, and counts them. */
static size_t sort_hosts(Call *call) {
    Operand *all = call->operands;
    size_t hosts = 0;
    for (size_t i = 0; i < call->count; i++) {
        if (!is_on_host(&all[i])) continue;
        Operand moved = all[i];
        size_t at = hosts++;
        all[i] = all[at];
        for (; at && (uintptr_t)all[at - 1].host > (uintptr_t)moved.host; at--) all[at] = all[at - 1];
        all[at] = moved;
    }
    return hosts;
}

/* Arrays that overlap share a vector, so that libnam sees the overlap. Each loan counts as overdue until it is paid. */
static bool lend(Device *device, const Operand *operands, size_t count) {
    Loans *loans = &device->overdue;
    for (size_t first = 0, next; first < count; first = next) {
        uintptr_t start = (uintptr_t)operands[first].host, end = start + operands[first].bytes;
        for (next = first + 1; next < count && (uintptr_t)operands[next].host < end; next++)
            end = Py_MAX(end, (uintptr_t)operands[next].host + operands[next].bytes);
        nam_view_ loan = nam_vec_wrap_(NO_SITE, device->handle, 1, (nam_host_){(void *)start, SIZE_MAX}, end - start);
        if (!loan.ptr) return false;
        loans->at[loans->count++] = loan;
        for (size_t i = first; i < next; i++)
            place(&operands[i], (uintptr_t)loan.ptr + ((uintptr_t)operands[i].host - start));
    }
    return true;
}

static void keep_lent(Device *device, Lent *lent, const Operand *operands, size_t count) {
    *lent = (Lent){device->lent, count};
    for (size_t i = 0; i < count; i++) lent->arrays[i] = Py_NewRef(operands[i].array);
    device->lent = lent;
}

/* ---- Running ---- */

/* A flow of libnam's, which is begun when it is first needed. */
typedef struct {
    Device *device;
    nam_flow *handle;
} Target;

/* A failure ends the flow. */
static nam_status record(Call *call, Target *to, bool submits) {
    if (!to->handle && !(to->handle = nam_flow_begin_(NO_SITE, to->device->handle))) return nam_last_error()->code;
    call->record(call, to->handle);
    if (!submits && !nam_flow_status(to->handle)) {
        call->step = nam_flow_step(to->handle);
        return NAM_OK;
    }
    nam_status status = nam_flow_end_(NO_SITE, to->handle);
    to->handle = NULL;
    return status;
}

/* With the turn, and nothing overdue. */
static nam_status record_and_wait(Call *call, size_t hosts, Target *to) {
    Device *device = to->device;
    nam_status status = lend(device, call->operands, hosts) ? record(call, to, true) : nam_last_error()->code;
    if (status == NAM_ERROR_TIMEOUT) {
        device->is_stuck = true;
        return status;
    }
    /* A flow that was refused never ran. One that failed in another way may have run in part. */
    bool was_refused = status && status < NAM_ERROR_NO_DEVICE;
    return (was_refused ? device_take_back(device) : device_settle(device)) ?: status;
}

static nam_status run_with_hosts(Call *call, size_t hosts, Target *to) {
    Device *device = to->device;
    nam_view_ *loans = malloc(hosts * sizeof *loans);
    Lent *lent = loans ? malloc(sizeof *lent + hosts * sizeof *lent->arrays) : NULL;
    if (!lent) return free(loans), PyErr_NoMemory(), NAM_ERROR_OUT_OF_MEMORY;
    PyThreadState *outer = release_gil();
    bool has_turn = device_take_turn(device);
    nam_status status = !has_turn ? NAM_ERROR_TIMEOUT : device->overdue.count ? device_settle(device) : NAM_OK;
    bool lends = !status;
    free(lends ? device->overdue.at : loans);
    if (lends) {
        device->overdue.at = loans;
        status = record_and_wait(call, hosts, to);
    }
    take_gil(outer);
    if (lends && device->overdue.count)
        keep_lent(device, lent, call->operands, hosts);
    else
        free(lent);
    if (has_turn) device_end_turn(device, status);
    return status;
}

static nam_status run_on_device(Call *call, Target *to, bool submits) {
    PyThreadState *outer = release_gil();
    nam_status status = record(call, to, submits);
    take_gil(outer);
    if (status) raise_last_error();
    return status;
}

/* A new reference. */
static Device *choose_device(const Call *call, const Flow *flow) {
    Device *device = flow ? flow->device : NULL;
    if (device && call->device && call->device != device)
        return (Device *)raise_error(NAM_ERROR_BAD_ARGUMENT, "the call names another device than its flow has");
    if (!device) device = call->device;
    for (size_t i = 0; !device && i < call->count; i++)
        if (!is_on_host(&call->operands[i])) device = ((Vector *)call->operands[i].array)->device;
    return device ? (Device *)Py_NewRef((PyObject *)device) : current_device();
}

static bool keep_for_replay(const Call *call, size_t hosts, const Flow *flow) {
    if (hosts) PyErr_SetString(PyExc_TypeError, "a replay takes only arrays on its device; make them with nam.array");
    for (size_t i = 0; !hosts && i < call->count; i++)
        if (PyList_Append(flow->kept, call->operands[i].array)) return false;
    return !hosts;
}

static bool run_in(Call *call, Flow *flow, Device *device) {
    size_t hosts = sort_hosts(call);
    if (flow && flow->kept && !keep_for_replay(call, hosts, flow)) return false;
    if (!call_place_vectors(call, device)) return false;
    Target to = {device, flow ? flow->handle : NULL};
    nam_status status = hosts ? run_with_hosts(call, hosts, &to) : run_on_device(call, &to, !flow);
    if (!flow) return !status;
    if (!flow->device) flow->device = (Device *)Py_NewRef((PyObject *)device);
    flow->handle = to.handle;
    flow->failure = flow->failure ?: status;
    if (flow->kept && !status) call->replay = (Flow *)Py_NewRef((PyObject *)flow);
    return !status;
}

bool call_run(Call *call) {
    Flow *flow = in_scope(flow_name, flow_type);
    if (flow && flow->is_ended) flow = NULL;
    if (flow && !flow_check(flow)) return false;
    Py_XINCREF((PyObject *)flow);
    if (flow) flow->is_busy = true;
    Device *device = choose_device(call, flow);
    bool is_done = device && device_enter(device);
    if (is_done) {
        is_done = run_in(call, flow, device);
        device_leave(device);
    }
    if (flow) flow->is_busy = false;
    Py_XDECREF((PyObject *)flow);
    Py_XDECREF((PyObject *)device);
    return is_done;
}
