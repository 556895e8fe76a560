/* The handler jumps out of the nam, as a failed assert does. It leaves its signal unblocked, so that the jump need not
 * restore a mask. */
#include "crashes.h"

#include "runtime/support/base.h"

#include <setjmp.h>
#include <signal.h>

enum { EMPTY, BEING_WRITTEN, READY };

static const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE};
static struct sigaction earlier[COUNT_OF(numbers)];
static _Thread_local jmp_buf *volatile escape;

static void pass_on(int number, siginfo_t *info, void *context) {
    size_t index = 0;
    while (index + 1 < COUNT_OF(numbers) && numbers[index] != number) index++;
    const struct sigaction *action = &earlier[index];
    if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN) {
        sigaction(number, action, NULL);
        if (info->si_code <= 0) raise(number); /* otherwise the instruction runs again, and fails again */
    } else if (action->sa_flags & SA_SIGINFO) {
        action->sa_sigaction(number, info, context);
    } else {
        action->sa_handler(number);
    }
}

/* A code above zero says that an instruction raised the signal, and not `kill`. */
static void on_signal(int number, siginfo_t *info, void *context) {
    if (escape && info->si_code > 0) _longjmp(*escape, number);
    pass_on(number, info, context);
}

static void install(void) {
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) sigaction(numbers[i], &action, &earlier[i]);
}

void crashes_install(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
}

int crashes_guard(void (*work)(void *argument), void *argument) {
    jmp_buf here;
    int number = _setjmp(here);
    if (!number) {
        escape = &here;
        work(argument);
    }
    escape = NULL;
    return number;
}

void crash_record(CrashRecord *record, int number, uint32_t tag) {
    if (!atomic_compare_exchange_strong(&record->state, &(int){EMPTY}, BEING_WRITTEN)) return;
    record->fault = (nam_fault){.tag = tag, .site = number == SIGFPE ? NAM_SITE_DIVISION : NAM_SITE_CRASH};
    record->state = READY;
}

bool crash_take(CrashRecord *record, nam_fault *fault) {
    if (record->state != READY) return false;
    *fault = record->fault;
    record->state = EMPTY;
    return true;
}
