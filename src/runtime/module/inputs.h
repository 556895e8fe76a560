/* The files that went into a module, as they then were. Paths are relative to `folder`, where namcc ran. */
#ifndef NAM_RUNTIME_MODULE_INPUTS_H
#define NAM_RUNTIME_MODULE_INPUTS_H

#include "bytes.h"

/* Both lists have an item for each file. */
typedef struct {
    Bytes names; /* in the format of abi/inputs.h */
    LIST(struct InputState) states;
    bool is_uncertain; /* some file changed while namcc ran, which may have seen either version */
} Inputs;

typedef struct InputState {
    uint64_t digest; /* of what the file's mark says counts */
    uint64_t stamp;  /* of its status when the digest was last found true; 0 if that proves nothing */
} InputState;

/* The clock of files' times, in nanoseconds. */
uint64_t inputs_clock(void);

/* Finds the state of each named file, for a build that began at `start`. */
nam_status inputs_survey(Inputs *inputs, const char *folder, uint64_t start);

/* Whether every file is as it was. */
bool inputs_are_current(Inputs *inputs, const char *folder);

/* Whether one of the user's own files has changed. If none was touched, that takes one stat for each. */
bool inputs_were_edited(Inputs *inputs, const char *folder);

void inputs_free(Inputs *inputs);

#endif
