/* What IR says about its functions and instructions: attributes, and metadata such as alias scopes and loop hints. */
#pragma once

#include "ir/ir.h"

/* These take a function or a call. The index is LLVM's: LLVMAttributeFunctionIndex, 0 for the result, or a
 * parameter's position plus 1. A name that LLVM does not know is that of a string attribute. */
LLVMAttributeRef get_attribute(Value holder, unsigned index, const char *name); /* NULL if there is none */
void set_attribute(Value holder, unsigned index, const char *name, uint64_t number);
void remove_attribute(Value holder, unsigned index, const char *name);
Type byval_type(Value holder, unsigned parameter);          /* NULL unless the parameter is byval */
unsigned parameter_align(Value holder, unsigned parameter); /* 1 if it claims none */

static inline bool has_attribute(Value holder, unsigned index, const char *name) {
    return get_attribute(holder, index, name);
}
static inline void add_attribute(Value function, const char *name) {
    set_attribute(function, LLVMAttributeFunctionIndex, name, 0);
}

/* A function's string attribute with a value. The text is NULL if it has no such attribute. */
const char *attribute_text(Value function, const char *name);
void set_attribute_text(Value function, const char *name, const char *text);

/* Metadata is handled as values, so operand() and operand_count() read a node. Setting NULL removes it. */
Value metadata_string(const char *text);
Value metadata_node(ValueList fields);
unsigned metadata_kind(const char *name);
Value get_metadata(Value instruction, const char *kind);
Value get_function_metadata(Value function, const char *kind);
void set_metadata(Value instruction, const char *kind, Value node);

/* An empty node as a flag on an instruction, and a node that holds one integer constant. */
static inline void set_flag(Value instruction, const char *kind) {
    set_metadata(instruction, kind, metadata_node(NO_VALUES));
}
static inline bool has_flag(Value instruction, const char *kind) { return get_metadata(instruction, kind); }
static inline void set_number(Value instruction, const char *kind, Value number) {
    set_metadata(instruction, kind, metadata_node(VALUES(number)));
}

/* Says how often, relatively, a two-way branch goes each way. */
void weigh_branch(Value branch, unsigned taken, unsigned not_taken);

/* The alias scopes from describe_aliasing: copies those of an access, and tells whether they rule out an overlap. */
void copy_aliasing(Value from, Value to);
bool are_known_apart(Value access, Value other);

/* Whether the weights of a two-way branch, as from __builtin_expect, say that control seldom takes this edge. */
bool is_unlikely_edge(Block from, Block to);

/* A loop's hints are on its latch, the block that branches back to its header. LLVM also marks the loops that it has
 * unrolled with NO_UNROLLING, so SPIR-V's DontUnroll goes only to a loop that has one of the reasons too. */
#define NO_UNROLLING "llvm.loop.unroll.disable"
#define ROLLED_FOR_A_REASON "nam.loop.rolled."
#define ROLLED_BY_PRAGMA ROLLED_FOR_A_REASON "pragma"
#define ROLLED_FOR_SIZE ROLLED_FOR_A_REASON "size"
#define UNROLL_IF_COUNTED "nam.loop.unroll" /* SPIR-V's Unroll, which needs the driver to know the trip count */

bool has_loop_hint(Block latch, const char *prefix);
void add_loop_hint(Block latch, const char *name);
static inline bool is_kept_rolled(Block latch) { return has_loop_hint(latch, NO_UNROLLING); }

/* These replace a loop's hints, unless a pragma keeps the loop rolled already. */
void keep_rolled(Block latch);
void keep_rolled_for_size(Block latch);
