/* A worker writes its result to a file in memory, so it never waits for namcc to read. It reports its own bugs. */
#include "support/workers.h"

#include "support/bug.h"
#include "support/limits.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    pid_t process;
    FILE *file;
    Buffer *result;
} Worker;

static LIST(Worker) workers;
static size_t finished;

static void finish_oldest(void) {
    const Worker *oldest = &workers.at[finished++];
    int status = 0;
    while (waitpid(oldest->process, &status, 0) < 0 && errno == EINTR) continue;
    if (WIFSIGNALED(status)) bug("the code generator was stopped: %s", strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status)) exit(1);
    char chunk[1 << 14];
    ssize_t count;
    for (off_t at = 0; (count = pread(fileno(oldest->file), chunk, sizeof chunk, at)) > 0; at += count)
        buffer_append(oldest->result, chunk, (size_t)count);
    if (count < 0) bug("cannot read the code generator's output: %s", strerror(errno));
    fclose(oldest->file);
}

size_t usable_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) ? CPU_SETSIZE : (size_t)CPU_COUNT(&cores);
}

/* At least one for each executor of a nam, so that namcc can go on to its GPU code. */
static size_t most_workers(void) {
    enum { FEWEST = 4, MOST = 8 };
    return MIN(MAX(usable_cores(), FEWEST), MOST);
}

static _Noreturn void run_worker(Buffer (*work)(void *argument), void *argument, FILE *file) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    restart_clock();
    Buffer result = work(argument);
    if (result.count && (fwrite(result.at, 1, result.count, file) != result.count || fflush(file)))
        bug("cannot write the code generator's output: %s", strerror(errno));
    _exit(0);
}

void start_worker(Buffer (*work)(void *argument), void *argument, Buffer *result) {
    if (workers.count - finished == most_workers()) finish_oldest();
    FILE *file = fdopen(memfd_create("namcc", MFD_CLOEXEC), "w");
    fflush(NULL);
    pid_t process = file ? fork() : -1;
    if (process < 0) bug("cannot start the code generator: %s", strerror(errno));
    if (process == 0) run_worker(work, argument, file);
    PUSH(workers, (Worker){process, file, result});
}

void finish_workers(void) {
    while (finished < workers.count) finish_oldest();
}
