/* The peers of one run: Nam first, then each module that opens on the same kind of device. Beside the cpu device, the
 * same nams can also run on lavapipe. */
#ifndef BENCH_ROSTER_H
#define BENCH_ROSTER_H

#include "peer.h"
#include "workload.h"

enum { MAX_PEERS = 8 };

typedef struct {
    peer *peer;
    void *module; /* NULL for Nam */
    char *path;
} entrant;

typedef struct {
    entrant entrants[MAX_PEERS];
    size_t count;
} roster;

extern peer nam_peer, direct_peer;

/* Opens the module at `path`. NULL stands for Nam, and "lavapipe" for Nam on that driver. */
bool entrant_open(entrant *who, const char *path);
void entrant_close(entrant *who);
/* NULL if the peer does not have the workload. */
launcher *entrant_launcher(const entrant *who, const workload *load);

/* Takes the modules from `folder`, beside the program. Fails only if Nam does. */
bool roster_open(roster *peers, const char *folder, bool with_lavapipe);
void roster_close(roster *peers);

#endif
