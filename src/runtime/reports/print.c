/* Formats the records of printf. Each conversion is rebuilt with its `*` filled in and its length modifier matched to
 * the item, and handed to the host's printf, so the text is the host's own. */
#include "print.h"

#include "abi/print.h"

#include <stdlib.h>
#include <string.h>

#define MAX_HELD_BYTES (16 * MIB)

typedef struct {
    const char *at, *end;
} Reader;

typedef struct {
    char flags[8];
    int width, precision; /* a negative precision is none */
    char letter;
} Conversion;

static bool take_item(Reader *reader, void *item) {
    if (reader->end - reader->at < 8) return false;
    memcpy(item, reader->at, 8);
    reader->at += 8;
    return true;
}

static const char *take_string(Reader *reader) {
    size_t room = (size_t)(reader->end - reader->at), length = strnlen(reader->at, room);
    if (length == room) return NULL;
    const char *string = reader->at;
    reader->at += min(align_up(length + 1, 8), room);
    return string;
}

static bool take_number(const char **format, Reader *reader, int *number) {
    int64_t value = 0;
    if (**format == '*') {
        ++*format;
        if (!take_item(reader, &value)) return false;
    } else {
        for (; **format >= '0' && **format <= '9'; ++*format)
            value = (int64_t)min((uint64_t)(value * 10 + **format - '0'), INT32_MAX);
    }
    *number = (int)value;
    return true;
}

/* `format` is just past the percent sign. */
static bool parse(const char **format, Reader *reader, Conversion *conversion) {
    *conversion = (Conversion){.precision = -1};
    for (size_t count = 0; **format && strchr("-+ #0'", **format); ++*format)
        if (!strchr(conversion->flags, **format)) conversion->flags[count++] = **format;
    if (!take_number(format, reader, &conversion->width)) return false;
    if (**format == '.') {
        ++*format;
        if (!take_number(format, reader, &conversion->precision)) return false;
    }
    *format += strspn(*format, "hljztLq");
    conversion->letter = **format;
    return *(*format)++;
}

static bool convert(FILE *stream, const Conversion *conversion, Reader *reader) {
    char letter = conversion->letter, format[sizeof conversion->flags + 8];
    if (!strchr("diouxXbBcpsnaAeEfFgG", letter)) return fputc(letter, stream) != EOF;
    bool is_integer = strchr("diouxXbB", letter);
    snprintf(format, sizeof format, "%%%s*.*%s%c", conversion->flags, is_integer ? "ll" : "", letter);
    int width = conversion->width, precision = conversion->precision;
    if (letter == 's') {
        const char *string = take_string(reader);
        if (string) fprintf(stream, format, width, precision, string);
        return string;
    }
    union {
        long long integer;
        double real;
        void *pointer;
    } item;
    if (!take_item(reader, &item)) return false;
    if (is_integer)
        fprintf(stream, format, width, precision, item.integer);
    else if (letter == 'c')
        fprintf(stream, format, width, precision, (int)item.integer);
    else if (letter == 'p')
        fprintf(stream, format, width, precision, item.pointer);
    else if (letter != 'n')
        fprintf(stream, format, width, precision, item.real);
    return true;
}

void print_record(FILE *stream, const char *body, size_t size) {
    Reader reader = {body, body + size};
    const char *format = take_string(&reader);
    while (format) {
        size_t plain = strcspn(format, "%");
        fwrite(format, 1, plain, stream);
        if (!format[plain]) return;
        format += plain + 1;
        Conversion conversion;
        if (!parse(&format, &reader, &conversion) || !convert(stream, &conversion, &reader)) return;
    }
}

/* False if there is no sound record at `at`. */
static bool read_record(const char *records, size_t at, size_t size, nam_print_record *record) {
    if (size - at < sizeof *record) return false;
    memcpy(record, records + at, sizeof *record);
    return record->size >= sizeof *record && record->size <= size - at;
}

void output_add(Output *output, const void *records, size_t size, uint64_t dropped) {
    pthread_mutex_lock(&output->lock);
    bool has_room = RESERVE(output->records, size) == NAM_OK;
    if (has_room && size) records = memcpy(output->records.at + output->records.count, records, size);
    nam_print_record record;
    for (size_t at = 0; read_record(records, at, size, &record); at += record.size) {
        if (has_room)
            output->records.count += record.size;
        else
            dropped++;
    }
    output->dropped += dropped;
    output->pending = true;
    if (output->records.count > MAX_HELD_BYTES) output->due = true;
    pthread_mutex_unlock(&output->lock);
}

void output_add_failed_allocations(Output *output, uint64_t count) {
    pthread_mutex_lock(&output->lock);
    output->failed_allocations += count;
    output->pending = true;
    pthread_mutex_unlock(&output->lock);
}

void output_print(Output *output) {
    pthread_mutex_lock(&output->print_lock);
    pthread_mutex_lock(&output->lock);
    __auto_type records = output->records;
    uint64_t dropped = output->dropped, failed_allocations = output->failed_allocations;
    memset(&output->records, 0, sizeof output->records);
    output->dropped = output->failed_allocations = 0;
    output->pending = output->due = false;
    pthread_mutex_unlock(&output->lock);

    nam_print_record record;
    for (size_t at = 0; read_record(records.at, at, records.count, &record); at += record.size) {
        FILE *stream = record.stream == NAM_PRINT_STDERR ? stderr : stdout;
        flockfile(stream);
        print_record(stream, records.at + at + sizeof record, record.size - sizeof record);
        funlockfile(stream);
    }
    if (records.count) fflush(stdout);
    if (dropped)
        warning("the output of %" PRIu64 " printf call%s was dropped for want of room" HELP
                "raise nam_options.print_bytes, or print less in each flow",
                dropped, dropped == 1 ? "" : "s");
    if (failed_allocations)
        warning("%" PRIu64 " allocation%s in nams gave NULL, for want of room on the heap" HELP
                "raise nam_options.heap_bytes, or free the blocks that are no longer needed",
                failed_allocations, failed_allocations == 1 ? "" : "s");
    free(records.at);
    pthread_mutex_unlock(&output->print_lock);
}
