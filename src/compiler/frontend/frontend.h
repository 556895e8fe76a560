/* The front end. It reads nams' signatures from a file's AST, and generates C that the driver appends to the file:
 * entry wrappers for the device's compilation, and stubs for the host's. Generating C leaves the passing of structs to
 * clang, and appending it lets it name static nams and local types. */
#pragma once

#include "compile.h"
#include "frontend/ast.h"
#include "openmp/regions.h"

/* signature.c. Returns false if it reported an error. */
bool read_signatures(const Ast *host, SignatureList *nams);

/* reflection.c. For a nam whose signature is valid. */
Buffer reflect_parameters(CXCursor function, const Signature *nam);

/* layout.c. Checks that each nam's parameters, and all that they point at, have the same layout on host and device.
 * Returns false if it reported an error. */
bool check_layouts(const Ast *host, const Ast *device);

/* globals.c. Needs the AST of the variable's file, with the functions' bodies. */
void find_slots_of_global(const Ast *device, GlobalVariable *variable);

/* entry_wrappers.c */
const char *generate_entry_wrappers(SignatureList nams);

/* A symbol that other objects reach through an accessor. */
typedef struct {
    const char *accessor, *symbol;
} Export;

typedef LIST(Export) ExportList;

/* host_stubs.c. The first is for the nams' own object, and the second is a whole source for the link to add. `id` tells
 * their source from others. A provisional nam runs only in a program that has the accessors of `guessed`. */
const char *generate_host_stubs(SignatureList nams, const DeviceCode *device, Hash id, ExportList guessed);
const char *generate_finishers(SignatureList nams, const DeviceCode *device, Hash id);

/* Writes a nam's descriptor and executors, and returns the initialisers of nam_entry_ from .descriptor on. */
const char *write_nam_code(Buffer *code, const CompiledNam *nam, const CpuCode *cpu, size_t index);

#define HIDDEN "__attribute__((visibility(\"hidden\")))"

/* Before the first priority that programs may use, so that their constructors and destructors can launch nams. */
enum { REGISTRATION_PRIORITY = 100 };

/* region_tables.c. The same two for a file's OpenMP target regions, which are pending together, under this name. */
const char *generate_region_tables(const OffloadCode *offload, Hash id);
const char *generate_region_finisher(const OffloadCode *offload, Hash id);
#define PENDING_REGIONS "__omp_target_regions"

/* Another compiler that links an unfinished nam finds this function undefined, so its name says what to do. */
#define FINISHER_MARK "_must_be_linked_by_namcc_"
const char *finisher_name(const char *nam, Hash id);

/* accessors.c. The last declares or defines the accessor of a variable that a nam reads, and returns its name. */
const char *accessor_name(Hash file_key, const char *symbol);
const char *generate_exports(ExportList exports);
const char *write_accessor(Buffer *code, const GlobalVariable *variable, const char *name);

/* generated_code.c. A C string literal with these bytes. */
const char *string_literal(const char *bytes, size_t count);

/* Makes generated code compile whatever came before it: turns off every warning, and undefines every identifier. */
const char *isolate_code(Buffer code);

/* Gives an inline nam an external definition, without which it could not be called or have its address taken. */
void force_definition(Buffer *code, const Signature *nam);
