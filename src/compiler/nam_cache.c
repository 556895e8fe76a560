/* The key is a hash of the nam's IR, its signature and its globals. It leaves out what an edit elsewhere in a file
 * changes: the numbers in the names of strings and types, and the numbers of source lines. So a descriptor from the
 * cache has its lines brought up to date. Code for debuggers holds them too, and under -g they stay in the key. */
#include "nam_cache.h"

#include "ir/source.h"
#include "kernel/metadata.h"
#include "support/cache.h"
#include "support/records.h"
#include "transform/globals.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { DESCRIPTOR = 'd', LINES = 'l', SENT = 'g', BITCODE = 'b', DEBUG_SYMBOL = 's', FIRST_ASSEMBLY = '0' };

struct NamKey {
    Hash hash;
    LIST(Location) lines; /* the nam's own, and then each that its code has, once */
    GlobalList globals;   /* those that it reaches */
};

static const void *line_key(const char *file, unsigned line) { return text_key(format("%u %s", line, file ?: "")); }

/* A thing counts by the order in which it first appears, from 1. */
static size_t hash_ordinal(NamKey *key, Map *seen, const void *thing) {
    MapValue *ordinal = map_at(seen, thing);
    if (!ordinal->number) ordinal->number = seen->count;
    key->hash = hash_bytes(key->hash, &ordinal->number, sizeof ordinal->number);
    return ordinal->number;
}

static void add_line(NamKey *key, Map *seen, Location at) {
    if (hash_ordinal(key, seen, line_key(at.file, at.line)) <= key->lines.count) return;
    PUSH(key->lines, at);
    key->hash = hash_text(key->hash, at.file ?: "");
}

static void add_printed_ir(NamKey *key, const char *text) {
    static const char *const numbered[] = {"%struct.", "%union.", "@.str", "@.compoundliteral"};
    Map names = {0};
    for (size_t length; *text; text += length) {
        bool is_numbered = (*text == '%' || *text == '@') && ANY_OF(starts_with, text, numbered);
        length = 1 + strcspn(text + 1, is_numbered ? " ,()[]{}<>\n" : *text == '"' ? "\"" : "\"%@");
        if (*text == '"' && text[length]) length++;
        if (is_numbered)
            hash_ordinal(key, &names, text_key(format("%.*s", (int)length, text)));
        else
            key->hash = hash_bytes(key->hash, text, length);
    }
}

/* The numbers of files depend on what else is linked. */
static void keep_reached_globals(NamKey *key, Kernel *nam) {
    GlobalList reached = {0};
    EACH_GLOBAL(global, nam->module) {
        GlobalVariable *variable = variable_of(nam, global);
        if (!variable) continue;
        if (variable->is_sent) find_slots_once(nam->job, variable, global);
        PUSH(key->globals, *variable);
        PUSH(reached, *variable);
        reached.at[reached.count - 1].file = 0;
    }
    nam->globals = reached;
}

const NamKey *key_of_nam(Kernel nam) {
    const DeviceJob *job = nam.job;
    NamKey *key = NEW(NamKey);
    key->hash = hash_bytes(job->cache_salt, (bool[]){job->private_globals, job->checked, job->debugs}, 3);
    EACH(pass, job->disabled_passes) key->hash = hash_text(key->hash, *pass);
    EACH(name, job->executors) key->hash = hash_text(key->hash, *name);

    Map seen = {0};
    add_line(key, &seen, nam.signature->at);
    EACH_IN_MODULE(instruction, nam.module) add_line(key, &seen, location_of(instruction));
    if (!job->debugs) LLVMStripModuleDebugInfo(nam.module);
    Signature signature = *nam.signature; /* its parameters are this kernel's own copy */
    signature.at = (Location){0};
    EACH(parameter, signature.parameters) parameter->at = (Location){0};
    nam.signature = &signature;

    keep_reached_globals(key, &nam);
    LLVMSetSourceFileName(nam.module, "", 0);
    LLVMSetModuleIdentifier(nam.module, "", 0);
    add_printed_ir(key, print_kernel(&nam));
    LLVMDisposeModule(nam.module);
    return key;
}

/* `old` has the numbers that the key's lines had when the descriptor was written. */
static void update_lines(const NamKey *key, const unsigned *old, nam_descriptor *descriptor) {
    Map moved = {0};
    for (size_t i = 0; i < key->lines.count; i++)
        map_at(&moved, line_key(key->lines.at[i].file, old[i]))->number = key->lines.at[i].line;
    descriptor->line = key->lines.at[0].line;
    nam_fault_site *sites = (nam_fault_site *)nam_descriptor_array(descriptor, descriptor->sites);
    for (nam_fault_site *site = sites; site < sites + descriptor->sites.count; site++) {
        const void *place = line_key(nam_descriptor_string(descriptor, site->file), site->line);
        site->line = (uint32_t)map_get(&moved, place).number ?: site->line;
    }
}

bool load_nam(const NamKey *key, CompiledNam *nam, CpuCode *executors) {
    RecordList records = read_records(load_cached(key->hash));
    if (!records.count) return false;
    nam->descriptor = record_of(records, DESCRIPTOR);
    update_lines(key, (const unsigned *)record_of(records, LINES).at, (nam_descriptor *)nam->descriptor.at);
    StringList sent = texts_of(records, SENT);
    EACH(symbol, sent)
        EACH(variable, key->globals)
            if (equal(variable->symbol, *symbol)) PUSH(nam->sent, *variable);
    for (int kind = 0; kind < NAM_EXECUTOR_KINDS; kind++)
        executors->assembly[kind] = record_of(records, (char)(FIRST_ASSEMBLY + kind));
    executors->bitcode = record_of(records, BITCODE);
    executors->symbols[NAM_EXECUTOR_DEBUG] = record_of(records, DEBUG_SYMBOL).at;
    return true;
}

void store_nam(const NamKey *key, const CompiledNam *nam, const CpuCode *executors) {
    Buffer out = {0}, lines = {0};
    add_record(&out, DESCRIPTOR, nam->descriptor.at, nam->descriptor.count);
    EACH(at, key->lines) buffer_append(&lines, &at->line, sizeof at->line);
    add_record(&out, LINES, lines.at, lines.count);
    EACH(variable, nam->sent) add_text_record(&out, SENT, variable->symbol);
    for (int kind = 0; kind < NAM_EXECUTOR_KINDS; kind++)
        add_record(&out, (char)(FIRST_ASSEMBLY + kind), executors->assembly[kind].at, executors->assembly[kind].count);
    add_record(&out, BITCODE, executors->bitcode.at, executors->bitcode.count);
    const char *debug_symbol = executors->symbols[NAM_EXECUTOR_DEBUG];
    if (debug_symbol) add_text_record(&out, DEBUG_SYMBOL, debug_symbol);
    store_cached(key->hash, out);
}
