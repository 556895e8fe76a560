/* Writes trace events. Numbers are written as integers, so that the program's locale cannot put a comma in them. */
#include "trace.h"

#include "runtime/support/error.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <string.h>

/* The bytes of the UTF-8 character at `at`, or 0 if there is no whole one. */
static int character_bytes(const unsigned char *at) {
    int bytes = *at < 0x80 ? 1 : *at < 0xC2 ? 0 : *at < 0xE0 ? 2 : *at < 0xF0 ? 3 : *at < 0xF5 ? 4 : 0;
    for (int i = 1; i < bytes; i++)
        if ((at[i] & 0xC0) != 0x80) return 0;
    return bytes;
}

static void write_name(FILE *trace, const char *name) {
    fputs("\"name\":\"", trace);
    for (const unsigned char *at = (const unsigned char *)name; *at;) {
        int bytes = character_bytes(at);
        if (!bytes || *at < ' ' || *at == '"' || *at == '\\')
            fprintf(trace, "\\u%04x", bytes ? *at : 0xFFFD);
        else
            fwrite(at, 1, (size_t)bytes, trace);
        at += bytes ? bytes : 1;
    }
    fputc('"', trace);
}

static void write_microseconds(FILE *trace, const char *key, double seconds) {
    uint64_t nanoseconds = seconds > 0 ? (uint64_t)(seconds * 1e9 + 0.5) : 0;
    fprintf(trace, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, nanoseconds / 1000, nanoseconds % 1000);
}

static void begin_event(FILE *trace, char phase, Track track, const char *name) {
    fprintf(trace, "%s\n{\"ph\":\"%c\",\"pid\":1,\"tid\":%d,", track ? "," : "[", phase, (int)track);
    write_name(trace, name);
}

/* The first event, which is the only one with no track, names the process. */
static void write_label(FILE *trace, Track track, const char *label) {
    begin_event(trace, 'M', track, track ? "thread_name" : "process_name");
    fputs(",\"args\":{", trace);
    write_name(trace, label);
    fputs("}}", trace);
}

FILE *trace_open(const char *path, const char *device_name) {
    static atomic_uint opened;
    unsigned number = ++opened;
    char numbered[PATH_MAX + 16];
    snprintf(numbered, sizeof numbered, "%s.%u", path, number);
    FILE *trace = fopen(number > 1 ? numbered : path, "we");
    if (!trace) {
        warning("NAM_TRACE names %s, which cannot be written: %s", path, strerror(errno));
        return NULL;
    }
    write_label(trace, 0, device_name);
    write_label(trace, TRACK_DEVICE, "device");
    write_label(trace, TRACK_HOST, "host");
    return trace;
}

void trace_close(FILE *trace) {
    fputs("\n]\n", trace);
    bool failed = ferror(trace);
    if (fclose(trace) || failed) warning("the file of NAM_TRACE is incomplete, because writing it failed");
}

void trace_span(FILE *trace, Track track, const char *name, double start, double duration, const char *details) {
    begin_event(trace, 'X', track, name);
    write_microseconds(trace, "ts", start);
    write_microseconds(trace, "dur", duration);
    fprintf(trace, ",\"args\":{%s}}", details);
}

void trace_instant(FILE *trace, Track track, const char *name, double time) {
    begin_event(trace, 'i', track, name);
    write_microseconds(trace, "ts", time);
    fputc('}', trace);
}
