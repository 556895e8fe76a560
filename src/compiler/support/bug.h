/* Internal compiler errors (E9999): a broken invariant, a fatal error in LLVM, or a crash. */
#pragma once

#include "support/diagnostic.h"

#include <llvm-c/Types.h>

/* From now on, signals and LLVM's fatal errors are reported as E9999. `save_reproducer` returns the path of a file
 * that shows the bug, or NULL. */
void catch_crashes(const char *(*save_reproducer)(void *context), void *context);

/* A signal handler cannot call exit(). It calls exit_from_handler, which runs this cleanup in place of atexit's. */
void set_crash_cleanup(void (*on_crash)(void));
_Noreturn void exit_from_handler(void);

/* Where the nam that is being compiled is defined. */
void set_bug_location(Location at);

/* These report the error, and exit. */
_Noreturn void bug(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void bug_at(LLVMValueRef value, const char *problem);

/* States what other code has made sure of, for the reader and the static analyser. */
#define EXPECT(condition) ((condition) ? (void)0 : bug("%s: `%s` does not hold", __func__, #condition))
