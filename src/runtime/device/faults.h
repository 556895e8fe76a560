/* Turns what a device says of a nam into words. A fault carries only a tag and a site's number, so each device keeps a
 * symbol table from tags to descriptors. The table needs the device's lock. */
#ifndef NAM_RUNTIME_DEVICE_FAULTS_H
#define NAM_RUNTIME_DEVICE_FAULTS_H

#include "runtime/backend/backend.h"

typedef struct Symbol {
    struct Symbol *next;
    const nam_descriptor *descriptor;
    uint32_t tag;      /* goes into nam_header.tag */
    uint64_t last_use; /* the serial of the last list that runs the nam */
} Symbol;

typedef struct {
    Symbol *newest;
    uint32_t last_tag;
} SymbolTable;

/* The caller owns the symbol, and may remove it once its last use is complete. */
void symbols_add(SymbolTable *table, Symbol *symbol, const nam_descriptor *descriptor);
void symbols_remove(SymbolTable *table, const Symbol *symbol);
const Symbol *symbols_find(const SymbolTable *table, uint32_t tag); /* or NULL */

void fault_describe(const SymbolTable *table, const nam_device_info *info, uint64_t stack_bytes, const nam_fault *fault,
                    Error *error);

enum { NAMES_BYTES = 400 };

/* "`blur`, `sharpen`" or "no nam". The text lasts until the end of the enclosing block. */
#define NAMS_IN_FLIGHT(device) symbols_used_after(&(device)->symbols, (device)->queue.completed, (char[NAMES_BYTES]){0})
const char *symbols_used_after(const SymbolTable *table, uint64_t serial, char names[NAMES_BYTES]);

#endif
