#include "driver/object_files.h"

#include <ar.h>
#include <string.h>

#define SECTION ".nam.source"

bool read_entry(Mapping file, uint64_t table, uint64_t index, void *entry, size_t size) {
    if (table > file.size || index >= (file.size - table) / size) return false;
    memcpy(entry, file.at + table + index * size, size);
    return true;
}

static Mapping part_of(Mapping file, uint64_t offset, uint64_t size) {
    return offset > file.size || size > file.size - offset || !size ? (Mapping){0} : (Mapping){file.at + offset, size};
}

static bool begins_with(Mapping file, const char *magic) {
    return file.size >= strlen(magic) && memcmp(file.at, magic, strlen(magic)) == 0;
}

const char *string_at(Mapping table, uint64_t offset) {
    return offset < table.size && memchr(table.at + offset, 0, table.size - offset) ? table.at + offset : "";
}

/* ---- Objects ---- */

bool is_bitcode(Mapping file) { return begins_with(file, "BC\xC0\xDE"); }

bool is_text(Mapping file) { return file.size && !begins_with(file, "!<") && !memchr(file.at, 0, file.size); }

unsigned elf_type(Mapping file) {
    Elf64_Ehdr header;
    bool is_elf = begins_with(file, ELFMAG) && read_entry(file, 0, 0, &header, sizeof header) &&
                  header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_ident[EI_DATA] == ELFDATA2LSB;
    return is_elf ? header.e_type : ET_NONE;
}

/* Where a number is too large for the file's header, the first section's header holds it. */
static size_t index_of_names(Elf64_Ehdr header, SectionList sections) {
    return header.e_shstrndx == SHN_XINDEX ? sections.at[0].header.sh_link : header.e_shstrndx;
}

SectionList sections_of(Mapping file) {
    SectionList sections = {0};
    Elf64_Ehdr header;
    Elf64_Shdr each;
    if (!elf_type(file) || !read_entry(file, 0, 0, &header, sizeof header) || !header.e_shoff ||
        !read_entry(file, header.e_shoff, 0, &each, sizeof each))
        return sections;
    uint64_t count = header.e_shnum ?: each.sh_size;
    while (sections.count < count && read_entry(file, header.e_shoff, sections.count, &each, sizeof each))
        PUSH(sections,
             (Section){"", each, part_of(file, each.sh_offset, each.sh_type == SHT_NOBITS ? 0 : each.sh_size)});
    if (!count || sections.count < count || index_of_names(header, sections) >= count) return (SectionList){0};
    Mapping names = sections.at[index_of_names(header, sections)].bytes;
    EACH(section, sections) section->name = string_at(names, section->header.sh_name);
    return sections;
}

static void pad(Buffer *to, size_t unit) { buffer_append(to, (char[8]){0}, round_up(to->count, unit) - to->count); }

/* The new section, a longer copy of the sections' names and their new table take the place of the old table. */
static Buffer with_section(Mapping file, SectionList sections, Buffer bytes) {
    Elf64_Ehdr header;
    memcpy(&header, file.at, sizeof header);
    Buffer out = {0};
    bool ends_with_table = header.e_shoff + sections.count * sizeof(Elf64_Shdr) == file.size;
    buffer_append(&out, file.at, ends_with_table ? header.e_shoff : file.size);
    Elf64_Shdr added = {.sh_name = (Elf64_Word)sections.at[index_of_names(header, sections)].bytes.size,
                        .sh_type = SHT_PROGBITS,
                        .sh_flags = SHF_EXCLUDE,
                        .sh_offset = out.count,
                        .sh_size = bytes.count,
                        .sh_addralign = 1};
    buffer_append(&out, bytes.at, bytes.count);
    Section *names = &sections.at[index_of_names(header, sections)];
    names->header.sh_offset = out.count;
    names->header.sh_size += sizeof SECTION;
    buffer_append(&out, names->bytes.at, names->bytes.size);
    buffer_append(&out, SECTION, sizeof SECTION);
    pad(&out, 8);

    PUSH(sections, (Section){.header = added});
    header.e_shoff = out.count;
    header.e_shnum = sections.count < SHN_LORESERVE ? (Elf64_Half)sections.count : 0;
    sections.at[0].header.sh_size = header.e_shnum ? 0 : sections.count;
    EACH(section, sections) buffer_append(&out, &section->header, sizeof section->header);
    memcpy(out.at, &header, sizeof header);
    return out;
}

/* LLVM's reader skips a block of a kind that it does not know. Its header is an ENTER_SUBBLOCK of 2 bits, its kind in
 * 8, the width of its abbreviations in 4, and then its length in words. */
static Buffer with_block(Mapping file, Buffer bytes) {
    enum { ENTER_SUBBLOCK = 1, KIND = 110, WIDTH = 2 };
    uint32_t header[] = {ENTER_SUBBLOCK | KIND << 2 | WIDTH << 10, (uint32_t)(round_up(bytes.count, 4) / 4)};
    Buffer out = {0};
    buffer_append(&out, file.at, file.size);
    buffer_append(&out, header, sizeof header);
    buffer_append(&out, bytes.at, bytes.count);
    pad(&out, 4);
    return out;
}

void attach_to_object(const char *path, Buffer bytes) {
    Mapping file = map_file(path);
    SectionList sections = sections_of(file);
    if (sections.count) save_file(path, with_section(file, sections, bytes));
    if (is_bitcode(file)) save_file(path, with_block(file, bytes));
    unmap_file(file);
}

void attach_to_assembly(const char *path, Buffer bytes) {
    Buffer text = load_file(path);
    buffer_printf(&text, "\t.section " SECTION ",\"e\"");
    for (size_t i = 0; i < bytes.count; i++)
        buffer_printf(&text, "%s%u", i % 32 ? "," : "\n\t.byte ", (unsigned char)bytes.at[i]);
    buffer_printf(&text, "\n");
    save_file(path, text);
}

Mapping attachments_of(Mapping object) {
    SectionList sections = elf_type(object) == ET_REL ? sections_of(object) : (SectionList){0};
    EACH(section, sections)
        if (equal(section->name, SECTION)) return section->bytes;
    return is_bitcode(object) ? object : (Mapping){0};
}

/* ---- Archives, in the GNU format ---- */

/* A name ends with a slash. A long one is given as a slash and its offset in a table, where a line end follows it. */
static const char *member_name(const struct ar_hdr *header, Mapping long_names) {
    const char *name = format("%.*s", (int)sizeof header->ar_name, header->ar_name);
    if (*name != '/') return format("%.*s", (int)strcspn(name, "/"), name);
    size_t offset = strtoul(name + 1, NULL, 10);
    const char *end =
        offset < long_names.size ? memmem(long_names.at + offset, long_names.size - offset, "/\n", 2) : NULL;
    return end ? format("%.*s", (int)(end - long_names.at - (ptrdiff_t)offset), long_names.at + offset) : "";
}

static Member thin_member(const char *archive, const char *name) {
    const char *slash = *name == '/' ? NULL : strrchr(archive, '/');
    const char *path = slash ? format("%.*s/%s", (int)(slash - archive), archive, name) : name;
    return (Member){name, path, map_file(path), 0};
}

MemberList members_of(const char *path, Mapping archive) {
    MemberList members = {0};
    bool is_thin = begins_with(archive, "!<thin>\n");
    if (!is_thin && !begins_with(archive, ARMAG)) return members;
    Mapping long_names = {0};
    struct ar_hdr header;
    for (uint64_t at = SARMAG; read_entry(archive, at, 0, &header, sizeof header);) {
        uint64_t size = strtoull(format("%.*s", (int)sizeof header.ar_size, header.ar_size), NULL, 10);
        Mapping bytes = part_of(archive, at += sizeof header, size);
        bool is_table = header.ar_name[0] == '/' && (header.ar_name[1] < '0' || header.ar_name[1] > '9');
        if (is_table && header.ar_name[1] == '/') long_names = bytes;
        const char *name = is_table ? NULL : member_name(&header, long_names);
        if (name) PUSH(members, is_thin ? thin_member(path, name) : (Member){name, NULL, bytes, at - sizeof header});
        if (is_table || !is_thin) at += round_up(MIN(size, archive.size), 2);
    }
    return members;
}
