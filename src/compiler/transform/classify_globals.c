/* Sorts the variables that a file's nams can reach. One that the host may write must be sent to the device at each
 * launch, and is listed in Kernel.globals. A static that neither side writes becomes a constant.
 *
 *     static int base = 3, limit;  void set(int n) { limit = n; }   =>   `base` is constant, and `limit` is sent
 *
 * A static counts as unwritten only if its address reaches nothing but loads, even in the functions that it is passed
 * to. A large constant is sent too, once, if the host has the same: else each compiled form of each nam holds a copy.
 */
#include "ir/llvm_passes.h"
#include "transform/callbacks.h"
#include "transform/globals.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Linking keeps a variable's section, but not its name or its linkage. So the section's name is set to this prefix,
 * the file's number, `s` for a static or else `e`, and the variable's name. */
#define ORIGIN "nam.origin."

enum { LARGE_TABLE_BYTES = 1 << 18 };

static bool is_large_table(Value global) {
    return !LLVMIsDeclaration(global) && !LLVMIsThreadLocal(global) && LLVMGetLinkage(global) != LLVMPrivateLinkage &&
           !starts_with(name_of(global), "nam.") && object_size(global) >= LARGE_TABLE_BYTES;
}

bool is_mutable_global(Value global) {
    const char *name = name_of(global);
    return (!LLVMIsGlobalConstant(global) || LLVMIsDeclaration(global)) && !LLVMIsThreadLocal(global) &&
           !starts_with(name, "llvm.") && !starts_with(name, "nam.") && !starts_with(name, "__nam_");
}

static bool is_static(Value global) { return LLVMGetLinkage(global) == LLVMInternalLinkage; }

static bool has_origin(Value global) { return starts_with(LLVMGetSection(global) ?: "", ORIGIN); }

void set_origin(Value global, size_t file, bool is_local, const char *name) {
    LLVMSetSection(global, format(ORIGIN "%zu%c%s", file, is_local ? 's' : 'e', name));
}

void note_file_of_globals(Module module, size_t file) {
    EACH_GLOBAL(global, module)
        if ((is_mutable_global(global) || is_large_table(global)) && !has_origin(global))
            set_origin(global, file, is_static(global), name_of(global));
}

GlobalVariable origin_of_global(Value global) {
    if (!has_origin(global)) return (GlobalVariable){0};
    char *rest;
    size_t file = strtoul(LLVMGetSection(global) + strlen(ORIGIN), &rest, 10);
    return (GlobalVariable){format("%s", name_of(global)), format("%s", rest + 1), file, .is_static = *rest == 's'};
}

static bool call_only_reads(Value call, Value pointer) {
    for (unsigned i = 0; i < operand_count(call); i++)
        if (operand(call, i) == pointer && !byval_type(call, i) && !only_reads_argument(call, i)) return false;
    return true;
}

static bool is_only_read(Value pointer, Map *seen) {
    if (!set_add(seen, pointer)) return true;
    EACH_USER(user, pointer) {
        LLVMOpcode opcode = opcode_of(user);
        bool derives = opcode == LLVMGetElementPtr || opcode == LLVMPHI || opcode == LLVMSelect;
        bool reads = opcode == LLVMICmp || (opcode == LLVMLoad && !LLVMGetVolatile(user)) ||
                     (opcode == LLVMCall && call_only_reads(user, pointer));
        if (!reads && !(derives && is_only_read(user, seen))) return false;
    }
    return true;
}

/* Infers which parameters are only read, for is_only_read. The module is fit for nothing else afterwards. */
static Module infer_readers(Module module) {
    EACH_FUNCTION(function, module) remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
    run_llvm(module, "inferattrs,function(sroa),cgscc(function-attrs)");
    return module;
}

static bool may_be_written(Value global) { return !is_static(global) || !is_only_read(global, &(Map){0}); }

/* clang tells statics of one name apart by numbers, which differ between the host and the device. */
static bool has_stable_name(const char *name) {
    const char *dot = strrchr(name, '.');
    return !dot || (dot != name && !isdigit((unsigned char)dot[1]));
}

StringList written_statics(const char *host_view) {
    StringList names = {0};
    Module host = infer_readers(load_module(host_view, false));
    EACH_GLOBAL(global, host)
        if (is_mutable_global(global) && is_static(global) && has_stable_name(name_of(global)) &&
            may_be_written(global))
            PUSH(names, format("%s", name_of(global)));
    LLVMDisposeModule(host);
    return names;
}

/* The first of them has no number, but need not be the same one on both sides. */
static bool has_numbered_namesake(Module host, const char *name) {
    EACH_GLOBAL(global, host)
        if (starts_with(name_of(global), name) && strrchr(name_of(global), '.') == name_of(global) + strlen(name) &&
            !has_stable_name(name_of(global)))
            return true;
    return false;
}

/* Whether the host may write a variable whose name is this one's but for the number. */
static bool writes_same_stem(Module host, const char *name) {
    const char *dot = strrchr(name, '.');
    size_t stem = dot && isdigit((unsigned char)dot[1]) ? (size_t)(dot - name) : strlen(name);
    EACH_GLOBAL(global, host)
        if (!strncmp(name_of(global), name, stem) && strchr(".", name_of(global)[stem]) && is_mutable_global(global) &&
            may_be_written(global))
            return true;
    return false;
}

static void refuse(GlobalVariable *variable, const char *problem, const char *help) {
    variable->problem = format("`%s` %s", variable->name, problem);
    variable->help = help;
    variable->is_sent = false;
}

/* The callee is overloadable, so its symbol is mangled. */
static bool is_given_to_wrap(Value pointer) {
    ValueList users = users_through_constants(pointer);
    EACH(user, users)
        if (LLVMIsACallInst(*user) && strstr(callee_name(*user), "nam_vec_wrap_")) return true;
    return false;
}

/* A variable that the host's module lacks exists only on the device, and has its initialiser's value. */
static void compare_with_host(GlobalVariable *variable, Value global, Module host) {
    if (!has_stable_name(variable->name) ||
        (strchr(variable->name, '.') && has_numbered_namesake(host, variable->name))) {
        if (writes_same_stem(host, variable->name))
            refuse(variable, "may be written by the host, but has no name of its own to be found by",
                   "make it const, or a variable whose name is the only one of its kind in its function");
        return;
    }
    Value on_host = LLVMGetNamedGlobal(host, variable->name);
    variable->is_sent = on_host && is_mutable_global(on_host) && may_be_written(on_host);
    if (variable->is_sent && object_size(on_host) != object_size(global))
        refuse(variable, "differs in size between host and device",
               "keep its type independent of __NAM_DEVICE__ and of SIMD macros such as __SSE__");
}

static void classify_declaration(GlobalVariable *variable, Value global) {
    Type type = LLVMGlobalGetValueType(global);
    variable->is_sent = variable->is_undefined = true;
    LLVMSetGlobalConstant(global, false);
    if (!LLVMTypeIsSized(type) || !size_of(type))
        refuse(variable, "has a size that this file does not show",
               "declare it with its whole type and its length, or compile its source with namcc");
}

typedef struct {
    const DeviceJob *job;
    Module module;
    Module device;      /* for is_only_read; it and the next are made when first needed */
    LIST(Module) hosts; /* by file */
} Views;

/* A source file as the host compiles it. NULL if that has reported an error. */
static Module host_of(Views *views, size_t file) {
    while (views->hosts.count <= file) PUSH(views->hosts, NULL);
    if (views->hosts.at[file]) return views->hosts.at[file];
    const char *path = views->job->extra.host_view(views->job->extra.context, file);
    return views->hosts.at[file] = path ? infer_readers(load_module(path, false)) : NULL;
}

static bool device_only_reads(Views *views, const GlobalVariable *variable) {
    if (!views->device) views->device = infer_readers(LLVMCloneModule(views->module));
    return is_only_read(LLVMGetNamedGlobal(views->device, variable->symbol), &(Map){0});
}

/* The nams' own object must be able to name the table without a new need for the linker. */
static bool host_has_table(Views *views, const GlobalVariable *variable, Value global) {
    if (!is_large_table(global) || !has_stable_name(variable->name)) return false;
    if (variable->file && (variable->is_static || !host_of(views, 0))) return false;
    Value on_host = LLVMGetNamedGlobal(views->hosts.at[variable->file], variable->name);
    return on_host && LLVMGetNamedGlobal(views->hosts.at[0], variable->name) && !LLVMIsDeclaration(on_host) &&
           has_same_data(LLVMGetInitializer(on_host), LLVMGetInitializer(global));
}

static void classify_definition(Views *views, GlobalVariable *variable, Value global) {
    if (!LLVMIsGlobalConstant(global)) {
        compare_with_host(variable, global, views->hosts.at[variable->file]);
        if (variable->is_sent || variable->problem || !device_only_reads(views, variable)) return;
        LLVMSetGlobalConstant(global, true);
    }
    variable->is_constant = variable->has_slots = true;
    variable->is_sent = host_has_table(views, variable, global);
}

static void note_wrapping(const Views *views, GlobalVariable *variable) {
    EACH(host, views->hosts) {
        bool is_in_scope = *host && (!variable->is_static || (size_t)(host - views->hosts.at) == variable->file);
        Value on_host = is_in_scope ? LLVMGetNamedGlobal(*host, variable->name) : NULL;
        variable->is_wrapped |= on_host && is_given_to_wrap(on_host);
    }
}

/* Abandons the file if the host's view of it does not compile. */
void classify_globals(Kernel *file) {
    Views views = {file->job, .module = file->module};
    EACH_GLOBAL(global, file->module) {
        if (!has_origin(global) || is_marker(global)) continue;
        GlobalVariable variable = origin_of_global(global);
        LLVMSetSection(global, "");
        if (LLVMIsDeclaration(global))
            classify_declaration(&variable, global);
        else if (host_of(&views, variable.file))
            classify_definition(&views, &variable, global);
        else
            file->is_abandoned = true;
        if (file->is_abandoned) return;
        if (variable.is_sent || !variable.is_constant) PUSH(file->globals, variable);
    }
    EACH(variable, file->globals) note_wrapping(&views, variable);
}
