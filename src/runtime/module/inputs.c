/* A file's digest decides, and its stamp only saves reading it. File times are coarse, so a second write within the
 * same tick would leave a stamp as it was. So, as in git's index, the stamp of a file that has just changed is not
 * kept. */
#include "inputs.h"

#include "abi/inputs.h"
#include "cache/disk_cache.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SECOND UINT64_C(1000000000)

/* No file's digest. */
enum { UNKNOWN, ABSENT };

static uint64_t nanoseconds(struct timespec time) { return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec; }

uint64_t inputs_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return nanoseconds(now);
}

/* How far a file system that keeps whole seconds may round a time down. */
static uint64_t rounding_of(const struct stat *about) { return about->st_ctim.tv_nsec ? 0 : 2 * SECOND; }

/* A time in the future is that of another machine's clock, and says nothing. */
static bool has_changed_since(const struct stat *about, uint64_t time) {
    uint64_t changed = nanoseconds(about->st_ctim);
    return changed + rounding_of(about) > time && changed <= inputs_clock();
}

static uint64_t hash_of(const uint64_t *facts, size_t count) {
    return disk_cache_hash(DISK_CACHE_START, facts, count * sizeof *facts) | 2;
}

static uint64_t stamp_of(const struct stat *about) {
    uint64_t facts[] = {about->st_dev, about->st_ino, (uint64_t)about->st_size, nanoseconds(about->st_mtim),
                        nanoseconds(about->st_ctim)};
    return hash_of(facts, COUNT_OF(facts));
}

static uint64_t digest_of(char mark, const char *path, const struct stat *about) {
    uint64_t facts[] = {(uint64_t)about->st_size, nanoseconds(about->st_mtim)};
    if (mark == NAM_INPUT_STATUS) return hash_of(facts, COUNT_OF(facts));
    Bytes contents = {0};
    uint64_t digest = bytes_add_file(&contents, path) ? ABSENT : bytes_hash(contents) | 2;
    bytes_free(&contents);
    return digest;
}

/* `known` is the file's last state. `about` is zeroed if the file is absent. */
static InputState examine(const char *name, const char *folder, InputState known, struct stat *about) {
    static const uint64_t longest_tick = SECOND / 50;
    char joined[PATH_MAX];
    const char *path = path_in(folder, name + 1, joined);
    if (stat(path, about) || S_ISDIR(about->st_mode)) {
        *about = (struct stat){0};
        return (InputState){ABSENT, 0};
    }
    if (known.stamp == stamp_of(about)) return known;
    bool is_settled = !has_changed_since(about, inputs_clock() - longest_tick);
    return (InputState){digest_of(*name, path, about), is_settled ? stamp_of(about) : 0};
}

#define EACH_NAME(name, inputs) for (const char *name = (inputs)->names.at; name && *name; name += strlen(name) + 1)

/* A write during the first tick of the build may bear an earlier time, but namcc takes longer than that to start. */
nam_status inputs_survey(Inputs *inputs, const char *folder, uint64_t start) {
    EACH_NAME(name, inputs) {
        struct stat about;
        TRY(RESERVE(inputs->states, 1));
        InputState state = examine(name, folder, (InputState){0}, &about);
        if (state.digest != ABSENT && (stat(PATH_IN(folder, name + 1), &about) || has_changed_since(&about, start))) {
            state = (InputState){UNKNOWN, 0};
            inputs->is_uncertain = true;
        }
        inputs->states.at[inputs->states.count++] = state;
    }
    return NAM_OK;
}

static bool are_unchanged(Inputs *inputs, const char *folder, bool only_own) {
    size_t index = 0;
    EACH_NAME(name, inputs) {
        if (index == inputs->states.count) return false;
        InputState *known = &inputs->states.at[index++];
        if (only_own && *name != NAM_INPUT_CONTENTS) continue;
        InputState now = examine(name, folder, *known, &(struct stat){0});
        if (now.digest != known->digest) return false;
        *known = now;
    }
    return true;
}

bool inputs_are_current(Inputs *inputs, const char *folder) { return are_unchanged(inputs, folder, false); }

bool inputs_were_edited(Inputs *inputs, const char *folder) { return !are_unchanged(inputs, folder, true); }

void inputs_free(Inputs *inputs) {
    bytes_free(&inputs->names);
    free(inputs->states.at);
    *inputs = (Inputs){0};
}
