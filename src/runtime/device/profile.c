/* Tasks in flight wait in a ring, and each place in it has two of the mark slots that users' marks leave free. One more
 * slot is marked when the device opens, and ties its clock to the host's. */
#include "profile.h"

#include "runtime/reports/trace.h"

#include <stdlib.h>
#include <string.h>

enum { ORIGIN_SLOT = USER_MARKS, RING_SPANS = (MARK_SLOTS - TUNER_MARKS - ORIGIN_SLOT - 1) / 2 };

/* All the work of one name. */
typedef struct {
    char *name;
    uint32_t tag;
    char statistics[160];
    uint64_t calls, bytes;
    double seconds;
} Total;

typedef struct {
    size_t total;
    uint64_t serial, bytes;
    uint32_t size[3], tile[3]; /* zero unless it is a dispatch */
    bool follows_barrier;
} Span;

struct Profile {
    FILE *trace; /* or NULL */
    bool prints;
    double origin; /* on the host's clock */
    LIST(Total) totals;
    uint64_t first, end; /* the spans in flight, by number */
    Span ring[RING_SPANS];
};

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value && *value && strcmp(value, "0") != 0 ? value : NULL;
}

bool profile_is_wanted(void) { return setting("NAM_PROFILE") || setting("NAM_TRACE"); }

static nam_status mark_origin(Device *device) {
    nam_status status = batch_begin(device);
    TRY(batch_end(device, status ? status : device->backend->mark(device->state, ORIGIN_SLOT)));
    TRY(queue_wait(device, device->queue.submitted));
    double seconds;
    return device->backend->elapsed(device->state, ORIGIN_SLOT, ORIGIN_SLOT, &seconds);
}

void profile_start(Device *device) {
    Profile *profile = calloc(1, sizeof *profile);
    if (profile ? mark_origin(device) : no_host_memory()) {
        warning("there will be no profile and no trace: %s", error_draft()->message);
        free(profile);
        return;
    }
    profile->origin = seconds_now();
    profile->prints = setting("NAM_PROFILE");
    const char *path = setting("NAM_TRACE");
    if (path) profile->trace = trace_open(path, device->adapter.name);
    device->profile = profile;
}

static nam_status find_total(Device *device, const Work *work, size_t *index) {
    Profile *profile = device->profile;
    for (*index = 0; *index < profile->totals.count; ++*index) {
        const Total *total = &profile->totals.at[*index];
        if (total->tag == work->tag && !strcmp(total->name, work->name)) return NAM_OK;
    }
    TRY(RESERVE(profile->totals, 1));
    size_t size = strlen(work->name) + 1;
    char *name = malloc(size);
    if (!name) return no_host_memory();
    Total *total = &profile->totals.at[profile->totals.count++];
    *total = (Total){.name = memcpy(name, work->name, size), .tag = work->tag};
    if (work->program && (device->adapter.abilities & ABILITY_STATISTICS))
        device->backend->describe_program(device->state, work->program, total->statistics, sizeof total->statistics);
    return NAM_OK;
}

static uint32_t first_slot(uint64_t span) { return ORIGIN_SLOT + 1 + 2 * (uint32_t)(span % RING_SPANS); }

nam_status profile_before(Device *device) {
    const Profile *profile = device->profile;
    if (profile->end - profile->first == RING_SPANS) TRY(batch_drain(device));
    device->backend->barrier(device->state);
    return device->backend->mark(device->state, first_slot(profile->end));
}

nam_status profile_after(Device *device, const Work *work) {
    Profile *profile = device->profile;
    Span span = {.serial = device->queue.submitted + 1, .bytes = work->bytes, .follows_barrier = work->follows_barrier};
    TRY(find_total(device, work, &span.total));
    TRY(device->backend->mark(device->state, first_slot(profile->end) + 1));
    if (work->size) {
        memcpy(span.size, work->size, sizeof span.size);
        memcpy(span.tile, work->tile, sizeof span.tile);
    }
    profile->ring[profile->end++ % RING_SPANS] = span;
    return NAM_OK;
}

static void report(Profile *profile, Track track, const Span *span, double start, double seconds) {
    Total *total = &profile->totals.at[span->total];
    total->calls++;
    total->bytes += span->bytes;
    total->seconds += seconds;
    if (!profile->trace) return;
    char details[160];
    int used = snprintf(details, sizeof details, "\"bytes\":%" PRIu64, span->bytes);
    if (span->tile[0])
        snprintf(details + used, sizeof details - (size_t)used, ",\"space\":\"%u x %u x %u\",\"tile\":\"%u x %u x %u\"",
                 span->size[0], span->size[1], span->size[2], span->tile[0], span->tile[1], span->tile[2]);
    if (span->follows_barrier) trace_instant(profile->trace, track, "barrier", start);
    trace_span(profile->trace, track, total->name, start, seconds, details);
}

void profile_host_call(Device *device, const Work *work, double start) {
    Span span = {.bytes = work->bytes};
    if (!find_total(device, work, &span.total))
        report(device->profile, TRACK_HOST, &span, start - device->profile->origin, seconds_now() - start);
}

void profile_collect(Device *device) {
    Profile *profile = device->profile;
    const Queue *queue = &device->queue;
    while (profile->first < profile->end && profile->ring[(profile->end - 1) % RING_SPANS].serial > queue->submitted)
        profile->end--;
    for (; profile->first < profile->end; profile->first++) {
        const Span *span = &profile->ring[profile->first % RING_SPANS];
        if (span->serial > queue->completed) return;
        uint32_t slot = first_slot(profile->first);
        double start, seconds;
        if (!device->backend->elapsed(device->state, ORIGIN_SLOT, slot, &start) &&
            !device->backend->elapsed(device->state, slot, slot + 1, &seconds))
            report(profile, TRACK_DEVICE, span, start, seconds);
    }
}

static int slowest_first(const void *a, const void *b) {
    double first = ((const Total *)a)->seconds, second = ((const Total *)b)->seconds;
    return (first < second) - (first > second);
}

static void print_totals(Profile *profile, const char *device_name) {
    if (profile->totals.count) qsort(profile->totals.at, profile->totals.count, sizeof(Total), slowest_first);
    fprintf(stderr, "nam: profile of %s\n%10s %12s %12s %10s  %s\n", device_name, "calls", "total ms", "mean us",
            "GB/s", "name");
    for (size_t i = 0; i < profile->totals.count; i++) {
        const Total *total = &profile->totals.at[i];
        if (!total->calls) continue;
        fprintf(stderr, "%10" PRIu64 " %12.3f %12.2f %10.1f  %s%s%s\n", total->calls, 1e3 * total->seconds,
                1e6 * total->seconds / (double)total->calls,
                total->seconds > 0 ? 1e-9 * (double)total->bytes / total->seconds : 0, total->name,
                *total->statistics ? "  " : "", total->statistics);
    }
}

void profile_stop(Device *device) {
    Profile *profile = device->profile;
    device->profile = NULL;
    if (profile->prints) print_totals(profile, device->adapter.name);
    if (profile->trace) trace_close(profile->trace);
    for (size_t i = 0; i < profile->totals.count; i++) free(profile->totals.at[i].name);
    free(profile->totals.at);
    free(profile);
}
