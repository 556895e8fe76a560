/* A look at the form that a pipeline stands for. */
#ifndef NAM_TEST_FORMS_SURVEY_H
#define NAM_TEST_FORMS_SURVEY_H

#include <nam.h>

enum {
    PLAIN = 1 << 0, /* one cell in each invocation */
    JAMMED = 1 << 1,
    PRIVATIZED = 1 << 2,
    FIXED = 1 << 3,
    LOCALS_IN_TILE = 1 << 4,
    RETILED = 1 << 5, /* not a pipeline's own trait: the tile has changed between launches */
};

typedef struct {
    unsigned traits;
    uint32_t tile[3];
} form;

/* All zero if the pipeline is none of the device's nams. */
form form_behind(nam_device *device, const void *pipeline);

bool can_tune(const nam_device *device);

#endif
