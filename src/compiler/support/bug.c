/* Reports internal compiler errors. */
#include "support/bug.h"

#include "support/pool.h"

#include <llvm-c/Core.h>
#include <llvm-c/ErrorHandling.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static Location bug_location;
static void (*crash_cleanup)(void);
static const char *(*reproduce)(void *context);
static void *reproduce_context;

void set_bug_location(Location at) { bug_location = at; }
void set_crash_cleanup(void (*on_crash)(void)) { crash_cleanup = on_crash; }

void exit_from_handler(void) {
    if (crash_cleanup) crash_cleanup();
    _exit(1);
}

static void report_bug(const char *problem) {
    report_error(bug_location, E_INTERNAL, "namcc cannot compile this nam, through a bug of its own: %s", problem);
    const char *reproducer = reproduce ? reproduce(reproduce_context) : NULL;
    report_help("please report it to Nam's maintainers, with the output of `namcc --version`, this command and %s",
                reproducer ? reproducer : "the source");
}

void bug(const char *pattern, ...) {
    char problem[1024];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(problem, sizeof problem, pattern, arguments);
    va_end(arguments);
    report_bug(problem);
    exit(1);
}

void bug_at(LLVMValueRef value, const char *problem) { bug("%s: %.300s", problem, LLVMPrintValueToString(value)); }

static void on_llvm_error(const char *reason) { bug("%s", reason); }

/* The report is not async-signal-safe. The process is lost either way, and the alarm ends a deadlock. */
static void on_signal(int number) {
    alarm(30);
    report_bug(strsignal(number));
    exit_from_handler();
}

void catch_crashes(const char *(*save_reproducer)(void *context), void *context) {
    static char stack[1 << 18];
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
    reproduce = save_reproducer;
    reproduce_context = context;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK | SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(fatal); i++) sigaction(fatal[i], &action, NULL);
    LLVMInstallFatalErrorHandler(on_llvm_error);
}
