#include "analysis/points_to.h"

#include "analysis/calls.h"

/* A function's own entry holds what it returns. */
static RegionSet known(const PointsTo *analysis, const void *key) {
    const RegionSet *set = map_get(&analysis->values, key).pointer;
    return set ? *set : 0;
}

static void include(PointsTo *analysis, Value key, RegionSet regions) {
    if (!regions) return;
    MapValue *entry = map_at(&analysis->values, key);
    if (!entry->pointer) entry->pointer = NEW(RegionSet);
    RegionSet *set = entry->pointer;
    analysis->changed |= (regions & ~*set) != 0;
    *set |= regions;
}

static int lowest_region(RegionSet regions) {
    return (uint64_t)regions ? __builtin_ctzll((uint64_t)regions) : 64 + __builtin_ctzll((uint64_t)(regions >> 64));
}

RegionSet contents_of(const PointsTo *analysis, RegionSet regions) {
    RegionSet contents = 0;
    for (; regions; regions &= regions - 1) contents |= analysis->contents[lowest_region(regions)];
    return contents;
}

static void store_into(PointsTo *analysis, RegionSet targets, RegionSet stored) {
    for (; targets && stored; targets &= targets - 1) {
        RegionSet *contents = &analysis->contents[lowest_region(targets)];
        analysis->changed |= (stored & ~*contents) != 0;
        *contents |= stored;
    }
}

static RegionSet union_of_operands(PointsTo *analysis, Value user) {
    RegionSet regions = 0;
    for (unsigned i = 0; i < operand_count(user); i++) regions |= regions_of(analysis, operand(user, i));
    return regions;
}

RegionSet regions_of(PointsTo *analysis, Value value) {
    if (!LLVMIsAConstant(value)) return known(analysis, value);
    if (LLVMIsAGlobalVariable(value)) return analysis->source(analysis, value);
    if (LLVMIsAFunction(value) || LLVMIsABlockAddress(value)) return 0;
    return union_of_operands(analysis, value);
}

static RegionSet read_memory(PointsTo *analysis, Value address, uint64_t size, Type type) {
    if (analysis->read) return analysis->read(analysis, address, size, type);
    return contents_of(analysis, regions_of(analysis, address));
}

static RegionSet visit_access(PointsTo *analysis, Value access) {
    Value address = address_of(access);
    if (!LLVMIsALoadInst(access)) {
        Value stored = operand(access, LLVMIsAStoreInst(access) ? 0 : operand_count(access) - 1);
        store_into(analysis, regions_of(analysis, address), regions_of(analysis, stored));
    }
    if (LLVMIsAStoreInst(access)) return 0;
    return read_memory(analysis, address, stored_size(accessed_type(access)), accessed_type(access));
}

static RegionSet visit_call(PointsTo *analysis, Value call) {
    Value callee = defined_callee(call);
    if (callee) {
        for (unsigned i = 0; i < MIN(LLVMCountParams(callee), LLVMGetNumArgOperands(call)); i++)
            include(analysis, LLVMGetParam(callee, i), regions_of(analysis, operand(call, i)));
        return known(analysis, callee);
    }
    if (is_memory_copy(call)) {
        int64_t size;
        if (!integer_constant(operand(call, 2), &size)) size = 0;
        RegionSet copied = read_memory(analysis, operand(call, 1), (uint64_t)size, NULL);
        store_into(analysis, regions_of(analysis, operand(call, 0)), copied);
        return 0;
    }
    return type_of(call) == void_type ? 0 : analysis->source(analysis, call) | union_of_operands(analysis, call);
}

static RegionSet visit(PointsTo *analysis, Value instruction) {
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

void solve_points_to(PointsTo *analysis, Module module) {
    EACH_GLOBAL(global, module)
        if (LLVMGetInitializer(global))
            store_into(analysis, regions_of(analysis, global), regions_of(analysis, LLVMGetInitializer(global)));
    do {
        analysis->changed = false;
        EACH_IN_MODULE(instruction, module) include(analysis, instruction, visit(analysis, instruction));
    } while (analysis->changed);
}
