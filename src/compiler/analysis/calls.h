/* The call graph of a module's defined functions. All calls must be direct. */
#pragma once

#include "analysis/graph.h"

typedef struct {
    Graph graph; /* one edge for each call */
    ValueList functions;
    Map nodes;
    NodeGroups bottom_up; /* groups of functions that call each other, callees first */
} CallGraph;

CallGraph call_graph_of(Module module);

/* The function that a call enters, if it has a body. */
Value defined_callee(Value instruction);

/* What each call of its function passes for a parameter. */
ValueList arguments_for(Value parameter);

/* One of the calls that make a group of functions a cycle. */
Value call_within(const CallGraph *calls, NodeList cycle);

/* The set of functions that hold, or can call their way to, an instruction that passes the test. */
Map functions_reaching(Module module, bool (*test)(Value instruction));

/* Each function's instruction count if every call outside its own group were inlined. Saturates. */
uint64_t *expanded_sizes(const CallGraph *calls);
uint64_t *expanded_sizes_by(const CallGraph *calls, size_t (*own_size)(Value function));

/* Inlines those of the functions that are not recursive, and leaves no lifetime markers in the module. */
void inline_unless_recursive(Module module, Map functions);
