/* Device variables: the globals that a source for OpenMP's devices may write, or whose values hold the address of one.
 * Each has a key by which all files know it; see nam_omp_variable. Other sources' globals stay as in any nam. */
#include "analysis/address.h"
#include "openmp/openmp.h"
#include "transform/callbacks.h"
#include "transform/globals.h"

#include <inttypes.h>
#include <string.h>

#define LINK_SUFFIX "_decl_tgt_ref_ptr"

static const char *key_of_file(const Kernel *file, size_t number) {
    return file->job->extra.offload_key(file->job->extra.context, number);
}

static bool is_writable(const Kernel *file, Value global) {
    return is_mutable_global(global) && !LLVMIsDeclaration(global) && key_of_file(file, origin_of_global(global).file);
}

static bool is_device_variable(const Kernel *file, Value global) {
    if (!LLVMIsGlobalConstant(global)) return is_writable(file, global);
    ValueList named = {0};
    find_globals(global, true, &(Map){0}, &named);
    EACH(each, named)
        if (is_writable(file, *each)) return true;
    return false;
}

ValueList device_variables(const Kernel *file) {
    ValueList found = {0};
    EACH_GLOBAL(global, file->module)
        if (is_device_variable(file, global)) PUSH(found, global);
    return found;
}

/* The pointer of a static `link` variable has a number in its name that comes from the source's inode. */
static bool is_static_link(const char *name, size_t *length) {
    if (!ends_with(name, LINK_SUFFIX)) return false;
    size_t end = strlen(name) - strlen(LINK_SUFFIX), start = end;
    while (start && strchr("0123456789abcdef", name[start - 1])) start--;
    *length = start ? start - 1 : 0;
    return end - start >= 4 && start > 1 && name[start - 1] == '_';
}

/* A constant cannot tell its copies apart, so its key need only differ from that of any other. */
static const char *key_of(const Kernel *file, Value global, const char *name) {
    GlobalVariable origin = origin_of_global(global);
    const char *own = key_of_file(file, origin.file) ?: "";
    LLVMLinkage linkage = LLVMGetLinkage(global);
    size_t length;
    if (LLVMIsGlobalConstant(global) && !LLVMIsDeclaration(global)) {
        char *text = LLVMPrintValueToString(LLVMGetInitializer(global));
        Hash hash = hash_text(hash_text(HASH_START, own), text);
        LLVMDisposeMessage(text);
        return format("constant %016" PRIx64, fold_hash(hash));
    }
    if (is_static_link(name, &length)) return format("%.*s" LINK_SUFFIX " %s", (int)length, name, own);
    bool is_static = origin.name ? origin.is_static : linkage == LLVMInternalLinkage;
    return is_static ? format("%s %s", name, own) : name;
}

static const DeviceVariable *describe(const Kernel *file, Value global, Location at, Map *known);

static bool add_relocation(const Kernel *file, DeviceVariable *to, AddressUse use, Location at, Map *known) {
    Value address = opcode_of(use.expression) == LLVMPtrToInt ? operand(use.expression, 0) : use.expression;
    AddressSum sum = is_pointer(type_of(address)) ? sum_of_address(address) : (AddressSum){address, 0, {0}};
    if (LLVMIsAFunction(sum.base)) {
        memcpy(to->initial.at + use.offset, &(uint32_t){likely_number_of(sum.base)}, sizeof(uint32_t));
        return true;
    }
    if (!LLVMIsAGlobalVariable(sum.base)) {
        report_error(at, E_OPENMP, "the initial value of `%s` holds an address that a device cannot have", to->name);
        report_help("set it within the region that uses it");
        return false;
    }
    const DeviceVariable *target = describe(file, sum.base, at, known);
    if (target) PUSH(to->relocations, {use.offset, target, sum.offset});
    return target;
}

static const DeviceVariable *describe(const Kernel *file, Value global, Location at, Map *known) {
    DeviceVariable *variable = map_get(known, global).pointer;
    if (variable) return variable;
    map_at(known, global)->pointer = variable = NEW(DeviceVariable);
    variable->name = origin_of_global(global).name ?: format("%s", name_of(global));
    variable->key = key_of(file, global, variable->name);
    variable->is_undefined = LLVMIsDeclaration(global);
    if (variable->is_undefined) return variable;
    variable->size = object_size(global);
    if (LLVMIsNull(LLVMGetInitializer(global))) return variable;
    AddressUseList addresses = {0};
    variable->initial = (Buffer){pool_alloc(variable->size + 1), variable->size, 0};
    write_constant(LLVMGetInitializer(global), (unsigned char *)variable->initial.at, 0, &addresses);
    EACH(use, addresses)
        if (!add_relocation(file, variable, *use, at, known)) return NULL;
    return variable;
}

const DeviceVariable *describe_variable(const Kernel *file, Value global, Location at) {
    return describe(file, global, at, &(Map){0});
}
