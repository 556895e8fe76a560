/* The front end. It reads nams' signatures from a file's AST, and generates C that the driver appends to the file:
 * entry wrappers for the device's compilation, and stubs for the host's. Generating C leaves the passing of structs to
 * clang, and appending it lets it name static nams and local types. */
#pragma once

#include "compile.h"
#include "frontend/ast.h"

/* signature.c. Returns false if it reported an error. */
bool read_signatures(const Ast *host, SignatureList *nams);

/* layout.c. Checks that each nam's parameters, and all that they point at, have the same layout on host and device.
 * Returns false if it reported an error. */
bool check_layouts(const Ast *host, const Ast *device);

/* globals.c. Needs the AST of the variable's file, with the functions' bodies. */
void find_slots_of_global(const Ast *device, GlobalVariable *variable);

/* entry_wrappers.c */
const char *generate_entry_wrappers(SignatureList nams);

/* host_stubs.c. A file is known by the hash of its text, and `file_hashes` is indexed by GlobalVariable.file. */
const char *generate_host_stubs(SignatureList nams, const DeviceCode *device, const Hash *file_hashes);

/* accessors.c. The first defines the accessors by which other files' nams find these static variables. The second
 * declares or defines the accessor of a variable that a nam of this file reads, and returns its name. */
const char *generate_exports(StringList statics, Hash file_hash);
const char *write_accessor(Buffer *code, const GlobalVariable *variable, const char *name, const Hash *file_hashes);

/* generated_code.c. A C string literal with these bytes. */
const char *string_literal(const char *bytes, size_t count);

/* Makes generated code compile whatever came before it: turns off every warning, and undefines every identifier. */
const char *isolate_code(Buffer code);

/* Gives an inline nam an external definition, without which it could not be called or have its address taken. */
void force_definition(Buffer *code, const Signature *nam);
