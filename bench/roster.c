/* Finds the modules in a folder beside the running program, wherever that has been copied. */
#include "roster.h"

#include <dlfcn.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LAVAPIPE "lavapipe" /* in place of a module's path */

static bool has_lavapipe(void) {
    for (size_t i = 0; i < nam_device_count(); i++)
        if (strstr(nam_device_at(i)->name, "llvmpipe")) return true;
    return false;
}

bool entrant_open(entrant *who, const char *path) {
    *who = (entrant){.peer = &nam_peer};
    if (path && strcmp(path, LAVAPIPE) == 0) {
        static peer lavapipe;
        lavapipe = nam_peer;
        lavapipe.name = LAVAPIPE;
        who->peer = &lavapipe;
    } else if (path) {
        /* A module stays loaded: runtimes such as CUDA's leave threads and exit handlers behind. */
        who->module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        who->peer = who->module ? dlsym(who->module, "bench_peer") : NULL;
        if (!who->peer) {
            fprintf(stderr, "bench: %s\n", dlerror());
            return false;
        }
    }
    if (!who->peer->open(who->peer)) return false;
    who->path = path ? strdup(path) : NULL;
    return true;
}

void entrant_close(entrant *who) {
    who->peer->close(who->peer);
    free(who->path);
}

launcher *entrant_launcher(const entrant *who, const workload *load) {
    if (!who->module) return load->record;
    char symbol[64];
    snprintf(symbol, sizeof symbol, "twin_%s", load->name);
    return (launcher *)dlsym(who->module, symbol);
}

static bool find_modules(const char *folder, glob_t *found) {
    char program[PATH_MAX], pattern[PATH_MAX];
    if (!realpath("/proc/self/exe", program)) return false;
    snprintf(pattern, sizeof pattern, "%s/%s/*.so", dirname(program), folder);
    return glob(pattern, 0, NULL, found) == 0;
}

bool roster_open(roster *peers, const char *folder, bool with_lavapipe) {
    peers->count = 0;
    if (!entrant_open(&peers->entrants[0], NULL)) return false;
    peers->count = 1;

    bool is_cpu_device = !nam_peer.is_gpu && !strstr(nam_peer.device, "llvmpipe");
    if (with_lavapipe && is_cpu_device && has_lavapipe() && entrant_open(&peers->entrants[1], LAVAPIPE)) peers->count++;

    glob_t found;
    if (!find_modules(folder, &found)) return true;
    for (size_t i = 0; i < found.gl_pathc && peers->count < MAX_PEERS; i++) {
        entrant *who = &peers->entrants[peers->count];
        if (!entrant_open(who, found.gl_pathv[i])) continue;
        if (who->peer->is_gpu == nam_peer.is_gpu) {
            peers->count++;
        } else {
            fprintf(stderr, "bench: %s is left out: it runs on another kind of device than Nam\n", who->peer->name);
            entrant_close(who);
        }
    }
    globfree(&found);
    return true;
}

void roster_close(roster *peers) {
    while (peers->count) entrant_close(&peers->entrants[--peers->count]);
}
