/* Source lines and call chains from debug information; see source.h. */
#include "ir/source.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>
#include <unistd.h>

/* clang splits a path in two at the longest prefix that it shares with the working directory. */
static const char *path_of(LLVMMetadataRef file) {
    unsigned name_length, directory_length;
    const char *name = LLVMDIFileGetFilename(file, &name_length);
    const char *directory = LLVMDIFileGetDirectory(file, &directory_length);
    const char *path = format("%.*s", (int)name_length, name);
    bool is_here = !directory_length || (directory_length == 1 && directory[0] == '.');
    if (path[0] == '/' || is_here || access(path, F_OK) == 0) return path;
    return format("%.*s/%s", (int)directory_length, directory, path);
}

static Location location_at(LLVMMetadataRef place) {
    LLVMMetadataRef file = place ? LLVMDIScopeGetFile(LLVMDILocationGetScope(place)) : NULL;
    if (!file || !LLVMDILocationGetLine(place)) return (Location){0};
    return (Location){path_of(file), LLVMDILocationGetLine(place), LLVMDILocationGetColumn(place)};
}

Location location_of(Value instruction) { return location_at(LLVMInstructionGetDebugLoc(instruction)); }

unsigned inline_depth(Value instruction) {
    unsigned depth = 0;
    for (LLVMMetadataRef place = LLVMInstructionGetDebugLoc(instruction);
         place && (place = LLVMDILocationGetInlinedAt(place));)
        depth++;
    return depth;
}

/* The C API has no getters for a scope's parent or name. */
static const char *function_name_at(LLVMMetadataRef place) {
    enum { PARENT_SCOPE = 1, NAME = 2 };
    Value scope = LLVMMetadataAsValue(context, LLVMDILocationGetScope(place));
    while (LLVMGetMetadataKind(LLVMValueAsMetadata(scope)) != LLVMDISubprogramMetadataKind)
        scope = operand(scope, PARENT_SCOPE);
    Value name = operand(scope, NAME);
    unsigned length = 0;
    const char *text = name ? LLVMGetMDString(name, &length) : "";
    return format("%.*s", (int)length, text);
}

const char *function_name_of(Value instruction) {
    LLVMMetadataRef place = LLVMInstructionGetDebugLoc(instruction);
    return place ? function_name_at(place) : name_of(function_of(instruction));
}

/* Maps each function to the call through which a breadth-first search from `entry` finds it. */
static Map first_calls(Value entry) {
    Map found_by = {0};
    ValueList queue = {0};
    PUSH(queue, entry);
    for (size_t i = 0; i < queue.count; i++) {
        EACH_IN_FUNCTION(instruction, queue.at[i]) {
            Value callee = callee_of(instruction);
            if (!callee || map_get(&found_by, callee).pointer) continue;
            map_at(&found_by, callee)->pointer = instruction;
            PUSH(queue, callee);
        }
    }
    return found_by;
}

/* Whether clang has made the function of an OpenMP construct's body. */
static bool is_outlined(const char *name) { return starts_with(name, "__omp_offloading_") || strstr(name, ".omp_"); }

void report_call_chain(Value instruction, Value entry) {
    Map found_by = first_calls(entry);
    LIST(LLVMMetadataRef) chain = {0};
    for (Value at = instruction; at; at = map_get(&found_by, function_of(at)).pointer)
        for (LLVMMetadataRef place = LLVMInstructionGetDebugLoc(at); place; place = LLVMDILocationGetInlinedAt(place))
            PUSH(chain, place);

    for (size_t i = 1; i < chain.count; i++) {
        const char *callee = function_name_at(chain.at[i - 1]), *caller = function_name_at(chain.at[i]);
        if (is_outlined(callee)) continue;
        if (is_outlined(caller))
            report_note(location_at(chain.at[i]), "`%s` is called from here", callee);
        else if (i + 1 < chain.count) /* the last link is the generated wrapper's call of the nam */
            report_note(location_at(chain.at[i]), "`%s` is called from `%s`", callee, caller);
    }
}
