/* Gives one instance to each variable that is firstprivate on `target`, and that the region's teams or threads share.
 * clang makes a copy for each team and each thread of a combined construct, and any copy on a stack is one cell's own.
 * So where they meet in such a variable, it lies in memory that the launch fills in:
 *
 *     void region(i64 k) { fork { int own = k; atomic own++; } }   =>   void region(ptr k) { fork { atomic (*k)++; } }
 *
 * mark_argument_copies finds the copies while the IR is still clang's, and share_arguments replaces them once the
 * region is one function. A variable that only serves each thread as a temporary keeps its copies. */
#include "analysis/address.h"
#include "analysis/calls.h"
#include "diagnose/diagnose.h"
#include "ir/llvm_passes.h"
#include "ir/source.h"
#include "openmp/openmp.h"

#include <string.h>

enum { COPY_VARIABLE, COPY_PARAMETER, COPY_KIND }; /* operands */

/* ---- The directive ---- */

static bool is_on_line(Location a, Location b) { return a.line == b.line && equal(a.file, b.file); }

/* A macro may put several on one line, and the regions are in their order. */
static const char *directive_of(const Kernel *file, Value region) {
    const ExtraSources *sources = &file->job->extra;
    Location at = describe_region(region).at;
    StringList found = sources->directives_at ? sources->directives_at(sources->context, at) : (StringList){0};
    size_t index = 0;
    for (Value other = region; (other = LLVMGetPreviousFunction(other));)
        index += is_entry_wrapper(other) && is_on_line(describe_region(other).at, at);
    return found.count ? found.at[index % found.count] : "";
}

static bool has_name(const char *text, const char *end, const char *name) {
    StringList names = split_text(format("%.*s", (int)strcspn(text, end), text), " \t,:(");
    EACH(each, names)
        if (equal(*each, name)) return true;
    return false;
}

static bool combines(const char *directive, const char *construct) { return has_name(directive, "(", construct); }

static bool is_in_clause(const char *directive, const char *clause, const char *name) {
    for (const char *at = directive; (at = strstr(at, clause)); at++) {
        const char *list = at + strlen(clause) + strspn(at + strlen(clause), " \t");
        if (*list == '(' && has_name(list + 1, ")", name)) return true;
    }
    return false;
}

static bool is_private_throughout(const char *directive, const char *name) {
    return is_in_clause(directive, "firstprivate", name) || is_in_clause(directive, "default", "firstprivate") ||
           is_in_clause(directive, "default", "private");
}

/* ---- clang's copies ---- */

/* Under -g, the function that has a construct's code is called by a wrapper. */
static Value body_of(Value function) {
    EACH_IN_FUNCTION(call, function)
        if (defined_callee(call) && ends_with(callee_name(call), "_debug__")) return callee_of(call);
    return function;
}

static bool is_outlined_body(Value value) {
    return LLVMIsAFunction(value) && !LLVMIsDeclaration(value) && ends_with(name_of(value), ".omp_outlined");
}

/* The code of the first `teams` or `parallel` in a function, or NULL. */
static Value inner_body(Value function) {
    EACH_IN_FUNCTION(call, function)
        for (unsigned i = 0; LLVMIsACallInst(call) && i < operand_count(call); i++)
            if (is_outlined_body(operand(call, i))) return body_of(operand(call, i));
    return NULL;
}

static Value parameter_named(Value function, const char *name) {
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (equal(name_of(LLVMGetParam(function, i)), name)) return LLVMGetParam(function, i);
    return NULL;
}

/* How many of the functions within the region's belong to its own directive. `teams loop` may have become
 * `teams distribute parallel for`, whose second half gets its bounds from the first. */
static size_t combined_levels(const char *directive, ValueList bodies) {
    bool has_threads = combines(directive, "parallel") || (combines(directive, "loop") && bodies.count > 2 &&
                                                           parameter_named(bodies.at[2], ".previous.lb."));
    return (size_t)combines(directive, "teams") + has_threads;
}

static bool is_only_read(Value variable) {
    size_t others = 0;
    EACH_USER(user, variable) others += !LLVMIsALoadInst(user);
    return others == 1;
}

/* Of a variable that is passed by its address. clang names the copy after it. */
static bool is_copy_of(Value variable, Value address, const char *name) {
    if (!is_static_alloca(variable) || !starts_with(name_of(variable), name)) return false;
    const char *suffix = name_of(variable) + strlen(name);
    ValueList writes = suffix[strspn(suffix, "0123456789")] ? NO_VALUES : initial_writes(variable);
    if (!writes.count) return false;
    Value write = writes.at[0], from = is_memory_copy(write) ? operand(write, 1) : NULL;
    if (LLVMIsAStoreInst(write) && LLVMIsALoadInst(operand(write, 0))) from = address_of(operand(write, 0));
    Value original = from ? LLVMIsALoadInst(sum_of_address(from).base) : NULL;
    return original && address_of(original) == address;
}

/* Where a function stores an argument. Under -g, it may get a small complex number in another type. */
static Value home_of(Value function, const char *name) {
    const char *own = parameter_named(function, format("%s.coerce", name)) ? name : format("%s.addr", name);
    EACH_INSTRUCTION(variable, LLVMGetEntryBasicBlock(function))
        if (LLVMIsAAllocaInst(variable) && equal(name_of(variable), own)) return variable;
    return NULL;
}

/* The variable in which a function keeps an argument that it may change, or NULL. */
static Value find_copy(Value function, const char *name, bool *is_by_value) {
    Value home = home_of(function, name);
    if (!home || (*is_by_value = !is_only_read(home))) return home;
    EACH_IN_FUNCTION(variable, function)
        if (is_copy_of(variable, home, name)) return variable;
    return NULL;
}

static bool is_changed_in(Value function, const char *name) {
    for (; function; function = inner_body(function))
        if (home_of(function, name) && !is_only_read(home_of(function, name))) return true;
    return false;
}

/* Within a construct, the program may make such a copy too. clang's are those of a wide scalar, which it fills in at
 * the directive, and those that `defaultmap` asks for. */
static bool is_implicit(Value copy, Value region, const char *directive) {
    return is_on_line(location_of(initial_writes(copy).at[0]), describe_region(region).at) ||
           is_in_clause(directive, "defaultmap", "firstprivate");
}

static void mark_copy(Value copy, unsigned parameter, nam_omp_copy kind) {
    ValueList writes = initial_writes(copy);
    EACH(write, writes) set_flag(*write, INITIAL_FLAG);
    insert_after(writes.at[writes.count - 1]);
    ir_call_to(INTRINSIC_ARGUMENT_COPY, VALUES(copy, ir_i32(parameter), ir_i32(kind)));
}

static void mark_copies_in(const Kernel *file, Value region) {
    ValueList bodies = {0};
    for (Value body = body_of(region); body && bodies.count < 3; body = inner_body(body)) PUSH(bodies, body);
    for (unsigned i = FIRST_PARAMETER; bodies.count > 1 && i < LLVMCountParams(region); i++) {
        Value parameter = LLVMGetParam(region, i);
        const char *name = name_of(parameter);
        nam_omp_copy of_value = is_pointer(type_of(parameter)) ? NAM_OMP_COPY_OF_POINTER : NAM_OMP_COPY_OF_SCALAR;
        for (size_t level = 0; level < bodies.count; level++) {
            bool is_by_value;
            Value copy = find_copy(bodies.at[level], name, &is_by_value);
            if (!copy) continue;
            const char *directive = level ? directive_of(file, region) : "";
            if (level > combined_levels(directive, bodies) || is_private_throughout(directive, name)) break;
            if (is_by_value || !level || is_implicit(copy, region, directive))
                mark_copy(copy, i, is_by_value ? of_value : NAM_OMP_NO_COPY);
        }
    }
}

static bool is_before_openmp_5(Module module) {
    LLVMMetadataRef version = LLVMGetModuleFlag(module, "openmp", strlen("openmp"));
    return version && constant_operand(LLVMMetadataAsValue(LLVMGetModuleContext(module), version), 0) < 50;
}

/* For the directives that driver/pragmas/last_values.c cannot reach. */
static void refuse_lost_last_values(Kernel *file, Value region) {
    if (is_before_openmp_5(file->module)) return;
    for (unsigned i = FIRST_PARAMETER; i < LLVMCountParams(region); i++) {
        const char *name = name_of(LLVMGetParam(region, i));
        if (is_pointer(type_of(LLVMGetParam(region, i))) || !is_changed_in(body_of(region), name)) continue;
        const char *directive = directive_of(file, region);
        if (!is_in_clause(directive, "lastprivate", name) && !is_in_clause(directive, "linear", name)) continue;
        Value place = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(region));
        while (!location_of(place).line && LLVMGetNextInstruction(place)) place = LLVMGetNextInstruction(place);
        defer_error(file, place,
                    (DeferredError){E_OPENMP, format("the last value of `%s` cannot come back to the host", name),
                                    format("add `map(tofrom : %s)`", name)});
    }
}

void mark_argument_copies(Kernel *file) {
    EACH_FUNCTION(function, file->module) {
        if (!is_entry_wrapper(function)) continue;
        refuse_lost_last_values(file, function);
        mark_copies_in(file, function);
    }
}

/* ---- Sharing them ---- */

static bool follows_teams(const Survey *region, Value instruction) {
    ValueList teams = calls_in(region->function, INTRINSIC_TEAMS);
    return teams.count && leads_to(teams.at[0], instruction);
}

static bool may_hand_over(const void *of, Value instruction) {
    (void)of;
    return is_call_to(instruction, INTRINSIC_ARGUMENT_COPY) || orders_threads(instruction);
}

/* A copy that is made outside all constructs serves a single team as it is; see share_team_variables. */
static bool must_be_one(const Survey *region, Value marker) {
    Value copy = operand(marker, COPY_VARIABLE);
    if (!level_of(region, marker) && !calls_in(region->function, INTRINSIC_TEAMS).count) return false;
    ValueList writers = writers_of(copy);
    EACH(writer, writers)
        if (!has_flag(*writer, INITIAL_FLAG) && (level_of(region, *writer) || follows_teams(region, *writer)))
            return is_read_across(copy, may_hand_over, NULL);
    return false;
}

/* The scalar's other users get the value that it has when they start. */
static void pass_by_address(Kernel *region, unsigned index, nam_omp_copy kind) {
    Value function = region_of(region), old = LLVMGetParam(function, index);
    unsigned count = LLVMCountParams(function);
    Type *types = NEW_ARRAY(Type, count);
    StringList names = {0};
    for (unsigned i = 0; i < count; i++) {
        types[i] = i == index ? pointer_type : type_of(LLVMGetParam(function, i));
        PUSH(names, format("%s", name_of(LLVMGetParam(function, i))));
    }
    hoist_static_allocas(function);
    Value value = ir_load(type_of(old), LLVMGetUndef(pointer_type), 0);
    LLVMReplaceAllUsesWith(old, value);
    function = retype_function(function, LLVMFunctionType(void_type, types, count, false));
    for (unsigned i = 0; i < count; i++) rename_value(LLVMGetParam(function, i), names.at[i]);
    LLVMSetOperand(value, 0, LLVMGetParam(function, index));
    remove_attribute(function, index + 1, "noalias");
    add_parameter_copy(function, index, kind);
}

static void replace_copy(Value marker, Value function) {
    Value copy = operand(marker, COPY_VARIABLE),
          address = LLVMGetParam(function, constant_operand(marker, COPY_PARAMETER));
    VariableUses uses = uses_of_variable(copy);
    EACH(user, uses.users)
        if (has_flag(*user, INITIAL_FLAG)) replace(*user, NULL);
    replace(copy, address);
}

static bool is_captured(Value variable) {
    EACH_USER(user, variable)
        if (is_call_to(user, INTRINSIC_CAPTURE)) return true;
    return false;
}

void share_arguments(Kernel *region) {
    ValueList markers = calls_to(region->module, INTRINSIC_ARGUMENT_COPY);
    if (!markers.count) return;
    Survey survey = survey_region(region);
    Value *shared = NEW_ARRAY(Value, LLVMCountParams(survey.function)); /* a marker for each such parameter */
    bool may_simplify = false, may_meet = synchronizes_threads(region->module);
    EACH(marker, markers) {
        if (may_meet && must_be_one(&survey, *marker)) shared[constant_operand(*marker, COPY_PARAMETER)] = *marker;
        may_simplify |=
            shared[constant_operand(*marker, COPY_PARAMETER)] || !is_captured(operand(*marker, COPY_VARIABLE));
    }
    for (unsigned i = 0; i < LLVMCountParams(region_of(region)); i++)
        if (shared[i] && constant_operand(shared[i], COPY_KIND))
            pass_by_address(region, i, (nam_omp_copy)constant_operand(shared[i], COPY_KIND));
    EACH(marker, markers)
        if (shared[constant_operand(*marker, COPY_PARAMETER)]) replace_copy(*marker, region_of(region));
    erase_calls_to(region->module, INTRINSIC_ARGUMENT_COPY);
    if (may_simplify) run_llvm(region->module, "function(sroa,adce)");
}
