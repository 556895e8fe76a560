/* Sorts pointers into classes by union-find, as in Steensgaard's analysis, and finds which classes escape. */
#include "gpu/lower/placement.h"

#include "analysis/address.h"
#include "analysis/calls.h"
#include "analysis/fragments.h"

typedef struct {
    Map classes; /* a function's own entry is the class of what it returns */
    ClassList all;
} Partition;

static PointerClass *class_of(Partition *s, Value pointer) {
    MapValue *entry = map_at(&s->classes, pointer);
    if (!entry->pointer) {
        entry->pointer = NEW(PointerClass);
        PUSH(s->all, entry->pointer);
    }
    PointerClass *class = entry->pointer;
    for (; class->merged_into; class = class->merged_into)
        if (class->merged_into->merged_into) class->merged_into = class->merged_into->merged_into;
    return class;
}

/* Null and undefined pointers belong to no class, and fit any. */
static bool is_classless(Value value) {
    return !is_pointer(type_of(value)) || LLVMIsUndef(value) || LLVMIsAConstantPointerNull(value);
}

static void unite(Partition *s, Value a, Value b) {
    if (is_classless(a) || is_classless(b)) return;
    PointerClass *kept = class_of(s, a), *merged = class_of(s, b);
    if (kept != merged) merged->merged_into = kept;
}

static void unite_flows(Partition *s, Value instruction) {
    LLVMOpcode opcode = opcode_of(instruction);
    Value callee = defined_callee(instruction);
    if (callee) {
        for (unsigned i = 0; i < LLVMCountParams(callee); i++)
            unite(s, LLVMGetParam(callee, i), operand(instruction, i));
        unite(s, callee, instruction);
    } else if (opcode == LLVMRet && operand_count(instruction)) {
        unite(s, function_of(instruction), operand(instruction, 0));
    } else if (opcode == LLVMGetElementPtr || opcode == LLVMPHI || opcode == LLVMSelect || opcode == LLVMFreeze) {
        for (unsigned i = 0; i < operand_count(instruction); i++) unite(s, operand(instruction, i), instruction);
    }
}

/* Whether the result of a ptrtoint is only compared, tested for alignment, or subtracted from another. Its low half
 * alone is no pointer, but after a shift or a division that may hold the high half. */
static bool stays_a_number(Value number, int depth, bool is_shifted) {
    enum { MAX_DEPTH = 5, ALIGNMENT_MASK = 255 };
    EACH_USER(user, number) {
        int64_t mask;
        LLVMOpcode opcode = opcode_of(user);
        if (opcode == LLVMICmp || (opcode == LLVMTrunc && !is_shifted)) continue;
        if (opcode == LLVMAnd && integer_constant(operand(user, 1), &mask) && (uint64_t)mask <= ALIGNMENT_MASK)
            continue;
        if (opcode == LLVMSub && opcode_of(operand(user, 1)) == LLVMPtrToInt && !LLVMIsAConstant(operand(user, 0)))
            continue;
        bool shifts = opcode == LLVMLShr || opcode == LLVMAShr || opcode == LLVMUDiv || opcode == LLVMSDiv;
        if ((!LLVMIsABinaryOperator(user) && opcode != LLVMTrunc) || depth == MAX_DEPTH) return false;
        if (!stays_a_number(user, depth + 1, is_shifted || shifts)) return false;
    }
    return true;
}

static void note_source(PointerClass *class, Value pointer, Map *seen) {
    LLVMOpcode opcode = opcode_of(pointer);
    Value global = exposed_global(pointer);
    if (opcode == LLVMAlloca) {
        PUSH(class->objects, pointer);
    } else if (global && !LLVMIsGlobalConstant(global)) {
        if (set_add(seen, global)) PUSH(class->objects, global);
    } else if (opcode == LLVMGetElementPtr) {
        AddressSum step = sum_of_step(pointer);
        class->strides |= (uint64_t)step.offset;
        EACH(term, step.terms) class->strides |= (uint64_t)term->scale * known_multiple(term->index);
        class->escapes |= LLVMIsAConstantPointerNull(step.base) != NULL;
    } else if (global ||
               !(opcode == LLVMPHI || opcode == LLVMSelect || opcode == LLVMFreeze || defined_callee(pointer))) {
        class->escapes = true;
    }
}

static void note_use(Partition *s, Value instruction) {
    PointerClass *accessed =
        is_access(instruction) || is_part_access(instruction) ? class_of(s, address_of(instruction)) : NULL;
    if (accessed) PUSH(accessed->accesses, instruction);
    bool escapes = LLVMIsAStoreInst(instruction) ||
                   (opcode_of(instruction) == LLVMPtrToInt && !stays_a_number(instruction, 0, false));
    if (escapes && !is_classless(operand(instruction, 0))) class_of(s, operand(instruction, 0))->escapes = true;
}

static void note_function(PointerClass *class, Value function, Map *seen) {
    class->function = set_add(seen, class) || class->function == function ? function : NULL;
}

ClassList find_pointer_classes(const Kernel *nam) {
    Partition s = {0};
    Map seen = {0};
    EACH_IN_MODULE(instruction, nam->module) unite_flows(&s, instruction);
    EACH_FUNCTION(function, nam->module) {
        for (unsigned i = 0; i < LLVMCountParams(function) && !LLVMIsDeclaration(function); i++)
            if (!is_classless(LLVMGetParam(function, i)))
                note_function(class_of(&s, LLVMGetParam(function, i)), function, &seen);
        EACH_IN_FUNCTION(instruction, function) {
            note_use(&s, instruction);
            if (is_classless(instruction)) continue;
            note_source(class_of(&s, instruction), instruction, &seen);
            note_function(class_of(&s, instruction), function, &seen);
        }
    }
    ClassList roots = {0};
    EACH(class, s.all)
        if (!(*class)->merged_into) PUSH(roots, *class);
    return roots;
}
