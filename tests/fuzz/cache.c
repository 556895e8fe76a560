/* The fuzz target for the pipeline cache. It runs a nam, damages the file that this leaves, and runs the nam again on a
 * new device. A finding is an error, a wrong result, a hang, or a file that is not mended. */
#include "target.h"

#include <dirent.h>
#include <fcntl.h>
#include <nam.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LEN = 64, MAX_FILE_BYTES = 1 << 20 };

typedef struct {
    uint8_t bytes[MAX_FILE_BYTES];
    size_t size;
} File;

static char root[] = "/tmp/nam-fuzz-XXXXXX", folder[64], path[400];
static File sound, damaged;

static NAM void count(const nam_space *s, uint32_t *cell) { *cell = 3 * (uint32_t)s->x + 1; }

static void run_nam(void) {
    nam_device *device = nam_open(&(nam_options){.device = "vulkan"});
    nam_vec(uint32_t) v = nam_vec_new(device, uint32_t, LEN);
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, count, nam_gpu_x(LEN), v.cells);
    uint32_t got[LEN];
    REQUIRE(!nam_flow_end(flow) && !nam_read(v, got), "%s", nam_last_error()->message);
    for (uint32_t i = 0; i < LEN; i++) REQUIRE(got[i] == 3 * i + 1, "cell %u has %u", i, got[i]);
    nam_close(device);
}

static bool load(File *file) {
    int descriptor = open(path, O_RDONLY | O_NONBLOCK);
    ssize_t size = read(descriptor, file->bytes, sizeof file->bytes);
    close(descriptor);
    file->size = size > 0 ? (size_t)size : 0;
    return size > 0;
}

static void clean_up(void) {
    remove(path);
    remove(folder);
    remove(root);
}

/* Mesa's own cache would land in the folder too. */
static void make_sound_file(void) {
    REQUIRE(mkdtemp(root), "%s", root);
    setenv("XDG_CACHE_HOME", root, true);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
    snprintf(folder, sizeof folder, "%s/nam", root);
    atexit(clean_up);
    run_nam();
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (entry->d_name[0] != '.') snprintf(path, sizeof path, "%s/%s", folder, entry->d_name);
    REQUIRE(listing && load(&sound), "nothing was cached in %s", folder);
    closedir(listing);
}

/* The header is a small part of the file, and gets half of the damage. */
static void damage(Input *input) {
    size_t at = choose(input, smaller(damaged.size, one_in(input, 2) ? MAX_FILE_BYTES : 64) + 1);
    size_t count = smaller(smaller(choose(input, 64), (size_t)(input->end - input->at)), MAX_FILE_BYTES - at);
    switch (choose(input, 4)) {
    case 0: damaged.bytes[at % MAX_FILE_BYTES] ^= (uint8_t)(1 << choose(input, 8)); break;
    case 1: damaged.size = at; break;
    case 2: memset(damaged.bytes + at, one_in(input, 2) ? 0 : 0xFF, count); break;
    default:
        for (size_t i = 0; i < count; i++) damaged.bytes[at + i] = (uint8_t)choose(input, 256);
        if (at + count > damaged.size) damaged.size = at + count;
    }
}

static void write_damaged(Input *input) {
    bool is_foreign = one_in(input, 8);
    damaged.size = is_foreign ? smaller((size_t)(input->end - input->at), MAX_FILE_BYTES) : sound.size;
    memcpy(damaged.bytes, is_foreign ? input->at : sound.bytes, damaged.size);
    for (size_t left = is_foreign ? 0 : choose(input, 8); left; left--) damage(input);
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(damaged.bytes, 1, damaged.size, file) == damaged.size && !fclose(file), "%s", path);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (!sound.size) make_sound_file();
    Input input = {bytes, bytes + size};
    remove(path);
    size_t kind = choose(&input, 32);
    switch (kind) {
    case 1: REQUIRE(!mkdir(path, 0700), "%s", path); break;
    case 2: REQUIRE(!mkfifo(path, 0600), "%s", path); break;
    case 3: REQUIRE(!symlink(path, path), "%s", path); break;
    default: write_damaged(&input);
    }
    run_nam();
    if (kind != 1) /* a folder cannot be replaced */
        REQUIRE(load(&damaged) && damaged.size >= sound.size && !memcmp(damaged.bytes, sound.bytes, sound.size),
                "the file was not mended");
    return 0;
}
