/* Finds the files that are installed with namcc. The device library has its target's va_list, struct passing and C
 * library headers baked in, so each target has its own: lib/nam/device.bc for namcc's own, and
 * lib/nam/aarch64-linux-gnu/device.bc and so on for others. */
#include "driver/driver.h"

#include <libgen.h>
#include <limits.h>
#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

const char *own_path(void) {
    static char path[PATH_MAX];
    /* A chroot may have no /proc. */
    if (!*path && !realpath("/proc/self/exe", path) && !realpath((const char *)getauxval(AT_EXECFN), path))
        fail("cannot find where namcc is installed");
    return path;
}

const char *installed(const char *relative) {
    const char *root = dirname(dirname(format("%s", own_path())));
    return format("%s/%s", equal(root, "/") ? "" : root, relative);
}

/* A triple as Debian names its folders: with no vendor, and with glibc where Linux has no C library named. */
static const char *target_name(const char *triple) {
    char *normal = LLVMNormalizeTargetTriple(triple), *rest = format("%s", normal);
    LLVMDisposeMessage(normal);
    const char *processor = strsep(&rest, "-");
    if (!strsep(&rest, "-") || !rest) return triple;
    if (equal(processor, "amd64")) processor = "x86_64";
    if (equal(processor, "arm64")) processor = "aarch64";
    return format("%s-%s", processor, equal(rest, "linux") ? "linux-gnu" : rest);
}

static bool is_own(const char *triple) { return equal(target_name(triple), target_name(NAM_TRIPLE)); }

static const char *known_targets(void) {
    const char *names = target_name(NAM_TRIPLE);
    static const char *const others[] = {"aarch64-linux-gnu", "x86_64-linux-gnu"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (access(installed(format("lib/nam/%s/device.bc", others[i])), F_OK) == 0)
            names = format("%s and %s", names, others[i]);
    return names;
}

const char *find_device_library(const Ast *ast, const char *source) {
    CXTargetInfo info = clang_getTranslationUnitTargetInfo(ast->unit);
    const char *triple = take_string(clang_TargetInfo_getTriple(info));
    clang_TargetInfo_dispose(info);
    if (is_own(triple)) return installed("lib/nam/device.bc");
    const char *path = installed(format("lib/nam/%s/device.bc", target_name(triple)));
    if (access(path, F_OK) == 0) return path;
    fail("%s has nams, and there is no device library for the target %s; this installation compiles nams for %s",
         source, target_name(triple), known_targets());
}

bool targets_own_machine(const Options *o) {
    if (!any_matches(o->host_flags, "--target* -target -m16 -m32 -mx32 --config*")) return true;
    StringList command = ast_command(o, FOR_HOST);
    ADD(command, "-print-target-triple");
    StringList lines = split_text(output_of(command), "\n");
    return !lines.count || is_own(lines.at[0]);
}
