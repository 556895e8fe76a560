/* The files that linkers read: 64-bit ELF, LLVM's bitcode and archives. Any other file has no parts here, and neither
 * has a damaged one. */
#pragma once

#include "driver/system.h"

#include <elf.h>

/* Copies the entry of a table in a file. False if it lies outside. */
bool read_entry(Mapping file, uint64_t table, uint64_t index, void *entry, size_t size);

typedef struct {
    const char *name;
    Elf64_Shdr header;
    Mapping bytes;
} Section;

typedef LIST(Section) SectionList;

/* ET_REL, ET_DYN and so on, or ET_NONE if it is no ELF file. */
unsigned elf_type(Mapping file);
bool is_bitcode(Mapping file);
bool is_text(Mapping file); /* as a source or a linker script is */
SectionList sections_of(Mapping file);

/* From a string table. Empty if it lies outside. */
const char *string_at(Mapping table, uint64_t offset);

typedef struct {
    const char *name;
    const char *path; /* if the archive is thin, and so only names its members */
    Mapping bytes;
    uint64_t offset; /* of its header, unless the archive is thin */
} Member;

typedef LIST(Member) MemberList;

MemberList members_of(const char *path, Mapping archive);

/* Adds bytes that no linker copies to a program, to an object or to assembly. `ld -r` joins those of its inputs. Does
 * nothing to any other file. */
void attach_to_object(const char *path, Buffer bytes);
void attach_to_assembly(const char *path, Buffer bytes);

/* The part of an object in which such bytes lie. */
Mapping attachments_of(Mapping object);
