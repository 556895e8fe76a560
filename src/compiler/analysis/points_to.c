#include "analysis/points_to.h"

#include "analysis/calls.h"

/* A function's own entry holds what it returns. */
static region_set known(const points_to *analysis, const void *key) {
    const region_set *set = map_get(&analysis->values, key).pointer;
    return set ? *set : 0;
}

static void include(points_to *analysis, Value key, region_set regions) {
    if (!regions) return;
    map_value *entry = map_at(&analysis->values, key);
    if (!entry->pointer) entry->pointer = NEW(region_set);
    region_set *set = entry->pointer;
    analysis->changed |= (regions & ~*set) != 0;
    *set |= regions;
}

static int lowest_region(region_set regions) {
    return (uint64_t)regions ? __builtin_ctzll((uint64_t)regions) : 64 + __builtin_ctzll((uint64_t)(regions >> 64));
}

region_set contents_of(const points_to *analysis, region_set regions) {
    region_set contents = 0;
    for (; regions; regions &= regions - 1) contents |= analysis->contents[lowest_region(regions)];
    return contents;
}

static void store_into(points_to *analysis, region_set targets, region_set stored) {
    for (; targets && stored; targets &= targets - 1) {
        region_set *contents = &analysis->contents[lowest_region(targets)];
        analysis->changed |= (stored & ~*contents) != 0;
        *contents |= stored;
    }
}

static region_set union_of_operands(points_to *analysis, Value user) {
    region_set regions = 0;
    for (unsigned i = 0; i < operand_count(user); i++) regions |= regions_of(analysis, operand(user, i));
    return regions;
}

region_set regions_of(points_to *analysis, Value value) {
    if (!LLVMIsAConstant(value)) return known(analysis, value);
    if (LLVMIsAGlobalVariable(value)) return analysis->source(analysis, value);
    if (LLVMIsAFunction(value) || LLVMIsABlockAddress(value)) return 0;
    return union_of_operands(analysis, value);
}

static region_set read_memory(points_to *analysis, Value address, uint64_t size, Type type) {
    if (analysis->read) return analysis->read(analysis, address, size, type);
    return contents_of(analysis, regions_of(analysis, address));
}

static region_set visit_access(points_to *analysis, Value access) {
    Value address = address_of(access);
    if (!LLVMIsALoadInst(access)) {
        Value stored = operand(access, LLVMIsAStoreInst(access) ? 0 : operand_count(access) - 1);
        store_into(analysis, regions_of(analysis, address), regions_of(analysis, stored));
    }
    if (LLVMIsAStoreInst(access)) return 0;
    return read_memory(analysis, address, stored_size(accessed_type(access)), accessed_type(access));
}

static region_set visit_call(points_to *analysis, Value call) {
    Value callee = defined_callee(call);
    if (callee) {
        for (unsigned i = 0; i < MIN(LLVMCountParams(callee), LLVMGetNumArgOperands(call)); i++)
            include(analysis, LLVMGetParam(callee, i), regions_of(analysis, operand(call, i)));
        return known(analysis, callee);
    }
    if (is_memory_copy(call)) {
        int64_t size;
        if (!integer_constant(operand(call, 2), &size)) size = 0;
        region_set copied = read_memory(analysis, operand(call, 1), (uint64_t)size, NULL);
        store_into(analysis, regions_of(analysis, operand(call, 0)), copied);
        return 0;
    }
    return type_of(call) == void_type ? 0 : analysis->source(analysis, call) | union_of_operands(analysis, call);
}

static region_set visit(points_to *analysis, Value instruction) {
    if (is_access(instruction)) return visit_access(analysis, instruction);
    switch (opcode_of(instruction)) {
    case LLVMAlloca: return analysis->source(analysis, instruction);
    case LLVMCall: return visit_call(analysis, instruction);
    case LLVMRet: include(analysis, function_of(instruction), union_of_operands(analysis, instruction)); return 0;
    case LLVMGetElementPtr:
        if (LLVMIsAConstantPointerNull(operand(instruction, 0))) break;
        return regions_of(analysis, operand(instruction, 0));
    case LLVMBr:
    case LLVMSwitch:
    case LLVMICmp:
    case LLVMFCmp:
    case LLVMFAdd:
    case LLVMFSub:
    case LLVMFMul:
    case LLVMFDiv: return 0;
    default: break;
    }
    return union_of_operands(analysis, instruction);
}

void solve_points_to(points_to *analysis, Module module) {
    EACH_GLOBAL(global, module)
        if (LLVMGetInitializer(global))
            store_into(analysis, regions_of(analysis, global), regions_of(analysis, LLVMGetInitializer(global)));
    do {
        analysis->changed = false;
        EACH_IN_MODULE(instruction, module) include(analysis, instruction, visit(analysis, instruction));
    } while (analysis->changed);
}
