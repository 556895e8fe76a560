/* What the API promises, said simply: a vector is an array of the host's, and a flow is a list of work that is done to
 * such arrays, in order, when it ends. */
#ifndef NAM_TEST_FUZZ_MODEL_H
#define NAM_TEST_FUZZ_MODEL_H

#include "target.h"

#include <nam.h>

enum { DEVICES = 2, SLOTS = 6, MAX_VECTORS = 96, MAX_BYTES = 1200000, MAX_VIEWS = 4 };

/* What a call is expected to return, as sets of error codes. It must fail if `must` has any, and its code must be in
 * one of the two sets. */
typedef struct {
    uint64_t must, may;
} Expected;

#define CODE(status) (UINT64_C(1) << ((status) / 1000 * 14 + (status) % 1000))

/* One handle's life: resizing makes another. The bytes stay after that, for the flows that still use them. */
typedef struct {
    nam_vec(uint8_t) real;
    uint8_t *bytes;
    int device;
    bool is_alive;
} Vector;

typedef struct {
    Input input;
    Vector vectors[MAX_VECTORS];
    size_t vector_count;
    Vector *slots[DEVICES][SLOTS]; /* the live ones, and NULL */
} Model;

typedef struct {
    Vector *vector;     /* NULL if the handle is of none */
    nam_status refusal; /* the error for using such a handle */
    void *handle;
    size_t offset, len; /* in bytes, and in elements */
} View;

#define AS(type, view) ((type){(view).handle, (view).len})

/* A part of a vector of `len` elements at most, or now and then a view that is wrong in some way. Takes NULL. */
View choose_view(Model *model, Vector *vector, size_t size, size_t len);

/* The codes for using `bytes` from the start of a view. `device` is negative where any will do. */
uint64_t view_errors(View view, int device, size_t bytes, nam_status if_too_short);

static inline void *view_bytes(View view) { return view.vector->bytes + view.offset; }

/* Something that a flow records. */
typedef struct {
    const struct Kind *kind;
    View views[MAX_VIEWS];
    nam_space space;
    uint32_t value;
    bool is_unchecked;
    nam_step step;
    nam_vec(uintptr_t) address; /* holds the address of a view that is reached through a stored pointer */
} Work;

/* `like`, unless NULL, is earlier work of the flow, which it will often follow up. */
Work work_choose(Model *model, int device, const Work *like);
Expected work_expected(const Work *work, int device);
void work_record(Work *work, nam_flow *flow);
/* False if a cell fails. */
bool work_apply(const Work *work);
void work_free(Work *work);

/* For a dispatch. */
bool work_is_dispatch(const Work *work);
nam_status work_update(const Work *work, nam_replay *replay);

/* Bits for how work uses a vector. */
enum { HOLDS = 1, WRITES = 2, POINTS_AT = 4 };

unsigned work_use(const Work *work, const Vector *vector);

#endif
