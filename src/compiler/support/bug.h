/* E9999: what namcc does when it meets its own limits, or crashes. */
#ifndef NAM_SUPPORT_BUG_H
#define NAM_SUPPORT_BUG_H

#include "support/diagnostic.h"

#include <llvm-c/Types.h>

/* From now on, signals and LLVM's fatal errors are reported as E9999. `save_reproducer` returns the path of a file
 * that shows the bug, or NULL. */
void catch_crashes(const char *(*save_reproducer)(void *context), void *context);

/* Sets what must be cleaned up after a crash. The function runs in a signal handler. */
void set_crash_cleanup(void (*on_crash)(void));

/* The nam to blame. */
void set_bug_location(Location at);

/* Report, and exit. */
_Noreturn void bug(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void bug_at(LLVMValueRef value, const char *problem);

/* States what other code has made sure of, for the reader and the static analyser. */
#define EXPECT(condition) ((condition) ? (void)0 : bug("%s: `%s` does not hold", __func__, #condition))

#endif
