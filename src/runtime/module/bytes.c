#include "bytes.h"

#include "cache/disk_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

nam_status bytes_add(Bytes *to, const void *bytes, size_t count) {
    TRY(RESERVE(*to, count + 1));
    if (count) memcpy(to->at + to->count, bytes, count);
    to->at[to->count += count] = 0;
    return NAM_OK;
}

nam_status bytes_add_text(Bytes *to, const char *text) { return bytes_add(to, text, strlen(text) + 1); }

static nam_status cannot_read(const char *path, const char *reason) {
    return failure(NAM_ERROR_MODULE, "cannot read %s: %s", path, reason);
}

static nam_status read_rest(Bytes *to, int file, const char *path) {
    struct stat about;
    if (fstat(file, &about) || !S_ISREG(about.st_mode)) return cannot_read(path, "it is not a regular file");
    if ((uint64_t)about.st_size > 2 * GIB) return cannot_read(path, "it is larger than 2 GiB");
    TRY(RESERVE(*to, (size_t)about.st_size + 1));
    size_t end = to->count + (size_t)about.st_size;
    for (ssize_t got = 1; got && to->count < end; to->count += (size_t)got)
        if ((got = TEMP_FAILURE_RETRY(read(file, to->at + to->count, end - to->count))) < 0)
            return cannot_read(path, strerror(errno));
    to->at[to->count] = 0;
    return NAM_OK;
}

nam_status bytes_add_file(Bytes *to, const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return cannot_read(path, strerror(errno));
    nam_status status = read_rest(to, file, path);
    close(file);
    return status;
}

bool bytes_write(int file, const char *bytes, size_t count) {
    struct rlimit limit;
    if (!getrlimit(RLIMIT_FSIZE, &limit) && count > limit.rlim_cur) { /* the write would raise a signal */
        errno = EFBIG;
        return false;
    }
    for (ssize_t put; count; bytes += put, count -= (size_t)put)
        if ((put = TEMP_FAILURE_RETRY(write(file, bytes, count))) < 0) return false;
    return true;
}

uint64_t bytes_hash(Bytes bytes) { return disk_cache_hash(DISK_CACHE_START, bytes.at, bytes.count); }

void bytes_free(Bytes *bytes) {
    free(bytes->at);
    *bytes = (Bytes){0};
}

const char *path_in(const char *folder, const char *path, char joined[PATH_MAX]) {
    if (*path == '/') return path;
    return snprintf(joined, PATH_MAX, "%s/%s", folder, path) < PATH_MAX ? joined : "";
}
