/* Generates accessors: functions that return the address of a global variable, so that the runtime can send its value
 * to the device. A static variable of another file is reached through an accessor which that file exports. */
#include "frontend/frontend.h"

#include <inttypes.h>
#include <string.h>

#define EXPORTED "__attribute__((weak, visibility(\"hidden\")))"

/* C cannot name a function's static variable from outside, but an assembler name can. clang emits statics in the order
 * of their first use, so when it comes to this pointer, it has emitted every variable that the name could mean. */
static void define_accessor(Buffer *code, const char *specifiers, const char *name, const char *variable) {
    bool is_function = *variable == '&'; /* then the pointer itself is what is sent */
    variable += is_function;
    buffer_printf(code,
                  is_function ? "extern void %s_symbol(void) __asm__(%s);\n" : "extern char %s_symbol[] __asm__(%s);\n",
                  name, string_literal(variable, strlen(variable)));
    buffer_printf(code, "__attribute__((nodebug)) static void *volatile %s_pointer = (void *)%s_symbol;\n", name, name);
    buffer_printf(code, "__attribute__((nodebug, no_profile_instrument_function)) %s ", specifiers);
    buffer_printf(code, "void *%s(void) { return (void *)%s%s_pointer; }\n", name, is_function ? "&" : "", name);
}

const char *accessor_name(Hash file_key, const char *symbol) {
    return format("__nam_static_%016" PRIx64, fold_hash(hash_bytes(file_key, symbol, strlen(symbol))));
}

const char *generate_exports(ExportList exports) {
    Buffer code = {0};
    EACH(each, exports) define_accessor(&code, EXPORTED, each->accessor, each->symbol);
    return exports.count ? isolate_code(code) : "";
}

const char *write_accessor(Buffer *code, const GlobalVariable *variable, const char *name) {
    if (variable->accessor)
        buffer_printf(code, EXPORTED " void *%s(void);\n", variable->accessor);
    else
        define_accessor(code, "static", name, variable->name);
    return variable->accessor ?: name;
}
