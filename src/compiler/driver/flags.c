/* Tables of clang's flags. A flag that is in none of them applies to every compilation, which is right for those that
 * shape the language, the preprocessor and the layout of types. */
#include "driver/driver.h"

#include <fnmatch.h>
#include <string.h>

static const char with_value[] =
    "-[oxIDULlBFTeuzAG] -M[FTQJ] -X* -include -include-pch -imacros -isystem -isystem-after -iquote -idirafter "
    "-iprefix -iwithprefix -iwithprefixbefore -iwithsysroot -isysroot -imultilib -ivfsoverlay -cxx-isystem -mllvm "
    "-target -arch -rpath -resource-dir -dumpdir -dependency-file -serialize-diagnostics -working-directory "
    "-fdebug-compilation-dir --sysroot --param --config --output --language --include --imacros --include-directory "
    "--define-macro --undefine-macro --library-directory --for-linker --std --stdlib --rtlib --serialize-diagnostics";

/* These have no part in an object's contents. */
static const char outside_object[] =
    /* What to make, and where. */
    "-[cSEv] -o* -x* --output* --language* --compile --assemble --verbose -M* -Wp,-M* --write-*dependencies -H "
    "-dependency-file -dumpdir -emit-* -fsyntax-only -save-* --save-* -serialize-diagnostics --serialize-diagnostics "
    "-ftime-* -fstack-usage -f*optimization-record* -fproc-stat-report* -include-pch -fpch-* -gsplit-dwarf* "
    /* Diagnostics. */
    "-W -W[!p]* -Wp[!,]* -w -R* -pedantic --pedantic -fdiagnostics-* -f*color-diagnostics "
    /* Linking. */
    "-[lLT]* -[eurzs] -Xlinker --for-linker* -rpath -shared* -static* -pie -no-pie -rdynamic -fuse-ld=*";

static const char object_only[] =
    /* Debugging, instrumentation and code generation. macros.c handles the macros that they define. */
    "-g -g[!c]* -gco* -flto* -fno-lto -ffat-lto-objects -fwhole-program-vtables -coverage --coverage -fcoverage-* "
    "-ftest-coverage -fprofile-* -fcs-profile-* -fauto-profile* -fmemory-profile* -p -pg -finstrument-* -fxray-* "
    "-fpass-plugin=* -mllvm -Xassembler -f*unroll-loops -fveclib=* -fsplit-stack -fsemantic-interposition "
    "-fembed-* "
    /* Compiling for the devices of OpenMP. */
    "-fopenmp-targets=* --offload-*";

static const char host_only[] =
    "-O* --optimize* -fno-inline* -fbuiltin -fno-builtin -ffreestanding -fsanitize-* -fno-sanitize-* "
    "-f*stack-protector* -fexceptions "
    /* Device arithmetic is chosen by NAM and NAM_FAST, and by contraction_flag() in commands.c. */
    "-f*-math -f*-math-* -f*math-errno -ffp-* -f*signed-zeros -f*honor-* -f*approx-func -fcx-* -fcomplex-arithmetic=* "
    "-fexcess-precision=* -mfpmath=* -mrecip* -fdenormal-fp-math*";

bool matches(const char *text, const char *patterns) {
    while (*patterns) {
        char pattern[64] = {0};
        size_t length = strcspn(patterns, " ");
        memcpy(pattern, patterns, MIN(length, sizeof pattern - 1));
        if (fnmatch(pattern, text, 0) == 0) return true;
        patterns += length + (patterns[length] == ' ');
    }
    return false;
}

bool any_matches(StringList texts, const char *patterns) {
    EACH(text, texts)
        if (matches(*text, patterns)) return true;
    return false;
}

bool takes_value(const char *flag) { return matches(flag, with_value) && !strchr(flag, '='); }

/* A precompiled header has the host's macros baked in. CMake names the header itself as well. */
static bool is_outside_object(const char *flag, const char *value) {
    return matches(flag, outside_object) ||
           (value && equal(flag, "-Xclang") && matches(value, "-include-pch *.pch *.gch"));
}

FlagScope scope_of(const char *flag, const char *value) {
    if (is_outside_object(flag, value) || matches(flag, object_only)) return SCOPE_OUTPUT;
    return matches(flag, host_only) ? SCOPE_HOST : SCOPE_DEVICE;
}

bool shapes_object(const char *flag, const char *value) {
    return !is_outside_object(flag, value) || matches(flag, "-w -W*write-strings -Wa,*");
}

bool names_target(const char *flag) {
    return matches(flag, "--target* -target --sysroot* -isysroot* --gcc-* -B* -mabi=* -mcmodel=* -mbranch-protection=* "
                         "-fcf-protection*");
}
