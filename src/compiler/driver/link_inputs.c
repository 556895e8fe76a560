/* What a link command names. Only the linker knows for certain which of these it takes, so this errs on the side of
 * more. */
#include "driver/driver.h"

#include "driver/object_files.h"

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

static bool object_has_pending_nams(Mapping object) {
    SnapshotList snapshots = snapshots_in(object);
    EACH(snapshot, snapshots)
        if (snapshot->has_pending_nams) return true;
    return false;
}

static bool file_has_pending_nams(const char *path) {
    Mapping file = map_file(path);
    bool found = object_has_pending_nams(file);
    MemberList members = members_of(path, file);
    EACH(member, members) {
        found = found || object_has_pending_nams(member->bytes);
        if (member->path) unmap_file(member->bytes);
    }
    unmap_file(file);
    return found;
}

bool has_pending_nams(const Options *o) {
    StringList words = linker_arguments(o->clang), folders = values_of(words, "-L", "--library-path");
    for (size_t i = 0; i < words.count; i++)
        if (*words.at[i] != '-' && words.at[i] != o->output && file_has_pending_nams(words.at[i])) return true;
    add_all(&folders, split_text(getenv("LIBRARY_PATH") ?: "", ":"));
    ADD(folders, "/usr/local/lib", "/usr/local/lib64", "/usr/lib", "/usr/lib64", format("/usr/lib/%s", own_target()));
    StringList libraries = values_of(words, "-l", "--library");
    EACH(library, libraries)
        EACH(folder, folders)
            if (file_has_pending_nams(format("%s/%s", *folder, archive_name(*library)))) return true;
    return false;
}
