/* What a link command names. Only the linker knows for certain which of these it takes, so this errs on the side of
 * more. */
#include "driver/driver.h"

#include "driver/object_files.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <string.h>

StringList linker_arguments(StringList command) {
    StringList words = {0};
    EACH(argument, command) {
        if (starts_with(*argument, "-Wl,"))
            add_all(&words, split_text(*argument + strlen("-Wl,"), ","));
        else if (!equal(*argument, "-Xlinker"))
            PUSH(words, *argument);
    }
    return words;
}

StringList values_of(StringList words, const char *short_name, const char *long_name) {
    StringList values = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *next = i + 1 < words.count ? words.at[i + 1] : NULL;
        const char *value = flag_value(words.at[i], next, short_name, long_name);
        if (value) PUSH(values, value);
    }
    return values;
}

const char *archive_name(const char *library) { return *library == ':' ? library + 1 : format("lib%s.a", library); }

/* libm's handle leads to libc too. */
bool is_in_c_library(const char *symbol) {
    static void *library;
    if (!library) library = dlopen(LIBM_SO, RTLD_LAZY);
    return library && dlsym(library, symbol);
}

bool is_allocator(const char *symbol) {
    return is_in_c_library(symbol) && matches(symbol, "*alloc reallocarray free *memalign malloc_*");
}

bool is_replaceable(const char *symbol) { return is_in_c_library(symbol) && !is_allocator(symbol); }

static bool has_text(Mapping bytes, const char *text) {
    return bytes.size && memmem(bytes.at, bytes.size, text, strlen(text));
}

static bool names_regions(Mapping strings) {
    return has_text(strings, "__tgt_target_kernel") && has_text(strings, "nam_omp_register_");
}

/* The section is that of <nam/mark.h>. Bitcode has its name in a string table. */
bool object_has_nams(Mapping object) {
    static const char name[] = "nam_text";
    SectionList sections = sections_of(object);
    EACH(section, sections)
        if (equal(section->name, name) || (section->header.sh_type == SHT_STRTAB && names_regions(section->bytes)))
            return true;
    return is_bitcode(object) && (has_text(object, name) || names_regions(object));
}

static void survey_symbols(Mapping table, Mapping names, LinkInputs *found) {
    Elf64_Sym each;
    for (size_t i = 0; read_entry(table, 0, i, &each, sizeof each); i++) {
        if (ELF64_ST_BIND(each.st_info) == STB_LOCAL) continue;
        const char *name = string_at(names, each.st_name);
        if (each.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(each.st_info) == STT_FUNC)
            found->has_own_functions |= is_replaceable(name);
    }
}

static void survey_object(Mapping object, BitcodeTest test, LinkInputs *found) {
    SnapshotList snapshots = snapshots_in(object);
    if (!snapshots.count) return;
    EACH(snapshot, snapshots) found->has_pending_nams |= snapshot->has_pending_nams;
    found->has_nams |= object_has_nams(object);
    if (is_bitcode(object)) found->has_own_functions |= !test || test(object);
    SectionList sections = sections_of(object);
    EACH(section, sections)
        if (section->header.sh_type == SHT_SYMTAB && section->header.sh_link < sections.count)
            survey_symbols(section->bytes, sections.at[section->header.sh_link].bytes, found);
}

typedef struct {
    BitcodeTest test;
    StringList folders; /* of libraries */
    Map scripts;        /* that were read, by file_key */
    LinkInputs found;
} Survey;

static void survey_file(Survey *s, const char *path);

static void survey_folders(Survey *s, const char *name) {
    EACH(folder, s->folders) survey_file(s, format("%s/%s", *folder, name));
}

/* Any word after the first INPUT or GROUP may name a file. */
static void survey_script(Survey *s, const char *path, Mapping file) {
    const char *text = format("%.*s", (int)file.size, file.at);
    s->found.may_redirect |= strchr(text, '=') != NULL;
    StringList words = split_text(text, " \t\r\n(),\"");
    bool lists_files = false;
    EACH(word, words) {
        if (!(lists_files |= matches(*word, "INPUT GROUP"))) continue;
        survey_file(s, *word);
        survey_file(s, format("%.*s%s", (int)(base_name(path) - path), path, *word));
        survey_folders(s, starts_with(*word, "-l") ? archive_name(*word + strlen("-l")) : *word);
    }
}

static void survey_file(Survey *s, const char *path) {
    if (s->found.has_pending_nams) return;
    Mapping file = map_file(path);
    bool may_be_script = !matches(path, "*.[cCdhisS] *.cc *.cpp *.cxx *.map") && is_text(file);
    if (may_be_script && set_add(&s->scripts, file_key(path))) survey_script(s, path, file);
    survey_object(file, s->test, &s->found);
    MemberList members = members_of(path, file);
    EACH(member, members) {
        survey_object(member->bytes, s->test, &s->found);
        if (member->path) unmap_file(member->bytes);
    }
    unmap_file(file);
}

LinkInputs survey_link_inputs(const Options *o, BitcodeTest test) {
    StringList words = linker_arguments(o->clang);
    Survey s = {test, .folders = values_of(words, "-L", "--library-path")};
    s.found.may_redirect =
        any_matches(words, "-wrap* --wrap* -defsym* --defsym* -T* --script* *muldefs *-allow-multiple-definition");
    add_all(&s.folders, split_text(getenv("LIBRARY_PATH") ?: "", ":"));
    ADD(s.folders, "/usr/local/lib", "/usr/local/lib64", "/usr/lib", "/usr/lib64", format("/usr/lib/%s", own_target()));
    EACH(word, words)
        if (**word != '-' && *word != o->output) survey_file(&s, *word);
    StringList libraries = values_of(words, "-l", "--library");
    EACH(library, libraries) survey_folders(&s, archive_name(*library));
    return s.found;
}
