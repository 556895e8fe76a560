/* libnam's algorithms, copies and fills, for _algorithms.py, which has checked their types. */
#include "core.h"

#include <string.h>

enum { MOST_ARRAYS = 4, MOST_NUMBERS = 11 };

typedef struct {
    Call call; /* first, so that each function below can find the rest */
    nam_span_ spans[MOST_ARRAYS];
    size_t numbers[MOST_NUMBERS];
    const char *element; /* of a fill */
} Algorithm;

#define RECORDER(name, ...)                                       \
    static void record_##name(const Call *call, nam_flow *flow) { \
        const nam_span_ *s = ((const Algorithm *)call)->spans;    \
        const size_t *n = ((const Algorithm *)call)->numbers;     \
        (void)n;                                                  \
        __VA_ARGS__;                                              \
    }

static nam_matrix_ matrix(nam_span_ span, size_t type) { return nam_matrix_of_(span.handle, span.len, (int)type); }

RECORDER(copy, nam_copy_(NO_SITE, flow, s[0].handle, s[0].len, s[0].size, s[1].handle, s[1].len))
RECORDER(fill, nam_fill_(NO_SITE, flow, s[0].handle, s[0].len, s[0].size, ((const Algorithm *)call)->element, false))
RECORDER(reduce, nam_reduce_(NO_SITE, flow, n[0], n[1], s[0], s[1]))
RECORDER(dot, nam_dot_(NO_SITE, flow, n[0], s[0], s[1], s[2]))
RECORDER(extreme, (s[1].size == 8 ? nam_extreme_64_ : nam_extreme_32_)(NO_SITE, flow, n[0], n[1], s[0], s[1]))
RECORDER(scan, nam_scan_(NO_SITE, flow, n[0], n[1], n[2], s[0], s[1]))
RECORDER(compact, nam_compact_(NO_SITE, flow, s[0], s[1], s[2], s[3]))
RECORDER(histogram, nam_histogram_(NO_SITE, flow, s[0], s[1]))
RECORDER(sort, nam_sort_(NO_SITE, flow, n[0], s[0], s[2], s[1], s[3]))
RECORDER(matmul, nam_matmul_(NO_SITE, flow, n[0], matrix(s[0], n[1]), matrix(s[1], n[2]), matrix(s[2], n[3]),
                             &(nam_product){n[4], n[5], n[6], n[7], n[8], n[9], .batch = n[10]}))

static const struct {
    const char *name;
    void (*record)(const Call *call, nam_flow *flow);
} recorders[] = {{"copy", record_copy},       {"fill", record_fill},           {"reduce", record_reduce},
                 {"dot", record_dot},         {"extreme", record_extreme},     {"scan", record_scan},
                 {"compact", record_compact}, {"histogram", record_histogram}, {"sort", record_sort},
                 {"matmul", record_matmul}};

/* Each is (array, is_written, the size of an element). */
static bool take_arrays(Algorithm *algorithm, PyObject *arrays) {
    for (Py_ssize_t i = 0; i < Py_MIN(PyTuple_Size(arrays), MOST_ARRAYS); i++) {
        nam_span_ *span = &algorithm->spans[i];
        PyObject *array;
        int is_written;
        if (!PyArg_ParseTuple(PyTuple_GetItem(arrays, i), "Opn", &array, &is_written, &span->size) ||
            !call_add(&algorithm->call, &span->handle, array, is_written))
            return false;
        span->len = span->size ? algorithm->call.operands[i].bytes / span->size : 0;
    }
    return true;
}

/* run(name, arrays, numbers, element) */
PyObject *run_algorithm(PyObject *module, PyObject *arguments) {
    Operand operands[MOST_ARRAYS];
    Algorithm algorithm = {.call = {.operands = operands}};
    const char *name;
    PyObject *arrays, *numbers;
    size_t element_bytes;
    if (!PyArg_ParseTuple(arguments, "sO!O!y#", &name, &PyTuple_Type, &arrays, &PyTuple_Type, &numbers,
                          &algorithm.element, &element_bytes) ||
        !take_arrays(&algorithm, arrays))
        return NULL;
    for (Py_ssize_t i = 0; i < Py_MIN(PyTuple_Size(numbers), MOST_NUMBERS) && !PyErr_Occurred(); i++)
        algorithm.numbers[i] = PyLong_AsSize_t(PyTuple_GetItem(numbers, i));
    if (PyErr_Occurred()) return NULL;
    for (size_t i = 0; i < COUNT_OF(recorders); i++)
        if (!strcmp(recorders[i].name, name)) algorithm.call.record = recorders[i].record;
    if (!algorithm.call.record || (algorithm.call.record == record_fill && element_bytes != algorithm.spans[0].size))
        return PyErr_Format(PyExc_ValueError, "no algorithm is called %s and takes these arguments", name);
    if (!call_run(&algorithm.call)) return NULL;
    Py_XDECREF((PyObject *)algorithm.call.replay);
    Py_RETURN_NONE;
}
