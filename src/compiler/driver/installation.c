/* Finds the files that are installed with namcc. The device library has its target's va_list, struct passing and C
 * library headers baked in, so each target has its own: lib/nam/device.bc for namcc's own, and
 * lib/nam/aarch64-linux-gnu/device.bc and so on for others. */
#include "driver/driver.h"

#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

/* Without a slash at its end. */
static const char *find_root(void) {
    char path[PATH_MAX];
    /* A chroot may have no /proc. */
    if (!realpath("/proc/self/exe", path) && !realpath((const char *)getauxval(AT_EXECFN), path))
        fail("cannot find where namcc is installed");
    if (ends_with(path, "/" DEVICE_PROGRAM)) return format("%.*s", (int)(strlen(path) - sizeof DEVICE_PROGRAM), path);
    const char *root = dirname(dirname(path));
    return format("%s", equal(root, "/") ? "" : root);
}

const char *installed(const char *relative) {
    static const char *root;
    if (!root) root = find_root();
    return format("%s/%s", root, relative);
}

Hash hash_file_status(Hash hash, const char *path) {
    struct stat status = {0};
    stat(path, &status);
    int64_t facts[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    return hash_bytes(hash_text(hash, path), facts, sizeof facts);
}

Hash compiler_identity(void) {
    return hash_file_status(hash_file_status(HASH_START, installed(DEVICE_PROGRAM)), NAM_CLANG);
}

/* One of clang's normalised triples as Debian names its folders: with no vendor, and with glibc where Linux has no C
 * library named. */
static const char *target_name(const char *triple) {
    char *rest = format("%s", triple);
    const char *processor = strsep(&rest, "-");
    if (!strsep(&rest, "-") || !rest) return triple;
    if (equal(processor, "amd64")) processor = "x86_64";
    if (equal(processor, "arm64")) processor = "aarch64";
    return format("%s-%s", processor, equal(rest, "linux") ? "linux-gnu" : rest);
}

const char *own_target(void) { return target_name(NAM_TRIPLE); }

static bool is_own(const char *triple) { return equal(target_name(triple), own_target()); }

static const char *known_targets(void) {
    const char *names = own_target();
    static const char *const others[] = {"aarch64-linux-gnu", "x86_64-linux-gnu"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (access(installed(format("lib/nam/%s/device.bc", others[i])), F_OK) == 0)
            names = format("%s and %s", names, others[i]);
    return names;
}

const char *device_library_for(const char *triple, const char *source) {
    if (is_own(triple)) return installed("lib/nam/device.bc");
    const char *path = installed(format("lib/nam/%s/device.bc", target_name(triple)));
    if (access(path, F_OK) == 0) return path;
    fail("%s has nams, and there is no device library for the target %s; this installation compiles nams for %s",
         source, target_name(triple), known_targets());
}

const char *target_triple(const Options *o) {
    if (!any_matches(o->host_flags, "--target* -target -m16 -m32 -mx32 --config*")) return NAM_TRIPLE;
    StringList command = ast_command(o, FOR_HOST);
    ADD(command, "-print-target-triple");
    StringList lines = split_text(output_of(command), "\n");
    return lines.count ? lines.at[0] : NAM_TRIPLE;
}

bool targets_own_machine(const Options *o) { return is_own(target_triple(o)); }
