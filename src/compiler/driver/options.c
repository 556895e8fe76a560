/* Reading the command line. namcc takes out its own flags and notes what it must know; everything else goes to clang
 * as it came, and clang reports what is wrong with it. */
#include "driver/options.h"

#include "driver/flags.h"
#include "driver/system.h"

#include <string.h>

typedef struct {
    Options o;
    const char *language; /* of the inputs that follow; NULL goes by their names */
    bool has_link_input, stops_before_compiling, stops_before_linking;
} Parser;

static const char *after_equals(const char *flag) { return strchr(flag, '=') + 1; }

static DeviceFormat parse_format(const char *name) {
    if (equal(name, "spirv")) return EMIT_SPIRV;
    if (equal(name, "spirv-text")) return EMIT_SPIRV_TEXT;
    fail("--emit takes spirv or spirv-text, not '%s'", name);
}

static bool take_own_flag(Options *o, const char *flag) {
    if (starts_with(flag, "--emit="))
        o->format = parse_format(after_equals(flag));
    else if (starts_with(flag, "--with="))
        PUSH(o->with, after_equals(flag));
    else if (starts_with(flag, "--explain="))
        o->explain = after_equals(flag);
    else if (matches(flag, "--help -help"))
        o->wants_help = true;
    else if (equal(flag, "--version"))
        o->wants_version = true;
    else if (equal(flag, "--private-globals"))
        o->private_globals = true;
    else if (equal(flag, "--checked"))
        o->checked = true;
    else if (equal(flag, "-shared-libnam"))
        o->shared_runtime = true;
    else
        return equal(flag, "-lnam"); /* namcc chooses which libnam to link */
    return true;
}

static void add_input(Parser *p, const char *path) {
    const char *language = p->language;
    if (language ? equal(language, "c") : ends_with(path, ".c")) PUSH(p->o.sources, path);
    if (language ? equal(language, "cpp-output") : ends_with(path, ".i")) PUSH(p->o.preprocessed, path);
    bool is_header = language ? ends_with(language, "-header") : matches(path, "*.[hH] *.hh *.hpp *.hxx");
    p->has_link_input |= !is_header;
    PUSH(p->o.clang, path);
}

/* The value of a flag in any of its spellings (`-o x`, `-ox`, `--output x`, `--output=x`), or NULL for another flag. */
static const char *value_of(const char *flag, const char *value, const char *short_name, const char *long_name) {
    if (equal(flag, short_name) || equal(flag, long_name)) return value;
    if (starts_with(flag, short_name)) return flag + strlen(short_name);
    return starts_with(flag, format("%s=", long_name)) ? after_equals(flag) : NULL;
}

static void note_flag(Parser *p, const char *flag, const char *value) {
    const char *output = value_of(flag, value, "-o", "--output"), *language = value_of(flag, value, "-x", "--language");
    if (output) p->o.output = output;
    if (language) p->language = equal(language, "none") ? NULL : language;
    if (matches(flag, "-E -M -MM --preprocess -### -dump[mv]* -print-* --print-*")) p->stops_before_compiling = true;
    if (matches(flag, "-[cSEMr] -MM --compile --assemble --preprocess -fsyntax-only --analyze -emit-ast -nostdlib "
                      "-nodefaultlibs"))
        p->stops_before_linking = true;
    if (matches(flag, "-l* -Wl,* -Xlinker")) p->has_link_input = true;
    if (matches(flag, "-shared --shared")) p->o.shared_runtime = true;
    if (matches(flag, "-g -g[23] -ggdb -ggdb[23] -glldb -gdwarf -gdwarf-[0-9] -gfull")) p->o.debug_info = true;
    if (matches(flag, "-g[01] -ggdb[01] -gmlt -gline-*-only")) p->o.debug_info = false;
    if (matches(flag, "-ffile-prefix-map=*=* -fdebug-prefix-map=*=*")) PUSH(p->o.prefix_maps, after_equals(flag));
}

static void push_flag(StringList *to, const char *flag, const char *value) {
    PUSH(*to, flag);
    if (value) PUSH(*to, value);
}

static void push_view_flag(StringList *to, const char *flag, const char *value) {
    if (value && equal(flag, "-include")) { /* Past the driver, which would look for a precompiled header. */
        push_flag(to, "-Xclang", flag);
        flag = "-Xclang";
    }
    push_flag(to, flag, value);
}

static void add_flag(Parser *p, const char *flag, const char *value) {
    note_flag(p, flag, value);
    push_flag(&p->o.clang, flag, value);
    FlagReach reach = reach_of(flag, value);
    if (reach >= REACH_HOST_VIEW) push_view_flag(&p->o.host_view, flag, value);
    if (reach >= REACH_DEVICE) push_view_flag(&p->o.device, flag, value);
}

Options parse_options(StringList arguments) {
    Parser p = {0};
    for (size_t i = 0; i < arguments.count; i++) {
        const char *argument = arguments.at[i];
        if (argument[0] != '-' || !argument[1]) {
            add_input(&p, argument);
        } else if (takes_value(argument) || matches(argument, "--explain --with --emit")) {
            if (++i == arguments.count) fail("%s needs a value", argument);
            const char *value = arguments.at[i];
            if (!take_own_flag(&p.o, format("%s=%s", argument, value))) add_flag(&p, argument, value);
        } else if (!take_own_flag(&p.o, argument)) {
            add_flag(&p, argument, NULL);
        }
    }
    p.o.compiles = !p.stops_before_compiling;
    p.o.links = p.has_link_input && !p.stops_before_linking && p.o.format == EMIT_DESCRIPTORS;
    return p.o;
}
