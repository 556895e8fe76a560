/* The sanitizers' settings for namcc, however it is started. It leaves its memory to the end of the process, and a
 * finding must not pass for a refusal, whose status is 1. LLVM allocates too often for each block to keep a stack. */
const char *__asan_default_options(void);
const char *__ubsan_default_options(void);

const char *__asan_default_options(void) {
    return "detect_leaks=0:exitcode=99:malloc_context_size=0:quarantine_size_mb=16:allocator_release_to_os_interval_ms="
           "-1";
}
const char *__ubsan_default_options(void) { return "exitcode=99:print_stacktrace=1"; }
