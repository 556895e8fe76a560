/* Errors. The library never exits or aborts: a call that fails returns its code, and the error is printed once to
 * stderr unless nam_options.on_error takes it. */
#ifndef NAM_ERROR_H
#define NAM_ERROR_H

#include "base.h"

typedef enum nam_status {
    NAM_OK = 0,
    NAM_ERROR_TILE_MEMORY = 1006,     /* more tile memory than the device has */
    NAM_ERROR_OVERLAP = 1007,         /* two arguments overlap and one is written */
    NAM_ERROR_TOO_FEW_CELLS = 1008,   /* fewer elements than the space has cells */
    NAM_ERROR_SHARED_WRITE = 1009,    /* a writable slice or shared pointer in nam_run */
    NAM_ERROR_PRESENTED = 1010,       /* a write to a vector that the flow has already presented */
    NAM_ERROR_BAD_ARGUMENT = 1011,    /* host memory, freed, misaligned, another device's, or NULL */
    NAM_ERROR_NOT_A_NAM = 1012,       /* the function is no nam, or namcc did not compile it */
    NAM_ERROR_NO_TILE = 1013,         /* tile memory on a space with no tile given */
    NAM_ERROR_NOT_MAPPED = 1014,      /* an OpenMP construct needs data that is not on the device */
    NAM_ERROR_MODULE = 1015,          /* a module cannot be built or loaded */
    NAM_ERROR_OPEN_FLOW = 2001,       /* a host access conflicts with a flow that is still open */
    NAM_ERROR_TOO_FEW_PIXELS = 2002,  /* fewer pixels than the window takes */
    NAM_ERROR_RANGE = 2005,           /* a slice out of range, or unequal lengths */
    NAM_ERROR_TIMEOUT = 2006,         /* a wait passed nam_options.timeout_seconds */
    NAM_ERROR_DIRECT_SYNC = 2007,     /* nam_sync in a direct call with more than one cell in the tile */
    NAM_ERROR_NO_DEVICE = 3000,       /* no such device */
    NAM_ERROR_STACK_OVERFLOW = 3001,  /* a cell's stack passed nam_options.stack_bytes */
    NAM_ERROR_OUT_OF_MEMORY = 3002,   /* on the host or on the device */
    NAM_ERROR_LIMIT = 3003,           /* a tile or a space beyond the limits */
    NAM_ERROR_DEVICE_LOST = 3004,     /* the device was lost */
    NAM_ERROR_MISSING_FEATURE = 3005, /* the device lacks a feature that the nam needs */
    NAM_ERROR_NO_DISPLAY = 3006,      /* no window, or no way to show it */
    NAM_ERROR_ABORTED = 4001,         /* a failed assert, or abort(), on the device */
    NAM_ERROR_OUT_OF_BOUNDS = 4002,   /* an access out of bounds on the device */
    NAM_ERROR_DATA_RACE = 4003        /* two cells' unordered accesses, found by --checked on the cpu device */
} nam_status;

typedef struct nam_error {
    nam_status code;
    const char *message; /* what went wrong, with the numbers involved and a line of help */
    const char *file;    /* the user's call; for a fault on the device, the line that failed */
    int line;
} nam_error;

/* The calling thread's last error, valid until its next one. Never NULL: the code is NAM_OK before the first. */
NAM_API const nam_error *nam_last_error(void);

/* Takes, in place of stderr, the errors that belong to no device while the thread has none open, such as those of
 * loading a module. NULL restores stderr. */
NAM_API void nam_set_error_handler(void (*on_error)(const nam_error *error, void *user), void *user);

#endif
