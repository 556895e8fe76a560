/* nam-info's advice, on an imitation of /sys and /dev that gains one thing at a time. */
#include "tools/cards.h"

#include <ftw.h>
#include <harness.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CARD "sys/bus/pci/devices/0000:01:00.0"

/* Makes the file's folders too. */
static void write_file(const char *path, const char *text) {
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        char folder[256];
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void assert_advice(const char *expected) {
    char text[1024] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    cards_explain(".", out);
    fclose(out);
    if (!strstr(text, expected)) fail_msg("\"%s\" is not in: %s", expected, text);
}

static void names_the_first_thing_missing(void **state) {
    assert_advice("no graphics card");
    write_file(CARD "/vendor", "0x1002\n");
    write_file(CARD "/class", "0x040300\n");
    assert_advice("no graphics card");
    write_file(CARD "/class", "0x030000\n");
    assert_advice("The AMD card at 0000:01:00.0 has no kernel driver");
    assert_int_equal(symlink("../../drivers/amdgpu", CARD "/driver"), 0);
    write_file(CARD "/drm/renderD129/dev", "226:129\n");
    assert_advice("has no /dev/dri/renderD129");
    write_file("dev/dri/renderD129", "");
    assert_advice("mesa-vulkan-drivers");
    chmod("dev/dri/renderD129", 0);
    if (getuid() != 0) assert_advice("may not open");

    write_file(CARD "/vendor", "0x10de\n");
    assert_int_equal(unlink(CARD "/driver") || symlink("../../drivers/nvidia", CARD "/driver"), 0);
    assert_advice("has no /dev/nvidiactl");
    write_file("dev/nvidiactl", "");
    assert_advice("nvidia-vulkan-icd");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    return remove(path);
}

int main(void) {
    char root[] = "/tmp/nam-cards-XXXXXX";
    if (!mkdtemp(root) || chdir(root) != 0) return 1;
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_the_first_thing_missing)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS) != 0 || failures;
}
