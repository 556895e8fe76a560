/* Generates accessors: functions that return the address of a global variable, so that the runtime can send its value
 * to the device. A static variable of another file is reached through an accessor which that file exports. */
#include "frontend/frontend.h"

#include <inttypes.h>
#include <string.h>

#define EXPORTED "__attribute__((weak, visibility(\"hidden\")))"

/* C cannot name a function's static variable from outside, but an assembler name can. clang emits statics in the order
 * of their first use, so when it comes to this pointer, it has emitted every variable that the name could mean. */
static void define_accessor(Buffer *code, const char *specifiers, const char *name, const char *variable) {
    buffer_printf(code, "extern char %s_variable[] __asm__(%s);\n", name, string_literal(variable, strlen(variable)));
    buffer_printf(code, "__attribute__((nodebug)) static void *volatile %s_pointer = %s_variable;\n", name, name);
    buffer_printf(code, "__attribute__((nodebug, no_profile_instrument_function)) %s ", specifiers);
    buffer_printf(code, "void *%s(void) { return %s_pointer; }\n", name, name);
}

static const char *exported_name(Hash file_hash, const char *variable) {
    return format("__nam_static_%016" PRIx64, fold_hash(hash_bytes(file_hash, variable, strlen(variable))));
}

const char *generate_exports(StringList statics, Hash file_hash) {
    Buffer code = {0};
    EACH(variable, statics) define_accessor(&code, EXPORTED, exported_name(file_hash, *variable), *variable);
    return statics.count ? isolate_code(code) : "";
}

const char *write_accessor(Buffer *code, const GlobalVariable *variable, const char *name, const Hash *file_hashes) {
    if (variable->file && variable->is_static) {
        name = exported_name(file_hashes[variable->file], variable->name);
        buffer_printf(code, EXPORTED " void *%s(void);\n", name);
    } else {
        define_accessor(code, "static", name, variable->name);
    }
    return name;
}
