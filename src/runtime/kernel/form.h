/* The forms of a dispatch: ways to run it that all give the same bits. tuner.h chooses among them. */
#ifndef NAM_RUNTIME_KERNEL_FORM_H
#define NAM_RUNTIME_KERNEL_FORM_H

#include "kernel.h"

/* A dispatch, as it is about to be encoded. */
typedef struct {
    Kernel *kernel;
    const Program *program;
    Grid grid;
    SlotFacts slots;
    const char *arguments;
} Launch;

/* It holds no pointer, so it can be kept on disk. */
typedef struct {
    uint32_t coarse; /* 0, or one more than an index into the coarse variants */
    uint32_t tile[3];
    uint32_t fixes_values, has_locals_in_tile;
    uint32_t is_general; /* it takes the variant that assumes nothing of the slots, and so is not coarse */
} Form;

enum { WATCHED_WORDS = 64 };

/* The values that a run of launches has had in common. */
typedef struct {
    uint32_t words[WATCHED_WORDS], domain[3]; /* of the first: the start of its arguments, and its size */
    uint64_t changed_words;                   /* a bit for each that has differed since */
    uint32_t changed_axes;
} SteadyValues;

void steady_values_start(SteadyValues *steady, const Launch *first);
void steady_values_update(SteadyValues *steady, const Launch *next);

/* Those of them that a variant can take as constants. */
nam_fixed_values steady_values_for(const SteadyValues *steady, const Kernel *kernel, const nam_variant *variant);

/* The form that the runtime chose without timing. */
Form form_of(const Launch *launch);

/* Changes one thing about a form. Returns false if there is no change of that number, nor any of a higher one. The
 * result may be the same form, or one that does not suit the launch. */
bool form_vary(Form *form, const Launch *launch, unsigned number);

/* Gives the launch the form's grid, and returns the form's variant; or returns NULL if the form does not suit it. */
const nam_variant *form_apply(const Form *form, Launch *launch);

#endif
