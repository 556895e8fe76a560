/* Views of the model's vectors, good and bad. */
#include "model.h"

static View view_of(Vector *vector, size_t offset, size_t len) {
    return (View){vector, NAM_OK, (void *)((uintptr_t)vector->real.ptr + offset), offset, len};
}

static View spoil(Model *model, View view, size_t size) {
    static uint64_t host[1];
    Input *input = &model->input;
    Vector *vector = view.vector;
    switch (choose(input, 6)) {
    case 0: return view_of(&model->vectors[choose(input, model->vector_count)], view.offset, view.len);
    case 1: return view_of(vector, view.offset + 1 + choose(input, 2 * size), view.len);
    case 2: return view_of(vector, view.offset, one_in(input, 4) ? SIZE_MAX / size : view.len + 1);
    case 3: return (View){NULL, NAM_ERROR_BAD_ARGUMENT, host, 0, view.len};
    case 4: return view_of(vector, choose(input, vector->real.len / size + 1) * size, view.len);
    default:
        return (View){NULL, NAM_ERROR_RANGE, (void *)nam_sub(vector->real.slice, 0, vector->real.len + 1).ptr, 0, 0};
    }
}

View choose_view(Model *model, Vector *vector, size_t size, size_t len) {
    Input *input = &model->input;
    if (!vector) return (View){NULL, NAM_ERROR_BAD_ARGUMENT, NULL, 0, len};
    size_t room = vector->real.len / size;
    len = smaller(len, room);
    View view = view_of(vector, one_in(input, 3) ? choose(input, room - len + 1) * size : 0, len);
    return one_in(input, 64) ? spoil(model, view, size) : view;
}

uint64_t view_errors(View view, int device, size_t bytes, nam_status if_too_short) {
    const Vector *vector = view.vector;
    if (!vector) return CODE(view.refusal);
    if (!vector->is_alive || (device >= 0 && vector->device != device)) return CODE(NAM_ERROR_BAD_ARGUMENT);
    return view.offset > vector->real.len || bytes > vector->real.len - view.offset ? CODE(if_too_short) : 0;
}
