/* Deferred diagnostics. Each call of nam.error that the optimiser has not removed is reported, and the nam is rejected:
 *
 *     call void @nam.error(i32 0)    =>    a.c:7:12: error[E0001]: `getenv` is not defined for the device
 */
#include "diagnose/diagnose.h"

#include "ir/build.h"
#include "ir/source.h"
#include "transform/fault_sites.h"

#include <nam/error.h>

bool begin_report(Kernel *nam, Value instruction, ErrorCode code, const char *message) {
    enum { MOST_ERRORS = 20 };
    static StringList reported;
    nam->has_errors = true;
    Location at = location_of(instruction);
    if (!at.file || starts_with(at.file, "<")) at = nam->signature->at;
    const char *key = format("%s:%u: %d %s", at.file, at.line, (int)code, message);
    EACH(earlier, reported)
        if (equal(*earlier, key)) return false;
    if (reported.count == MOST_ERRORS) return false;
    PUSH(reported, key);
    report_error(at, code, "%s", message);
    report_call_chain(instruction, entry_of(nam));
    report_note(nam->signature->at, nam->signature->is_region ? "in the target region `%s`" : "in the nam `%s`",
                nam->signature->name);
    return true;
}

static const char *describe_fault(Value instruction, DeferredError error) {
    return format("a call through a pointer led to code that cannot run on a device: in `%s`, %s",
                  function_name_of(instruction), error.message);
}

void defer_error(Kernel *nam, Value instruction, DeferredError error) {
    insert_before(instruction);
    if (has_flag(instruction, SPECULATIVE_FLAG)) {
        ir_call_to(INTRINSIC_FAIL,
                   VALUES(add_fault_site(nam, instruction, NAM_ERROR_ABORTED, describe_fault(instruction, error))));
        return;
    }
    ir_call_to(INTRINSIC_ERROR, VALUES(ir_i32((int64_t)nam->errors.count)));
    PUSH(nam->errors, error);
}

/* A helper that is not there yet may cause any other error, and so may a weak default that the program overrides. Only
 * a call of what a device lacks is sure to stay one. */
void report_errors(Kernel *nam) {
    ValueList calls = {0};
    EACH_IN_MODULE(call, nam->module)
        if (is_call_to(call, INTRINSIC_ERROR)) PUSH(calls, call);
    bool has_weak = attribute_text(entry_of(nam), WEAK_SYMBOLS_MARK), is_early = has_weak;
    EACH(call, calls) is_early |= (nam->errors.at[constant_operand(*call, 0)].code & NEEDS_DEFINITION) != 0;
    is_early &= nam->job->links_later;
    EACH(call, calls) {
        DeferredError error = nam->errors.at[constant_operand(*call, 0)];
        if (is_early && (has_weak || error.code != E_HOST_FUNCTION))
            nam->awaits_link = true;
        else if (begin_report(nam, *call, error.code & ~NEEDS_DEFINITION, error.message))
            report_help("%s", error.help);
    }
    nam->is_abandoned = nam->has_errors || nam->awaits_link;
}
