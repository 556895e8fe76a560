/* Attributes and metadata; see attributes.h. */
#include "ir/attributes.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static unsigned attribute_kind(const char *name) { return LLVMGetEnumAttributeKindForName(name, strlen(name)); }

LLVMAttributeRef get_attribute(Value holder, unsigned index, const char *name) {
    unsigned kind = attribute_kind(name), length = (unsigned)strlen(name);
    bool is_call = LLVMIsACallInst(holder);
    if (kind) return (is_call ? LLVMGetCallSiteEnumAttribute : LLVMGetEnumAttributeAtIndex)(holder, index, kind);
    return (is_call ? LLVMGetCallSiteStringAttribute : LLVMGetStringAttributeAtIndex)(holder, index, name, length);
}

void set_attribute(Value holder, unsigned index, const char *name, uint64_t number) {
    unsigned kind = attribute_kind(name);
    LLVMAttributeRef attribute = kind ? LLVMCreateEnumAttribute(context, kind, number)
                                      : LLVMCreateStringAttribute(context, name, (unsigned)strlen(name), "true", 4);
    (LLVMIsACallInst(holder) ? LLVMAddCallSiteAttribute : LLVMAddAttributeAtIndex)(holder, index, attribute);
}

void remove_attribute(Value holder, unsigned index, const char *name) {
    unsigned kind = attribute_kind(name), length = (unsigned)strlen(name);
    bool is_call = LLVMIsACallInst(holder);
    if (kind) return (is_call ? LLVMRemoveCallSiteEnumAttribute : LLVMRemoveEnumAttributeAtIndex)(holder, index, kind);
    (is_call ? LLVMRemoveCallSiteStringAttribute : LLVMRemoveStringAttributeAtIndex)(holder, index, name, length);
}

Type byval_type(Value holder, unsigned parameter) {
    LLVMAttributeRef byval = get_attribute(holder, parameter + 1, "byval");
    return byval ? LLVMGetTypeAttributeValue(byval) : NULL;
}

unsigned parameter_align(Value holder, unsigned parameter) {
    LLVMAttributeRef align = get_attribute(holder, parameter + 1, "align");
    return align ? (unsigned)LLVMGetEnumAttributeValue(align) : 1;
}

const char *attribute_text(Value function, const char *name) {
    LLVMAttributeRef attribute = get_attribute(function, LLVMAttributeFunctionIndex, name);
    unsigned length = 0;
    const char *text = attribute ? LLVMGetStringAttributeValue(attribute, &length) : NULL;
    return attribute ? format("%.*s", (int)length, text ?: "") : NULL;
}

void set_attribute_text(Value function, const char *name, const char *text) {
    LLVMAddTargetDependentFunctionAttr(function, name, text);
}

Value metadata_string(const char *text) {
    return LLVMMetadataAsValue(context, LLVMMDStringInContext2(context, text, strlen(text)));
}

Value metadata_node(ValueList fields) {
    LLVMMetadataRef *operands = NEW_ARRAY(LLVMMetadataRef, fields.count);
    for (size_t i = 0; i < fields.count; i++) operands[i] = LLVMValueAsMetadata(fields.at[i]);
    return LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, operands, fields.count));
}

unsigned metadata_kind(const char *name) { return LLVMGetMDKindIDInContext(context, name, (unsigned)strlen(name)); }
Value get_metadata(Value instruction, const char *kind) { return LLVMGetMetadata(instruction, metadata_kind(kind)); }

Value get_function_metadata(Value function, const char *kind) {
    size_t count;
    LLVMValueMetadataEntry *attached = LLVMGlobalCopyAllMetadata(function, &count);
    Value node = NULL;
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(attached, i) == metadata_kind(kind))
            node = LLVMMetadataAsValue(context, LLVMValueMetadataEntriesGetMetadata(attached, i));
    LLVMDisposeValueMetadataEntries(attached);
    return node;
}

void set_metadata(Value instruction, const char *kind, Value node) {
    LLVMSetMetadata(instruction, metadata_kind(kind), node);
}

void copy_aliasing(Value from, Value to) {
    set_metadata(to, "alias.scope", get_metadata(from, "alias.scope"));
    set_metadata(to, "noalias", get_metadata(from, "noalias"));
}

bool are_known_apart(Value access, Value other) {
    Value own = get_metadata(access, "alias.scope"), excluded = get_metadata(other, "noalias");
    if (!own || !excluded) return false;
    ValueList scopes = operands_of(own), exclusions = operands_of(excluded);
    size_t found = 0;
    EACH(scope, scopes)
        EACH(each, exclusions) found += *each == *scope;
    return found && found == scopes.count;
}

/* A loop's node names itself first, and then holds a node for each hint. */
static Value loop_node(Block latch) { return get_metadata(LLVMGetBasicBlockTerminator(latch), "llvm.loop"); }

bool has_loop_hint(Block latch, const char *prefix) {
    Value loop = loop_node(latch);
    for (unsigned i = 1; loop && i < operand_count(loop); i++) {
        Value hint = operand(loop, i);
        unsigned length;
        const char *name = hint && operand_count(hint) == 1 ? LLVMGetMDString(operand(hint, 0), &length) : NULL;
        if (name && starts_with(format("%.*s", (int)length, name), prefix)) return true;
    }
    return false;
}

void add_loop_hint(Block latch, const char *name) {
    LLVMMetadataRef self = LLVMTemporaryMDNode(context, NULL, 0);
    ValueList fields = loop_node(latch) ? operands_of(loop_node(latch)) : VALUES(NULL);
    fields.at[0] = LLVMMetadataAsValue(context, self);
    PUSH(fields, metadata_node(VALUES(metadata_string(name))));
    LLVMMetadataRef loop = LLVMValueAsMetadata(metadata_node(fields));
    LLVMMetadataReplaceAllUsesWith(self, loop);
    set_metadata(LLVMGetBasicBlockTerminator(latch), "llvm.loop", LLVMMetadataAsValue(context, loop));
}

void keep_rolled(Block latch) {
    if (has_loop_hint(latch, ROLLED_BY_PRAGMA)) return;
    set_metadata(LLVMGetBasicBlockTerminator(latch), "llvm.loop", NULL);
    add_loop_hint(latch, NO_UNROLLING);
}

void keep_rolled_for_size(Block latch) {
    keep_rolled(latch);
    add_loop_hint(latch, ROLLED_FOR_SIZE);
}

void weigh_branch(Value branch, unsigned taken, unsigned not_taken) {
    Value weights[] = {LLVMConstInt(i32, taken, false), LLVMConstInt(i32, not_taken, false)};
    set_metadata(branch, "prof", metadata_node(VALUES(metadata_string("branch_weights"), weights[0], weights[1])));
}

bool is_unlikely_edge(Block from, Block to) {
    enum { LEAST_RATIO = 100 };
    Value branch = from ? LLVMIsABranchInst(LLVMGetBasicBlockTerminator(from)) : NULL;
    Value weights = branch && LLVMIsConditional(branch) ? get_metadata(branch, "prof") : NULL;
    if (!weights) return false;
    unsigned first = operand_count(weights) - 2, taken = LLVMGetSuccessor(branch, 1) == to;
    return constant_operand(weights, first + taken) * LEAST_RATIO <= constant_operand(weights, first + !taken);
}
