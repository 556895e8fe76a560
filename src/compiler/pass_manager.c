#include "pass_manager.h"

#include "ir/llvm_passes.h"
#include "kernel/metadata.h"
#include "support/bug.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* In the table, the upper half of a set holds the properties that are negated. */
#define NOT(property) ((unsigned __int128)(property) << 64)
#define HALVES(set) (uint64_t)(set), (uint64_t)((unsigned __int128)(set) >> 64)

enum {
#define PROPERTY(name, meaning) name = PROPERTY_BIT(name),
#define PASS(...)
#define OPTIONAL(...)
#include "kernel/passes.def"
};

static const char *const meanings[PROPERTY_COUNT] = {
#define PROPERTY(name, meaning) meaning,
#define PASS(...)
#define OPTIONAL(...)
#include "kernel/passes.def"
};

const PassInfo all_passes[] = {
#define PROPERTY(...)
#define PASS(function, needs, leaves) {#function, function, false, HALVES(needs), HALVES(leaves)},
#define OPTIONAL(function, needs) {#function, function, true, HALVES(needs), 0, 0},
#include "kernel/passes.def"
    {0}};

/* The pass that must remove each intrinsic, for each back end. */
#define emitter NULL
#define never NULL
static Pass *const removers[INTRINSIC_COUNT][BACK_END_COUNT] = {
#define INTRINSIC(id, symbol, type, divergence, effects, ...) [INTRINSIC_##id] = {__VA_ARGS__},
#define LIBCALL(...)
#include "ir/intrinsics.def"
};

const PassInfo *pass_named(const char *name) {
    for (const PassInfo *pass = all_passes; pass->name; pass++)
        if (equal(pass->name, name)) return pass;
    return NULL;
}

static const PassInfo *info_of(Pass *run) {
    const PassInfo *pass = all_passes;
    while (pass->name && pass->run != run) pass++;
    EXPECT(pass->name);
    return pass;
}

bool is_enabled(const DeviceJob *job, Pass *pass) {
    return !holds_for_any(equal, info_of(pass)->name, job->disabled_passes.at, job->disabled_passes.count);
}

static void check_needs(const Kernel *nam, const PassInfo *pass) {
    uint64_t missing = pass->needs & ~nam->properties, present = pass->forbids & nam->properties;
    if (missing) bug("%s may run only once %s", pass->name, meanings[__builtin_ctzll(missing)]);
    if (present) bug("%s may run only before %s", pass->name, meanings[__builtin_ctzll(present)]);
}

static bool is_dead(Value function) {
    return LLVMGetLinkage(function) == LLVMInternalLinkage && !LLVMGetFirstUse(function);
}

static void check_removals(const Kernel *nam, const PassInfo *pass) {
    for (Intrinsic which = NO_INTRINSIC; which < INTRINSIC_COUNT; which++) {
        if (removers[which][nam->target ? nam->target->back_end : BACK_END_GPU] != pass->run) continue;
        ValueList calls = calls_to(nam->module, which);
        EACH(call, calls)
            if (!is_dead(function_of(*call))) bug("%s has left a call of %s", pass->name, intrinsics[which].symbol);
    }
}

static void run_pass(Kernel *nam, const PassInfo *pass) {
    check_needs(nam, pass);
    clock_t start = clock();
    pass->run(nam);
    if (getenv("NAMCC_TIME"))
        fprintf(stderr, "%9.2f ms  %s\n", 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC, pass->name);
    if (nam->is_abandoned) return;
    nam->properties = (nam->properties | pass->leaves) & ~pass->takes_away;
    if (equal(getenv("NAMCC_PRINT_AFTER") ?: "", pass->name)) fputs(print_kernel(nam), stderr);
    if (getenv("NAMCC_VERIFY")) verify_module(nam->module, pass->name);
    check_removals(nam, pass);
}

void run_passes(Kernel *nam, Pass *const *list, size_t count) {
    for (size_t i = 0; i < count && !nam->is_abandoned; i++)
        if (is_enabled(nam->job, list[i])) run_pass(nam, info_of(list[i]));
}
