/* One file for each key, written under another name and renamed into place. A header carries the key and a checksum,
 * because drivers do not survive damaged cache data. A hit renews the file's time, and the oldest files go first. */
#include "disk_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC UINT64_C(0x31454843414D414E)
#define CACHE_BYTES (256U << 20)
#define BLOB_BYTES (32U << 20)
#define MIN_FILE_COST (64 << 10) /* which bounds the number of files too */

enum { KEY_DIGITS = 16, NAME_BYTES = 32, STORES_PER_TRIM = 64 };

typedef struct {
    uint64_t magic, key, size, checksum;
} FileHeader;

typedef struct {
    char name[NAME_BYTES];
    time_t used;
    uint64_t cost;
} CacheFile;

/* FNV-1a. */
uint64_t disk_cache_hash(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001B3);
    return hash;
}

static bool find_path(char path[PATH_MAX], uint64_t key) {
    const char *root = secure_getenv("XDG_CACHE_HOME"), *below = "";
    if (!root || root[0] != '/') {
        root = secure_getenv("HOME");
        below = "/.cache";
    }
    if (!root || root[0] != '/') return false;
    return snprintf(path, PATH_MAX, "%s%s/nam/%016" PRIx64, root, below, key) < PATH_MAX;
}

/* Blobs hold code, so only what nobody else can have written will do. */
static bool is_own(int file) {
    struct stat about;
    return !fstat(file, &about) && about.st_uid == geteuid() && !(about.st_mode & (S_IWGRP | S_IWOTH));
}

static void *read_blob(int file, uint64_t key, size_t *size) {
    FileHeader header;
    if (!is_own(file) || read(file, &header, sizeof header) != sizeof header) return NULL;
    if (header.magic != MAGIC || header.key != key || !header.size || header.size > BLOB_BYTES) return NULL;
    void *blob = malloc(header.size);
    if (blob && read(file, blob, header.size) == (ssize_t)header.size &&
        disk_cache_hash(DISK_CACHE_START, blob, header.size) == header.checksum) {
        *size = header.size;
        return blob;
    }
    free(blob);
    return NULL;
}

void *disk_cache_load(uint64_t key, size_t *size) {
    char path[PATH_MAX];
    int file = find_path(path, key) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file < 0) return NULL;
    void *blob = read_blob(file, key, size);
    if (blob) futimens(file, NULL);
    close(file);
    return blob;
}

static int newest_first(const void *a, const void *b) {
    time_t first = ((const CacheFile *)a)->used, second = ((const CacheFile *)b)->used;
    return (first < second) - (first > second);
}

/* Only files named as keys are touched, which includes those that a writer left behind when it died. */
static size_t list_files(DIR *listing, int inside, CacheFile **files) {
    size_t count = 0, room = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        struct stat about;
        size_t length = strlen(entry->d_name);
        if (strspn(entry->d_name, "0123456789abcdef") != KEY_DIGITS || length >= NAME_BYTES) continue;
        if (fstatat(inside, entry->d_name, &about, AT_SYMLINK_NOFOLLOW)) continue;
        CacheFile *grown = count < room ? *files : realloc(*files, (room = 2 * room + 16) * sizeof *grown);
        if (!grown) break;
        *files = grown;
        grown[count] = (CacheFile){.used = about.st_mtime, .cost = (uint64_t)MAX(about.st_size, MIN_FILE_COST)};
        memcpy(grown[count++].name, entry->d_name, length);
    }
    return count;
}

static void trim(const char *folder) {
    int inside = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (inside < 0) return;
    DIR *listing = fdopendir(inside);
    if (!listing) {
        close(inside);
        return;
    }
    CacheFile *files = NULL;
    size_t count = list_files(listing, inside, &files);
    if (count) qsort(files, count, sizeof *files, newest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += files[i].cost;
        if (total > CACHE_BYTES) unlinkat(inside, files[i].name, 0);
    }
    free(files);
    closedir(listing);
}

static void make_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        mkdir(path, 0700);
        *slash = '/';
    }
}

/* Writing past `ulimit -f` would raise a signal that ends the process. */
static bool may_write(uint64_t bytes) {
    struct rlimit limit;
    return !getrlimit(RLIMIT_FSIZE, &limit) && bytes <= limit.rlim_cur;
}

void disk_cache_store(uint64_t key, const void *blob, size_t size) {
    char path[PATH_MAX], draft[PATH_MAX + 8];
    if (size > BLOB_BYTES || !may_write(sizeof(FileHeader) + size) || !find_path(path, key)) return;
    make_folders(path);
    snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0) return;
    FileHeader header = {MAGIC, key, size, disk_cache_hash(DISK_CACHE_START, blob, size)};
    bool written = write(file, &header, sizeof header) == sizeof header && write(file, blob, size) == (ssize_t)size;
    if (close(file) || !written || rename(draft, path)) unlink(draft);

    static atomic_uint stores;
    if (atomic_fetch_add(&stores, 1) % STORES_PER_TRIM) return;
    path[strlen(path) - KEY_DIGITS] = 0;
    trim(path);
}
