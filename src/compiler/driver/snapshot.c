/* A snapshot is what an object keeps of its source, so that namcc can compile it again when it links: the flags, the
 * source, and the headers other than the system's. Making one runs no compiler, so that a file without nams builds
 * nearly as fast as with clang.
 *
 * It is compressed, also because configure scripts search objects for strings that the compiler has kept. It does not
 * hold the current folder, or one that -ffile-prefix-map names, so that builds stay reproducible. */
#include "driver/driver.h"

#include "driver/object_files.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define MAGIC "\x89Nam source 1\r\n"
#define MAPPED_FOLDER "/namcc/mapped-"

typedef struct {
    char magic[sizeof MAGIC];
    uint32_t fingerprint, pending_count;
    uint64_t packed_size, size;
} Header;

/* The tags of its records. A file is a NAME, and then its CONTENTS or an earlier name that it is the SAME_AS. */
enum { FLAG = 'f', SOURCE = 's', HELPER = 'w', SIBLING = 'g', NAME = 'n', CONTENTS = 'c', SAME_AS = '=' };
enum { PENDING = 'p', ID = 'i', EXPORT = 'x', FOLDER = 'd', COVERAGE = 'o', AMBIGUOUS = 'a' };

/* ---- Making one ---- */

bool is_system_file(const char *path) {
    static const char *const own[] = {"include/nam.h", "include/nam/", "lib/nam/"};
    static const char *const folders[] = {"/usr/include/", "/usr/lib/", "/usr/bin/../"};
    for (size_t i = 0; *path == '/' && i < COUNT_OF(own); i++)
        if (starts_with(path, installed(own[i]))) return true;
    return ANY_OF(starts_with, path, folders) || matches(path, "/*/lib/clang/[0-9]*/include/*");
}

/* Of the absolute folder that an OLD=NEW maps, or 0. */
static size_t mapped_length(const char *map) {
    size_t length = *map == '/' ? strcspn(map, "=") : 0;
    while (length && map[length - 1] == '/') length--;
    return length;
}

/* Each mapped folder gets a name of its own: what it is mapped to, such as `.`, may mean another folder as well. */
static const char *stored_path(const Options *o, const char *path) {
    for (size_t i = o->prefix_maps.count; i-- > 0;) {
        size_t length = mapped_length(o->prefix_maps.at[i]);
        if (length && !strncmp(path, o->prefix_maps.at[i], length) && strchr("/", path[length]))
            return format(MAPPED_FOLDER "%zu%s", i, path + length);
    }
    return path;
}

static void add_flag(Buffer *out, const Options *o, Flag flag) {
    const char *folder = matches(flag.name, "-I/* -i*/* --include*=/*") ? strchr(flag.name, '/') : NULL;
    if (matches(flag.name, "-ffile-prefix-map=/* -fdebug-prefix-map=/* -fmacro-prefix-map=/*")) return;
    add_text_record(
        out, FLAG, folder ? format("%.*s%s", (int)(folder - flag.name), flag.name, stored_path(o, folder)) : flag.name);
    if (flag.value) add_text_record(out, FLAG, stored_path(o, flag.value));
}

static void add_search_path(Buffer *out, const Options *o, const char *flag, const char *variable) {
    StringList folders = split_text(getenv(variable) ?: "", ":");
    EACH(folder, folders) add_flag(out, o, (Flag){flag, *folder});
}

static void add_flags(Buffer *out, const Options *o) {
    EACH(header, o->precompiled) add_flag(out, o, (Flag){"-include", *header});
    EACH(flag, o->flags)
        if (shapes_object(flag->name, flag->value)) add_flag(out, o, *flag);
    add_search_path(out, o, "-I", "CPATH");
    add_search_path(out, o, "-isystem", "C_INCLUDE_PATH");
    EACH(flag, o->own)
        if (matches(*flag, "--checked --private-globals --disable-passes=* -fopenmp-targets=nam"))
            add_text_record(out, FLAG, *flag);
    for (size_t i = 0; i < o->prefix_maps.count; i++) {
        const char *map = o->prefix_maps.at[i];
        if (mapped_length(map))
            add_text_record(out, FLAG, format("-ffile-prefix-map=" MAPPED_FOLDER "%zu%s", i, map + mapped_length(map)));
    }
}

static int by_name(const void *a, const void *b) { return strcmp(*(const char *const *)a, *(const char *const *)b); }

/* `#pragma once` must know a file under each of its names. */
static void add_files(Buffer *out, const Source *file, StringList unsorted) {
    const Options *o = file->build->options;
    StringList paths = {0};
    add_all(&paths, unsorted);
    if (paths.count) qsort(paths.at, paths.count, sizeof *paths.at, by_name);
    Map names = {0}, files = {0};
    if (!equal(file->path, "-")) PUSH(paths, file->path);
    EACH(path, paths) {
        Buffer text = {0};
        if (is_system_file(*path) || !set_add(&names, text_key(*path))) continue;
        if (!is_regular_file(*path) || !read_file(*path, &text)) continue;
        MapValue *first = map_at(&files, file_key(*path));
        add_text_record(out, NAME, stored_path(o, *path));
        if (first->pointer)
            add_text_record(out, SAME_AS, first->pointer);
        else
            add_record(out, CONTENTS, text.at, text.count);
        first->pointer = first->pointer ?: (void *)stored_path(o, *path);
    }
}

static Buffer describe_source(const Source *file, StringList files) {
    const Options *o = file->build->options;
    Buffer out = {0};
    add_flags(&out, o);
    add_text_record(&out, SOURCE, stored_path(o, file->path));
    if (equal(file->path, "-")) {
        add_text_record(&out, NAME, file->path);
        add_record(&out, CONTENTS, file->text.at, file->text.count);
    }
    add_files(&out, file, files);
    return out;
}

Hash identify_source(const Source *file, StringList files) {
    Buffer description = describe_source(file, files);
    return hash_bytes(HASH_START, description.at, description.count);
}

/* Whether a `..` follows a symbolic link, and so leads elsewhere than it seems to. */
static bool climbs_out_of_link(const char *path) {
    for (const char *up = path; (up = strstr(up, "/../")); up++) {
        const char *folder = format("%.*s", (int)(up - path), path), *name = base_name(folder);
        const char *parent = format("%.*s.", (int)(name - folder), folder);
        if (*name && !matches(name, ". ..") && !same_file(format("%s/..", folder), parent)) return true;
    }
    return false;
}

/* A snapshot has no links, and clang's virtual file system follows none. So such a file might pass for its namesake. */
static void add_ambiguous_paths(Buffer *out, const Options *o, StringList files) {
    EACH(path, files) {
        if (is_system_file(*path) || !climbs_out_of_link(*path)) continue;
        EACH(other, files)
            if (equal(base_name(*path), base_name(*other)) && !same_file(*path, *other) && !is_system_file(*other))
                add_text_record(out, AMBIGUOUS, stored_path(o, *path));
    }
}

/* The object has these places already. */
static void add_places(Buffer *out, const Options *o, const char *object) {
    char folder[PATH_MAX];
    if (!getcwd(folder, sizeof folder)) return;
    if (any_matches(o->clang, "-g*") && !any_matches(o->clang, "-f*-compilation-dir*"))
        add_text_record(out, FOLDER, stored_path(o, folder));
    if (any_matches(o->clang, "--coverage -coverage -fprofile-arcs")) {
        const char *path = *object == '/' ? object : format("%s/%s", folder, object);
        add_text_record(out, COVERAGE, with_extension(path, "gcda"));
    }
}

Buffer make_snapshot(const Source *file, StringList files, const char *object) {
    const Options *o = file->build->options;
    Buffer records = describe_source(file, files), out = {0};
    add_places(&records, o, object);
    add_ambiguous_paths(&records, o, files);
    EACH(helper, file->helpers) add_text_record(&records, HELPER, stored_path(o, *helper));
    EACH(helper, file->siblings) add_text_record(&records, SIBLING, stored_path(o, *helper));
    add_text_records(&records, PENDING, file->pending);
    if (file->pending.count) add_record(&records, ID, &file->id, sizeof file->id);
    EACH(each, file->exports) add_text_record(&records, EXPORT, format("%s %s", each->accessor, each->symbol));

    uLongf size = compressBound(records.count);
    Bytef *packed = pool_alloc(size);
    if (compress2(packed, &size, (const Bytef *)records.at, records.count, Z_BEST_SPEED) != Z_OK) out_of_memory();
    Header header = {MAGIC, nam_abi_fingerprint, (uint32_t)file->pending.count, size, records.count};
    buffer_append(&out, &header, sizeof header);
    buffer_append(&out, packed, size);
    return out;
}

/* ---- Reading them ---- */

SnapshotList snapshots_in(Mapping object) {
    SnapshotList found = {0};
    Mapping rest = attachments_of(object);
    Header header;
    for (const char *at; rest.size && (at = memmem(rest.at, rest.size, MAGIC, sizeof MAGIC));) {
        if (!read_entry(rest, (size_t)(at - rest.at), 0, &header, sizeof header)) break;
        rest = (Mapping){at + sizeof header, rest.size - (size_t)(at - rest.at) - sizeof header};
        if (header.packed_size > rest.size) continue;
        PUSH(found, (Snapshot){{rest.at, header.packed_size},
                               object,
                               header.size,
                               header.pending_count > 0,
                               header.fingerprint != nam_abi_fingerprint});
    }
    return found;
}

static RecordList decompress(Snapshot snapshot) {
    enum { BEST_RATIO = 1100 }; /* that the format allows */
    uLongf size = MIN(snapshot.size, snapshot.packed.size * BEST_RATIO);
    char *bytes = pool_alloc(size);
    bool is_whole = uncompress((Bytef *)bytes, &size, (const Bytef *)snapshot.packed.at, snapshot.packed.size) == Z_OK;
    return read_records((Buffer){bytes, is_whole ? size : 0, 0});
}

/* The record after the file's name. */
static const Record *find_file(RecordList records, const char *name) {
    for (size_t i = 0; i + 1 < records.count; i++)
        if (records.at[i].tag == NAME && equal(records.at[i].bytes.at, name)) return &records.at[i + 1];
    return NULL;
}

static void add_stored_source(Build *build, const char *name, char tag) {
    const Record *file = find_file(build->snapshot, name);
    if (file && file->tag == SAME_AS) file = find_file(build->snapshot, file->bytes.at);
    if (file)
        PUSH(build->sources, {build, name, file->bytes, .is_input = tag == SOURCE, .is_named_helper = tag == HELPER});
}

/* An object from `ld -r` may have many snapshots, and is read once for all of them. */
static Hash hash_object(Hash hash, Mapping object) {
    static const char *last;
    static Hash of_last;
    if (object.at != last) of_last = hash_bytes(HASH_START, last = object.at, object.size);
    return hash_bytes(hash, &of_last, sizeof of_last);
}

Build *open_snapshot(Snapshot snapshot) {
    Build *build = NEW(Build);
    RecordList records = build->snapshot = decompress(snapshot);
    EACH(record, records)
        if (record->tag && strchr((char[]){SOURCE, HELPER, SIBLING, 0}, record->tag))
            add_stored_source(build, record->bytes.at, record->tag);
    if (!build->sources.count || !build->sources.at[0].is_input) return NULL;
    build->options = NEW(Options);
    *build->options = parse_options(texts_of(records, FLAG));
    Hash hash = hash_bytes(HASH_START, snapshot.packed.at, snapshot.packed.size);
    build->object_hash = hash_object(hash, snapshot.object);

    Source *file = build->sources.at;
    file->pending = texts_of(records, PENDING);
    file->id = hash;
    if (record_of(records, ID).count == sizeof file->id) memcpy(&file->id, record_of(records, ID).at, sizeof file->id);
    StringList exports = texts_of(records, EXPORT);
    EACH(each, exports) {
        StringList words = split_text(*each, " ");
        if (words.count == 2) PUSH(file->exports, {words.at[0], words.at[1]});
    }
    return build;
}

/* ---- Unpacking one ---- */

/* Relative paths start at `here`, and absolute ones at `root`. Both lie so deep that no `..` leads out of the tree. */
typedef struct {
    const char *here, *root;
} Tree;

static const char *place_in(Tree tree, const char *name) {
    return *name == '/' ? format("%s%s", tree.root, name) : format("%s/%s", tree.here, name);
}

static Tree make_tree(StringList names) {
    size_t depth = 0;
    EACH(name, names) {
        size_t ups = 0;
        for (const char *up = *name; (up = strstr(up, "..")); up += 2) ups++;
        depth = MAX(depth, ups);
    }
    const char *top = new_temporary_folder();
    Tree tree = {format("%s/here", top), format("%s/root", top)};
    while (depth--) tree = (Tree){format("%s/-", tree.here), format("%s/-", tree.root)};
    make_temporary_folders(format("%s/", tree.here));
    return tree;
}

/* In YAML. */
static const char *quoted(const char *text) {
    Buffer out = {0};
    for (; *text; text++) buffer_append(&out, *text == '\'' ? "''" : text, *text == '\'' ? 2 : 1);
    return format("'%s'", out.at);
}

/* For clang's virtual file system. It looks in the tree first, and then where the path really leads, as it must for the
 * system's headers. It cannot redirect `/` itself. */
static const char *write_overlay(Tree tree, StringList names) {
    StringList tops = {0};
    EACH(name, names)
        if (**name == '/') add_once(&tops, format("%.*s", (int)strcspn(*name + 1, "/") + 1, *name));
    Buffer text = {0};
    buffer_printf(&text, "{version: 0, use-external-names: false, roots: [\n");
    EACH(top, tops)
        if (!matches(*top, "/ /. /.."))
            buffer_printf(&text, "{type: directory-remap, name: %s, external-contents: %s},\n", quoted(*top),
                          quoted(place_in(tree, *top)));
    buffer_printf(&text, "]}\n");
    return temporary_file(text);
}

/* A profile is not in the snapshot. It bears only on speed, so the flag goes if this folder does not lead to it. */
static void add_profile(StringList *flags, const char *flag) {
    const char *equals = strchr(flag, '=');
    char path[PATH_MAX];
    if (realpath(equals ? equals + 1 : "default.profdata", path))
        PUSH(*flags, format("%.*s=%s", (int)strcspn(flag, "="), flag, path));
}

/* clang's driver wants its input to exist, so one with an absolute path goes by its place in the tree. */
static StringList flags_for_tree(RecordList records, Tree tree) {
    StringList flags = {0}, stored = texts_of(records, FLAG);
    ADD(flags, "-working-directory", tree.here, "-ivfsoverlay", write_overlay(tree, texts_of(records, NAME)),
        format("-ffile-prefix-map=%s=", tree.root));
    EACH(flag, stored) {
        if (matches(*flag, "-fprofile-*use -fprofile-*use=*"))
            add_profile(&flags, *flag);
        else
            PUSH(flags, *flag);
        if (starts_with(*flag, "-ffile-prefix-map=/"))
            PUSH(flags, format("-ffile-prefix-map=%s%s", tree.root, strchr(*flag, '/')));
    }
    const char *folder = record_of(records, FOLDER).at;
    if (folder) ADD(flags, format("-fdebug-compilation-dir=%s", folder));
    return flags;
}

void unpack_snapshot(Build *build) {
    RecordList records = build->snapshot;
    if (!records.count || build->root) return;
    const char *ambiguous = record_of(records, AMBIGUOUS).at;
    if (ambiguous)
        fail("the copy of %s in its object cannot tell %s, where `..` follows a symbolic link, from another header of "
             "that name; include it by a path without the link",
             build->sources.at->path, ambiguous);
    Tree tree = make_tree(texts_of(records, NAME));
    for (const Record *name = records.at; name + 1 < records.at + records.count; name++) {
        if (name->tag != NAME) continue;
        const Record *file = name + 1;
        bool is_alias = file->tag == SAME_AS && find_file(records, file->bytes.at);
        write_temporary(place_in(tree, name->bytes.at), file->bytes, is_alias ? place_in(tree, file->bytes.at) : NULL);
    }
    *build->options = parse_options(flags_for_tree(records, tree));
    build->root = tree.root;
    build->coverage_file = record_of(records, COVERAGE).at;
    EACH(file, build->sources) {
        if (equal(file->path, "-")) build->standard_input = place_in(tree, file->path);
        if (*file->path == '/' || strchr(file->path, ';')) file->path = place_in(tree, file->path);
    }
}
