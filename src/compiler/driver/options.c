/* Parses the command line. namcc takes out its own flags and notes what it must know; everything else goes to clang
 * as it came, and clang reports what is wrong with it. */
#include "driver/driver.h"

#include <string.h>
#include <unistd.h>

typedef struct {
    Options o;
    const char *language; /* of the inputs that follow; NULL goes by their names */
    bool has_link_input, stops_before_compiling, stops_before_linking, makes_nothing, links_no_library;
    bool shows_no_source, has_constant_strings;
} Parser;

static const char *after_equals(const char *flag) { return strchr(flag, '=') + 1; }

static DeviceFormat parse_format(const char *name) {
    if (equal(name, "spirv")) return EMIT_SPIRV;
    if (equal(name, "spirv-text")) return EMIT_SPIRV_TEXT;
    fail("--emit takes spirv or spirv-text, not '%s'", name);
}

static void add_names(StringList *to, const char *names) {
    for (char *rest = format("%s", names), *name; (name = strsep(&rest, ","));) PUSH(*to, name);
}

static bool take_own_flag(Options *o, const char *flag) {
    if (starts_with(flag, "--list-inputs=")) { /* which has no part in the output */
        o->input_list = after_equals(flag);
        return true;
    }
    if (starts_with(flag, "--emit="))
        o->format = parse_format(after_equals(flag));
    else if (starts_with(flag, "--with="))
        PUSH(o->with, after_equals(flag));
    else if (starts_with(flag, "--disable-passes="))
        add_names(&o->disabled_passes, after_equals(flag));
    else if (starts_with(flag, "--executors="))
        add_names(&o->executors, after_equals(flag));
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
    else if (equal(flag, "-fopenmp-targets=nam"))
        o->offloads = true;
    else if (equal(flag, "--no-source"))
        o->omits_source = true;
    else if (equal(flag, "-shared-libnam"))
        o->shared_runtime = true;
    else if (equal(flag, "-lnam")) /* namcc chooses which libnam to link */
        o->names_runtime = true;
    else
        return false;
    PUSH(o->own, flag);
    return true;
}

static void add_input(Parser *p, const char *path) {
    const char *language = p->language;
    if (language ? equal(language, "c") : ends_with(path, ".c")) PUSH(p->o.sources, path);
    if (language ? equal(language, "cpp-output") : ends_with(path, ".i")) PUSH(p->o.preprocessed, path);
    bool is_header = language ? ends_with(language, "-header") : matches(path, "*.[hH] *.hh *.hpp *.hxx");
    p->has_link_input |= !is_header;
    PUSH(p->o.inputs, path);
    PUSH(p->o.clang, path);
}

const char *flag_value(const char *flag, const char *next, const char *short_name, const char *long_name) {
    if ((short_name && equal(flag, short_name)) || equal(flag, long_name)) return next;
    if (short_name && starts_with(flag, short_name)) return flag + strlen(short_name);
    return starts_with(flag, long_name) && flag[strlen(long_name)] == '=' ? after_equals(flag) : NULL;
}

const char *with_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return format("%.*s.%s", (int)(dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path)), path, extension);
}

const char *base_name(const char *path) { return strchr(path, '/') ? strrchr(path, '/') + 1 : path; }

const char *default_output(const char *source, const char *extension) {
    return with_extension(base_name(source), extension);
}

static void note_flag(Parser *p, const char *flag, const char *value) {
    const char *output = flag_value(flag, value, "-o", "--output"),
               *language = flag_value(flag, value, "-x", "--language");
    if (output) p->o.output = output;
    if (language) p->language = equal(language, "none") ? NULL : language;
    if (matches(flag, "-E -M -MM --preprocess -### -dump[mv]* -print-* --print-*")) p->stops_before_compiling = true;
    if (matches(flag, "-[cSEM] -MM --compile --assemble --preprocess")) p->stops_before_linking = true;
    if (matches(flag, "-fsyntax-only --analyze -emit-ast")) p->stops_before_linking = p->makes_nothing = true;
    if (matches(flag, "-c --compile")) p->o.makes_objects = true;
    if (matches(flag, "-S --assemble")) p->o.makes_assembly = true;
    if (matches(flag, "-r -nostdlib -nodefaultlibs")) p->links_no_library = true;
    if (matches(flag, "-r -Wl,-r -Wl,-r,* -Wl,--relocatable")) p->o.is_relocatable = true;
    if (matches(flag, "-l* -Wl,* -Xlinker")) p->has_link_input = true;
    if (matches(flag, "-shared --shared")) p->o.is_library = true;
    if (matches(flag, "-static --static -static-pie")) p->o.is_static = true;
    if (matches(flag, "-Wwrite-strings -Wno-write-strings -w"))
        p->has_constant_strings = equal(flag, "-Wwrite-strings");
    if (matches(flag, "-g -g[23] -ggdb -ggdb[23] -glldb -gdwarf -gdwarf-[0-9] -gfull")) p->o.debug_info = true;
    if (matches(flag, "-g[01] -ggdb[01] -gmlt -gline-*-only")) p->o.debug_info = false;
    if (matches(flag, "-ffile-prefix-map=*=* -fdebug-prefix-map=*=*")) PUSH(p->o.prefix_maps, after_equals(flag));
}

/* clang's driver takes a precompiled header in the place of one that -include names, if it lies beside it. */
static bool names_precompiled_header(const char *flag, const char *value) {
    if (!value || !equal(flag, "-include"))
        return equal(flag, "-include-pch") || (value && equal(value, "-include-pch"));
    return access(format("%s.pch", value), F_OK) == 0 || access(format("%s.gch", value), F_OK) == 0;
}

static void note_preprocessor_flag(Parser *p, const char *flag, const char *value) {
    if (starts_with(flag, "-MF")) p->o.dependency_file = value ?: flag + strlen("-MF");
    if (matches(flag, "-Wp,-MD,* -Wp,-MMD,*")) p->o.dependency_file = strchr(flag + strlen("-Wp,"), ',') + 1;
    p->o.has_precompiled_header |= names_precompiled_header(flag, value);
    if (matches(flag, "-E -M -MM --preprocess")) p->o.preprocesses = true;
    if (matches(flag, "-dM -Wp,-dM -### -dump[mv]* -print-* --print-*")) p->shows_no_source = true;
    if (matches(flag, "-MM -MMD -Wp,-MMD,* --write-user-dependencies")) p->o.lists_dependencies = true;
    if (matches(flag, "-M -MD -Wp,-MD,* --write-dependencies"))
        p->o.lists_dependencies = p->o.lists_system_headers = true;
}

static void push_flag(StringList *to, const char *flag, const char *value) {
    PUSH(*to, flag);
    if (value) PUSH(*to, value);
}

static void push_source_flag(StringList *to, const char *flag, const char *value) {
    if (value && equal(flag, "-include")) { /* Bypass clang's driver, which would look for a precompiled header. */
        push_flag(to, "-Xclang", flag);
        flag = "-Xclang";
    }
    push_flag(to, flag, value);
}

/* A precompiled header has the host's macros baked in, so namcc reads the header that it was made from, as clang
 * does when it only preprocesses. NULL if clang cannot tell, which the user's command will report. */
static const char *source_of_precompiled(const char *path) {
    StringList command = {0};
    ADD(command, NAM_CLANG, "-E", "-x", "c", "/dev/null", "-include-pch", path);
    const char *list = request_dependencies(&command, true);
    output_of(command);
    StringList files = read_dependencies(list);
    return files.count > 1 ? files.at[1] : NULL;
}

static bool is_included_by_flag(const Options *o, const char *header) {
    EACH(flag, o->flags)
        if (equal(flag->name, "-include") && same_file(flag->value, header)) return true;
    return false;
}

static void add_by_scope(Options *o, const char *flag, const char *value) {
    FlagScope scope = scope_of(flag, value);
    if (scope >= SCOPE_HOST) push_source_flag(&o->host_flags, flag, value);
    if (scope >= SCOPE_DEVICE) push_source_flag(&o->device_flags, flag, value);
}

/* -include-pch and -Wwrite-strings have SCOPE_OUTPUT, and yet change what a source means, so others stand in. */
static void sort_flags_by_scope(Parser *p) {
    EACH(flag, p->o.flags) {
        const char *header = equal(flag->name, "-include-pch") ? source_of_precompiled(flag->value) : NULL;
        if (header && !is_included_by_flag(&p->o, header)) PUSH(p->o.precompiled, header);
    }
    EACH(header, p->o.precompiled) add_by_scope(&p->o, "-include", *header);
    if (p->has_constant_strings) add_by_scope(&p->o, "-Xclang", "-fconst-strings");
    EACH(flag, p->o.flags) add_by_scope(&p->o, flag->name, flag->value);
}

static void add_flag(Parser *p, const char *flag, const char *value) {
    note_flag(p, flag, value);
    note_preprocessor_flag(p, flag, value);
    push_flag(&p->o.clang, flag, value);
    PUSH(p->o.flags, {flag, value});
}

/* After --link-with comes another compiler's command, of which namcc changes nothing. */
static Options options_for_linker(StringList command) {
    if (!command.count) fail("--link-with needs a command");
    Options o = {.linker = command.at[0], .compiles = true, .runs_linker = true};
    add_all(&o.clang, (StringList){command.at + 1, command.count - 1, 0});
    StringList outputs = values_of(o.clang, "-o", "--output");
    o.output = outputs.count ? POP(outputs) : NULL;
    return o;
}

Options parse_options(StringList arguments) {
    Parser p = {0};
    for (size_t i = 0; i < arguments.count; i++) {
        const char *argument = arguments.at[i];
        if (equal(argument, "--link-with"))
            return options_for_linker((StringList){arguments.at + i + 1, arguments.count - i - 1, 0});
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
    sort_flags_by_scope(&p);
    if (p.o.offloads && !any_matches(p.o.clang, "-fopenmp -fopenmp=libomp"))
        fail("-fopenmp-targets=nam needs -fopenmp too");
    p.o.preprocesses &= !p.shows_no_source;
    p.o.compiles = !p.stops_before_compiling;
    p.o.makes_objects &= !p.makes_nothing;
    p.o.makes_assembly &= !p.makes_nothing;
    p.o.runs_linker = p.has_link_input && !p.stops_before_linking && p.o.format == EMIT_DESCRIPTORS;
    p.o.links = p.o.runs_linker && !p.links_no_library;
    return p.o;
}
