/* Enforces the limits on size and on compile time. */
#include "support/limits.h"

#include "support/bug.h"
#include "support/text.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 100, MOST_CASES = 16383 };

static Location nam_at;
static const char *nam_name = "";
static const char *volatile timeout_message; /* formatted in advance, which a signal handler cannot do */

static void on_timeout(int signal_number) {
    (void)signal_number;
    (void)!write(STDERR_FILENO, timeout_message, strlen(timeout_message));
    exit_from_handler();
}

void restart_clock(void) {
    const char *chosen = getenv("NAMCC_SECONDS");
    long seconds = chosen && *chosen ? strtol(chosen, NULL, 10) : DEFAULT_SECONDS;
    timeout_message = format("%s:%u:%u: error[E%04d]: the nam `%s` takes more than %ld s to compile\n"
                             "help: divide its largest function, or allow more time with NAMCC_SECONDS\n",
                             nam_at.file ?: "", nam_at.line, nam_at.column, E_TOO_LARGE, nam_name, seconds);
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = on_timeout}, NULL);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = MAX(seconds, 0)}, NULL);
}

void begin_limits(Location at, const char *name) {
    nam_at = at;
    nam_name = name;
    restart_clock();
}

void check_limit(uint64_t count, uint64_t most, const char *what, const char *help) {
    if (count <= most) return;
    report_error(nam_at, E_TOO_LARGE, "the nam `%s` is too large: it has more than %" PRIu64 " %s", nam_name, most,
                 what);
    report_help("%s", help);
    exit(1);
}

void check_cases(uint64_t count) {
    check_limit(count, MOST_CASES, "cases in one switch", "use a table, or divide the switch");
}
