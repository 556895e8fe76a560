/* Writes temporary archives, in the GNU format. Each has the base name of the one that it stands for, which flags such
 * as --exclude-libs and the patterns of linker scripts go by. */
#include "driver/finish/finish.h"

#include <ar.h>
#include <string.h>

static const char *save_like(const char *original, Buffer bytes) {
    const char *path = format("%s/%s", new_temporary_folder(), base_name(original));
    write_temporary(path, bytes, NULL);
    return path;
}

/* Nothing moves, so its index stays right. */
const char *write_numbered_archive(const char *original) {
    Buffer copy = load_file(original);
    MemberList members = members_of(original, (Mapping){copy.at, copy.count});
    EACH(member, members) {
        struct ar_hdr *header = (struct ar_hdr *)(copy.at + member->offset);
        const char *name = format("%-16s", format("%zu.o/", (size_t)(member - members.at)));
        memcpy(header->ar_name, name, sizeof header->ar_name);
    }
    return save_like(original, copy);
}

static void add_member(Buffer *to, const char *name, Mapping bytes) {
    buffer_printf(to, "%-16s%-12d%-6d%-6d%-8d%-10zu" ARFMAG, name, 0, 0, 0, 644, bytes.size);
    if (bytes.size) buffer_append(to, bytes.at, bytes.size);
    buffer_append(to, "\n", bytes.size % 2);
}

const char *write_archive(const char *original, MemberList members) {
    Buffer names = {0}, out = {0};
    EACH(member, members) buffer_printf(&names, "%s/\n", base_name(member->name));
    buffer_printf(&out, ARMAG);
    add_member(&out, "//", (Mapping){names.at, names.count});
    size_t offset = 0;
    EACH(member, members) {
        add_member(&out, format("/%zu", offset), member->bytes);
        offset += strlen(base_name(member->name)) + strlen("/\n");
    }
    return save_like(original, out);
}
