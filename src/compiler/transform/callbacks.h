/* What the passes over function pointers share. In the order in which they run:
 *
 *     link_sources           adds the functions whose addresses the host may give to a nam
 *     list_callees           keeps those whose addresses device code takes, for each nam of the file
 *     lower_indirect_calls   makes one nam's calls direct
 *
 * The first two leave a marker for each function: an external constant that holds its address. */
#pragma once

#include "kernel/kernel.h"

#define CALLEE_MARKER "nam.callee."
#define HOST_CALLEE_MARKER "nam.host_callee." /* its section is that of set_origin */

/* A function whose address the host's code takes. */
typedef struct {
    const char *name;
    size_t file; /* that takes it */
    bool is_static;
    Type type;
    Value c_type; /* a hash of it, or NULL */
    bool is_linked;
} HostFunction;

typedef struct {
    LIST(HostFunction) functions;
    Map c_types; /* a ValueList for the calls through pointers at each place in the source */
} HostFunctions;

/* The types of the calls through pointers that some code has: in C where that is known, and else in LLVM. */
typedef struct {
    Map c_types, types;
    Map types_with_c_type; /* LLVM's types of the former, for a function whose C type is not known */
} CallTypes;

/* `reached` is the result of reached_constants. */
bool may_exchange_functions(const Kernel *nam, ValueList reached);
HostFunctions find_host_functions(const DeviceJob *job);
CallTypes find_call_types(const HostFunctions *host, ValueList reached);
bool fits_a_call(const CallTypes *calls, const HostFunction *function);

bool is_indirect_call(Value instruction);

/* On x86-64, clang makes a call through `T (*f)()` variadic, with every argument a fixed one. This is the type of the
 * function that such a call expects, and for any other call its own type. */
Type prototype_implied_by(Value call);

/* Aliases, LLVM's own lists and the host's markers do not count. */
bool has_address_taken(Value function);

Value add_marker(Value function, const char *prefix);

/* What stands for a function's address on a device, unless another function has that number: a hash of its name. So a
 * pointer that another file's nam has stored either calls the right function, or faults. */
uint32_t likely_number_of(Value function);
static inline bool is_marker(Value global) {
    return starts_with(name_of(global), CALLEE_MARKER) || starts_with(name_of(global), HOST_CALLEE_MARKER);
}
