#include "ir/ir.h"

#include "support/bug.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/IRReader.h>
#include <string.h>

LLVMContextRef context;
Type void_type, i1, i8, i16, i32, i64, f16, f32, f64, pointer_type;
static LLVMTargetDataRef layout;

/* LLVM's default handler prints warnings and exits on errors; the callers of what can fail report it themselves. */
static void ignore_diagnostic(LLVMDiagnosticInfoRef info, void *user) { (void)info, (void)user; }

static void create_context(void) {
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
    f32 = LLVMFloatTypeInContext(context);
    f64 = LLVMDoubleTypeInContext(context);
    pointer_type = LLVMPointerTypeInContext(context, 0);
}

void keep_value_names(void) {
    if (!context) create_context();
    LLVMContextSetDiscardValueNames(context, false);
}

Module load_module(const char *path, bool lazy) {
    if (!context) create_context();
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
    Value next = LLVMGetNextInstruction(instruction);
    return next ? next : first_from_block(LLVMGetNextBasicBlock(block_of(instruction)));
}

Value next_in_module(Value instruction) {
    Value next = next_in_function(instruction);
    return next ? next : first_from_function(LLVMGetNextFunction(function_of(instruction)));
}

Value next_phi(Value phi) { return LLVMIsAPHINode(LLVMGetNextInstruction(phi)); }

unsigned bits_of(Type type) { return (unsigned)LLVMSizeOfTypeInBits(layout, type); }
uint64_t size_of(Type type) { return LLVMABISizeOfType(layout, type); }
uint64_t stored_size(Type type) { return LLVMStoreSizeOfType(layout, type); }
unsigned align_of(Type type) { return LLVMABIAlignmentOfType(layout, type); }

static bool is_struct(Type type) { return LLVMGetTypeKind(type) == LLVMStructTypeKind; }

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
    ValueList arguments = {0};
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) PUSH(arguments, operand(call, i));
    return arguments;
}

ValueList direct_calls(Value function) {
    ValueList calls = {0};
    Map seen = {0};
    EACH_USER(user, function)
        if (callee_of(user) == function && set_add(&seen, user)) PUSH(calls, user);
    return calls;
}

static unsigned attribute_kind(const char *name) { return LLVMGetEnumAttributeKindForName(name, strlen(name)); }

bool has_attribute(Value function, unsigned index, const char *name) {
    unsigned kind = attribute_kind(name);
    return kind ? LLVMGetEnumAttributeAtIndex(function, index, kind)
                : LLVMGetStringAttributeAtIndex(function, index, name, (unsigned)strlen(name));
}

void add_attribute(Value function, const char *name) {
    unsigned kind = attribute_kind(name);
    LLVMAttributeRef attribute = kind ? LLVMCreateEnumAttribute(context, kind, 0)
                                      : LLVMCreateStringAttribute(context, name, (unsigned)strlen(name), "true", 4);
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute);
}

void remove_attribute(Value function_or_call, unsigned index, const char *name) {
    unsigned kind = attribute_kind(name), length = (unsigned)strlen(name);
    bool is_call = LLVMIsACallInst(function_or_call);
    if (kind)
        (is_call ? LLVMRemoveCallSiteEnumAttribute : LLVMRemoveEnumAttributeAtIndex)(function_or_call, index, kind);
    else
        (is_call ? LLVMRemoveCallSiteStringAttribute : LLVMRemoveStringAttributeAtIndex)(function_or_call, index, name,
                                                                                         length);
}

LLVMAttributeRef call_attribute(Value call, unsigned argument, const char *name) {
    return LLVMGetCallSiteEnumAttribute(call, argument + 1, attribute_kind(name));
}

bool is_access(Value value) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    return opcode == LLVMLoad || opcode == LLVMStore || opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg;
}

bool is_atomic_access(Value value) {
    return is_access(value) &&
           (LLVMIsAAtomicCmpXchgInst(value) || LLVMGetOrdering(value) != LLVMAtomicOrderingNotAtomic);
}

bool is_plain_access(Value value) { return is_access(value) && !is_atomic_access(value); }

unsigned address_index(Value access) { return LLVMIsAStoreInst(access) ? 1 : 0; }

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

static const char no_unrolling[] = "llvm.loop.unroll.disable";
static const char over_budget[] = "nam.loop.over_budget";

static LLVMMetadataRef loop_hint(const char *text) {
    LLVMMetadataRef name = LLVMMDStringInContext2(context, text, strlen(text));
    return LLVMMDNodeInContext2(context, &name, 1);
}

static void mark_loop(Block latch, bool binds_drivers) {
    LLVMMetadataRef fields[] = {LLVMTemporaryMDNode(context, NULL, 0), loop_hint(no_unrolling), loop_hint(over_budget)};
    LLVMMetadataRef loop = LLVMMDNodeInContext2(context, fields, 2 + binds_drivers);
    LLVMMetadataReplaceAllUsesWith(fields[0], loop); /* LLVM knows a loop's node by its naming itself */
    LLVMSetMetadata(LLVMGetBasicBlockTerminator(latch), metadata_kind("llvm.loop"), LLVMMetadataAsValue(context, loop));
}

void keep_rolled(Block latch) { mark_loop(latch, false); }
void keep_rolled_in_drivers(Block latch) { mark_loop(latch, true); }

bool has_loop_hint(Block latch, const char *prefix) {
    Value loop = LLVMGetMetadata(LLVMGetBasicBlockTerminator(latch), metadata_kind("llvm.loop"));
    for (unsigned i = 1; loop && i < operand_count(loop); i++) {
        Value field = operand(loop, i);
        Value name = field && LLVMIsAMDNode(field) && operand_count(field) == 1 ? operand(field, 0) : NULL;
        unsigned length;
        const char *text = name ? LLVMGetMDString(name, &length) : NULL;
        if (text && length >= strlen(prefix) && !memcmp(text, prefix, strlen(prefix))) return true;
    }
    return false;
}

bool is_kept_rolled(Block latch) { return has_loop_hint(latch, no_unrolling); }
bool is_kept_rolled_in_drivers(Block latch) { return has_loop_hint(latch, over_budget); }

unsigned metadata_kind(const char *name) { return LLVMGetMDKindIDInContext(context, name, (unsigned)strlen(name)); }

void copy_aliasing(Value from, Value to) {
    static unsigned kinds[2];
    if (!kinds[0]) kinds[0] = metadata_kind("alias.scope"), kinds[1] = metadata_kind("noalias");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) LLVMSetMetadata(to, kinds[i], LLVMGetMetadata(from, kinds[i]));
}

static ValueList scopes_of(Value access, const char *kind) {
    Value node = LLVMGetMetadata(access, metadata_kind(kind));
    size_t count = node ? LLVMGetMDNodeNumOperands(node) : 0;
    ValueList scopes = {NEW_ARRAY(Value, count), count, 0};
    if (count) LLVMGetMDNodeOperands(node, scopes.at);
    return scopes;
}

bool are_known_apart(Value access, Value other) {
    ValueList own = scopes_of(access, "alias.scope"), excluded = scopes_of(other, "noalias");
    size_t found = 0;
    EACH(scope, own)
        EACH(each, excluded) found += *each == *scope;
    return own.count && found == own.count;
}

void set_number(Value instruction, const char *name, Value number) {
    LLVMMetadataRef field = LLVMValueAsMetadata(number);
    LLVMSetMetadata(instruction, metadata_kind(name),
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, &field, 1)));
}

void set_flag(Value instruction, const char *name) {
    LLVMSetMetadata(instruction, metadata_kind(name),
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, 0, 0)));
}

bool has_flag(Value instruction, const char *name) { return LLVMGetMetadata(instruction, metadata_kind(name)); }
