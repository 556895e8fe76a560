/* Reads the options, and chooses the sizes by the kind of Nam's device. */
#include "command.h"

#include <fnmatch.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>

bool wanted(const char *name, char *const *patterns) {
    bool matches = !*patterns;
    for (; *patterns && !matches; patterns++) matches = fnmatch(*patterns, name, 0) == 0;
    if (matches) fprintf(stderr, "bench: %s\n", name);
    return matches;
}

int run_command(const command *self, char *const *arguments) {
    bool tiny = *arguments && strcmp(*arguments, "--tiny") == 0;
    char *const *patterns = arguments + tiny;
    if (*patterns && **patterns == '-') {
        fprintf(stderr,
                "usage: %s [--tiny] [NAME...]\n"
                "Runs the workloads that a NAME matches, as in '*_fast'; with none, all.\n"
                "  --tiny      tiny sizes: a check of the results, not a measurement\n"
                "  $NAM_DEVICE chooses Nam's device\n",
                self->name);
        return strcmp(*patterns, "--help") == 0 ? 0 : 2;
    }

    /* Keep freed memory: faulting gigabytes in afresh for each workload would take longer than the measurements. */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);

    roster peers;
    if (!roster_open(&peers, self->modules, self->with_lavapipe)) return 1;
    scale size = nam_peer.is_gpu ? SCALE_GPU : SCALE_CPU;
    int status = self->run(&peers, tiny ? SCALE_TINY : size, patterns);
    roster_close(&peers);
    return status;
}
