/* The cache on disk, in a folder of the test's own. */
#include "cache/disk_cache.h"
#include "harness.h"
#include "runtime/support/base.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[] = "/tmp/nam-cache-XXXXXX";
static const char blob[] = "some compiled code";

static const char *path_of(uint64_t key) {
    static char paths[2][128];
    snprintf(paths[key % 2], sizeof paths[0], "%s/nam/%016" PRIx64, folder, key);
    return paths[key % 2];
}

static bool hits(uint64_t key) {
    size_t size = 0;
    char *found = disk_cache_load(key, &size);
    if (!found) return false;
    assert_int_equal(size, sizeof blob);
    assert_string_equal(found, blob);
    free(found);
    return true;
}

static void any_damage_is_a_miss(void **state) {
    assert_false(hits(1));
    disk_cache_store(1, blob, sizeof blob);
    int file = open(path_of(1), O_RDWR);
    off_t size = lseek(file, 0, SEEK_END);
    for (off_t at = 0; at < size; at++) {
        char byte;
        assert_true(hits(1) && pread(file, &byte, 1, at) == 1 && pwrite(file, &(char){(char)~byte}, 1, at) == 1);
        assert_false(hits(1));
        assert_int_equal(pwrite(file, &byte, 1, at), 1);
    }
    assert_int_equal(link(path_of(1), path_of(2)), 0);
    assert_false(hits(2)); /* another key's file */
    while (size-- > 0) assert_true(ftruncate(file, size) == 0 && !hits(1));
    close(file);
    disk_cache_store(1, blob, sizeof blob);
    assert_true(hits(1));
}

static void a_reader_never_sees_half_a_file(void **state) {
    disk_cache_store(3, blob, sizeof blob);
    for (int i = 0; i < 2; i++) {
        if (fork()) continue;
        for (int n = 0; n < 200; n++) disk_cache_store(3, blob, sizeof blob);
        _exit(0);
    }
    while (waitpid(-1, NULL, WNOHANG) >= 0) assert_true(hits(3));
}

static void old_files_go_when_it_is_full(void **state) {
    char other[128];
    snprintf(other, sizeof other, "%s/nam/notes.txt", folder);
    const char *old[] = {path_of(4), other};
    for (int i = 0; i < 2; i++) {
        int file = open(old[i], O_WRONLY | O_CREAT, 0600);
        assert_true(ftruncate(file, 256 * MIB) == 0 && futimens(file, (struct timespec[2]){{1, 0}, {1, 0}}) == 0);
        close(file);
    }
    for (int i = 0; i < 64; i++) disk_cache_store(5, blob, sizeof blob);
    assert_true(access(path_of(4), F_OK) != 0 && access(other, F_OK) == 0 && hits(5));
}

static void a_limit_on_file_sizes_is_a_miss(void **state) {
    if (!fork()) {
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0});
        disk_cache_store(7, blob, sizeof blob);
        _exit(0);
    }
    int status;
    assert_true(wait(&status) > 0 && status == 0 && !hits(7));
}

static void a_folder_that_cannot_be_made_is_a_miss(void **state) {
    setenv("XDG_CACHE_HOME", path_of(5), true); /* a file */
    disk_cache_store(6, blob, sizeof blob);
    assert_false(hits(6));
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
    return remove(path);
}

int main(void) {
    if (!mkdtemp(folder)) return 1;
    setenv("XDG_CACHE_HOME", folder, true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_damage_is_a_miss), cmocka_unit_test(a_reader_never_sees_half_a_file),
        cmocka_unit_test(old_files_go_when_it_is_full), cmocka_unit_test(a_limit_on_file_sizes_is_a_miss),
        cmocka_unit_test(a_folder_that_cannot_be_made_is_a_miss)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    return nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS) || failed;
}
