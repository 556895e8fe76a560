/* Loading IR, walking it, and asking about its types and values; see ir.h. */
#include "ir/ir.h"

#include "support/bug.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/IRReader.h>
#include <string.h>

LLVMContextRef context;
Type void_type, i1, i8, i16, i32, i64, f16, bf16, f32, f64, pointer_type;
static LLVMTargetDataRef layout;

/* LLVM's default handler prints warnings and exits on errors; the callers of what can fail report it themselves. */
static void ignore_diagnostic(LLVMDiagnosticInfoRef info, void *user) { (void)info, (void)user; }

static void create_context(void) {
    if (context) return;
    context = LLVMContextCreate();
    LLVMContextSetDiscardValueNames(context, true);
    LLVMContextSetDiagnosticHandler(context, ignore_diagnostic, NULL);
    void_type = LLVMVoidTypeInContext(context);
    i1 = integer_type(1);
    i8 = integer_type(8);
    i16 = integer_type(16);
    i32 = integer_type(32);
    i64 = integer_type(64);
    f16 = LLVMHalfTypeInContext(context);
    bf16 = LLVMBFloatTypeInContext(context);
    f32 = LLVMFloatTypeInContext(context);
    f64 = LLVMDoubleTypeInContext(context);
    pointer_type = LLVMPointerTypeInContext(context, 0);
}

void keep_value_names(void) {
    create_context();
    LLVMContextSetDiscardValueNames(context, false);
}

Module load_module(const char *path, bool lazy) {
    create_context();
    LLVMMemoryBufferRef bytes;
    char *message;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &bytes, &message)) bug("cannot read %s: %s", path, message);
    Module module;
    if (lazy && LLVMGetBitcodeModuleInContext2(context, bytes, &module)) bug("%s is not valid bitcode", path);
    if (!lazy && LLVMParseIRInContext(context, bytes, &module, &message)) bug("%s is not valid IR: %s", path, message);
    if (!layout) layout = LLVMCreateTargetData(LLVMGetDataLayoutStr(module));
    return module;
}

static Value first_from_block(Block block) {
    while (block && !LLVMGetFirstInstruction(block)) block = LLVMGetNextBasicBlock(block);
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

static Value first_from_function(Value function) {
    while (function && !first_in_function(function)) function = LLVMGetNextFunction(function);
    return function ? first_in_function(function) : NULL;
}

Value first_in_function(Value function) { return first_from_block(LLVMGetFirstBasicBlock(function)); }
Value first_in_module(Module module) { return first_from_function(LLVMGetFirstFunction(module)); }

Value next_in_function(Value instruction) {
    return LLVMGetNextInstruction(instruction) ?: first_from_block(LLVMGetNextBasicBlock(block_of(instruction)));
}

Value next_in_module(Value instruction) {
    return next_in_function(instruction) ?: first_from_function(LLVMGetNextFunction(function_of(instruction)));
}

Value next_symbol(Value symbol) {
    if (!LLVMIsAFunction(symbol)) return LLVMGetNextGlobal(symbol);
    return LLVMGetNextFunction(symbol) ?: LLVMGetFirstGlobal(LLVMGetGlobalParent(symbol));
}

unsigned bits_of(Type type) { return (unsigned)LLVMSizeOfTypeInBits(layout, type); }
uint64_t size_of(Type type) { return LLVMABISizeOfType(layout, type); }
uint64_t stored_size(Type type) { return LLVMStoreSizeOfType(layout, type); }
unsigned align_of(Type type) { return LLVMABIAlignmentOfType(layout, type); }

unsigned member_count(Type type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMStructTypeKind: return LLVMCountStructElementTypes(type);
    case LLVMArrayTypeKind: return (unsigned)LLVMGetArrayLength2(type);
    case LLVMVectorTypeKind: return LLVMGetVectorSize(type);
    default: return 0;
    }
}

Type member_type(Type type, unsigned index) {
    return is_struct(type) ? LLVMStructGetTypeAtIndex(type, index) : LLVMGetElementType(type);
}

uint64_t member_offset(Type type, unsigned index) {
    return is_struct(type) ? LLVMOffsetOfElement(layout, type, index) : index * size_of(LLVMGetElementType(type));
}

ValueList operands_of(Value user) {
    ValueList operands = {0};
    for (unsigned i = 0; i < operand_count(user); i++) PUSH(operands, operand(user, i));
    return operands;
}

const char *name_of(Value value) {
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

void rename_value(Value value, const char *name) { LLVMSetValueName2(value, name, strlen(name)); }

LLVMOpcode opcode_of(Value value) {
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMGetInstructionOpcode(value);
}

bool integer_constant(Value value, int64_t *number) {
    if (!LLVMIsAConstantInt(value) || bits_of(type_of(value)) > 64) return false;
    *number = LLVMConstIntGetSExtValue(value);
    return true;
}

uint64_t constant_operand(Value user, unsigned index) {
    if (!LLVMIsAConstantInt(operand(user, index))) bug_at(user, "an operand that must be constant is not");
    return LLVMConstIntGetZExtValue(operand(user, index));
}

size_t instruction_count(Value function) {
    size_t count = 0;
    EACH_IN_FUNCTION(instruction, function) count++;
    return count;
}

Value incoming_from(Value phi, Block from) {
    for (unsigned i = 0; i < operand_count(phi); i++)
        if (LLVMGetIncomingBlock(phi, i) == from) return operand(phi, i);
    return NULL;
}

size_t module_size(Module module) {
    size_t size = 0;
    EACH_FUNCTION(function, module) size += instruction_count(function);
    return size;
}

bool is_static_alloca(Value value) {
    return LLVMIsAAllocaInst(value) && LLVMIsAConstantInt(operand(value, 0)) &&
           block_of(value) == LLVMGetEntryBasicBlock(function_of(value));
}

uint64_t object_size(Value object) {
    if (!LLVMIsAAllocaInst(object)) return size_of(LLVMGlobalGetValueType(object));
    return size_of(LLVMGetAllocatedType(object)) * constant_operand(object, 0);
}

Value callee_of(Value value) { return LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL; }

const char *callee_name(Value value) {
    Value callee = callee_of(value);
    return callee ? name_of(callee) : "";
}

bool is_llvm_intrinsic(Value value, const char *family) {
    const char *name = callee_name(value);
    if (!starts_with(name, "llvm.") || !starts_with(name + 5, family)) return false;
    char after = name[5 + strlen(family)];
    return after == 0 || after == '.';
}

ValueList arguments_of(Value call) {
    ValueList arguments = operands_of(call);
    arguments.count = LLVMGetNumArgOperands(call);
    return arguments;
}

ValueList direct_calls(Value function) {
    ValueList calls = {0};
    Map seen = {0};
    EACH_USER(user, function)
        if (callee_of(user) == function && set_add(&seen, user)) PUSH(calls, user);
    return calls;
}

bool is_access(Value value) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    return opcode == LLVMLoad || opcode == LLVMStore || opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg;
}

bool is_atomic_access(Value value) {
    return is_access(value) &&
           (LLVMIsAAtomicCmpXchgInst(value) || LLVMGetOrdering(value) != LLVMAtomicOrderingNotAtomic);
}

Type accessed_type(Value access) {
    return type_of(LLVMIsALoadInst(access) ? access : operand(access, 1 - address_index(access)));
}

bool is_memory_copy(Value value) { return is_llvm_intrinsic(value, "memcpy") || is_llvm_intrinsic(value, "memmove"); }
bool is_memory_intrinsic(Value value) { return is_memory_copy(value) || is_llvm_intrinsic(value, "memset"); }

bool is_relaxed(Value access) {
    if (!LLVMIsAAtomicCmpXchgInst(access)) return LLVMGetOrdering(access) <= LLVMAtomicOrderingMonotonic;
    return LLVMGetCmpXchgSuccessOrdering(access) == LLVMAtomicOrderingMonotonic &&
           LLVMGetCmpXchgFailureOrdering(access) == LLVMAtomicOrderingMonotonic;
}
