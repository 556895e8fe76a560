/* Each watched object has a shadow for each kind of access, which notes who last made one there, where and when. Time
 * moves at barriers and at atomics that acquire or release.
 *
 * An earlier access is ordered before a cell's next one if the same cell made it, if a barrier of their tile lies
 * between them, or if it has since been released and the cell has since acquired. Which atomic did either is not
 * tracked: that can hide a race, but never invents one.
 *
 * Two notes for each place are enough. A third access that is unordered with both is dropped, since whatever comes
 * later and races with it races with one of the two as well. */
#include "races.h"

#include "abi/checked.h"
#include "nam/error.h"
#include "runtime/support/base.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { NOTES = 2, LARGEST_UNIT = 16 };

typedef struct {
    uint64_t time; /* 0 for no access */
    uint64_t cell : 40, site : 24;
} Note;

typedef struct {
    Note (*notes)[NOTES]; /* for each unit of the object; NULL before the first access */
    unsigned unit_bits;   /* units are as large as the accesses so far allow */
} Shadow;

/* A cell's or a tile's clocks. It has published what it did before `released`, and seen all before `acquired`. */
typedef struct {
    uint64_t barriers, released, acquired;
} Progress;

typedef struct {
    Watched dispatch;
    uint64_t tile_cells, tile_counts[3];
    Shadow (*shadows)[NAM_ACCESS_KINDS]; /* for each object */
    Progress *cells, *tiles;             /* NULL before the first event that orders anything */
    uint64_t now;
    uint64_t tile, last_barrier, last_acquire; /* the tile that is running, and when it last did each */
    bool is_over;
} Watch;

typedef struct {
    uint64_t cell;
    uint32_t event;
    uint64_t offset, extent, bytes;
} Event;

static _Thread_local Watch current;

static void locate(const Watch *watch, uint64_t cell, uint64_t position[3]) {
    uint64_t tile = cell / watch->tile_cells, within = cell % watch->tile_cells;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t side = watch->dispatch.tile[axis];
        position[axis] = tile % watch->tile_counts[axis] * side + within % side;
        tile /= watch->tile_counts[axis];
        within /= side;
    }
}

static void report(Watch *watch, const Event *event, nam_finding finding) {
    watch->is_over = true;
    nam_fault *fault = &((nam_status_block *)(uintptr_t)watch->dispatch.header->status)->fault;
    if (__atomic_exchange_n(&fault->claimed, 1, __ATOMIC_RELAXED)) return;
    fault->tag = watch->dispatch.header->tag;
    fault->site = event->event / NAM_EVENT_KINDS;
    locate(watch, event->cell, fault->cell);
    fault->finding = finding;
    fault->finding.event = event->event;
    fault->finding.extent = event->extent;
}

/* Returns zeroed memory, or reports the failure as the dispatch's fault. */
static void *allocate(Watch *watch, const Event *event, uint64_t count, size_t size) {
    void *memory = calloc(max(count, 1), size);
    if (!memory) report(watch, event, (nam_finding){.code = NAM_ERROR_OUT_OF_MEMORY});
    return memory;
}

static bool is_in_running_tile(const Watch *watch, uint64_t cell) {
    return cell - watch->tile * watch->tile_cells < watch->tile_cells;
}

static bool is_ordered(const Watch *watch, Note earlier, const Event *event) {
    if (!earlier.time || earlier.cell == event->cell) return true;
    if (is_in_running_tile(watch, earlier.cell) ? earlier.time < watch->last_barrier : event->extent & NAM_IS_TILE)
        return true;
    if (!watch->cells) return false;
    uint64_t released =
        max(watch->cells[earlier.cell].released, watch->tiles[earlier.cell / watch->tile_cells].released);
    uint64_t acquired = max(watch->cells[event->cell].acquired, watch->tiles[watch->tile].acquired);
    return earlier.time < min(released, acquired);
}

static bool is_atomic(unsigned kind) { return kind == NAM_EVENT_ATOMIC_READ || kind == NAM_EVENT_ATOMIC_WRITE; }
static bool is_write(unsigned kind) { return kind == NAM_EVENT_WRITE || kind == NAM_EVENT_ATOMIC_WRITE; }
static bool conflict(unsigned a, unsigned b) { return (is_write(a) || is_write(b)) && !(is_atomic(a) && is_atomic(b)); }

static void look_for_race(Watch *watch, const Event *event, const Shadow *shadow, unsigned kind) {
    uint64_t last = (event->offset + event->bytes - 1) >> shadow->unit_bits;
    for (uint64_t unit = event->offset >> shadow->unit_bits; unit <= last; unit++) {
        for (const Note *note = shadow->notes[unit]; note < shadow->notes[unit] + NOTES; note++) {
            if (is_ordered(watch, *note, event)) continue;
            nam_finding race = {.code = NAM_ERROR_DATA_RACE,
                                .offset = max(event->offset, unit << shadow->unit_bits),
                                .bytes = 1,
                                .earlier_event = (uint32_t)note->site * NAM_EVENT_KINDS + kind};
            locate(watch, note->cell, race.earlier_cell);
            report(watch, event, race);
            return;
        }
    }
}

/* Splits a shadow into smaller units. It writes only the notes that exist, so that empty pages stay untouched. */
static bool refine(Watch *watch, const Event *event, Shadow *shadow, unsigned unit_bits) {
    uint64_t units = divide_up(nam_extent_size(event->extent), UINT64_C(1) << unit_bits);
    Shadow finer = {allocate(watch, event, units, sizeof *finer.notes), unit_bits};
    if (!finer.notes) return false;
    for (uint64_t unit = 0; shadow->notes && unit < units; unit++) {
        const Note *old = shadow->notes[unit >> (shadow->unit_bits - unit_bits)];
        for (int i = 0; i < NOTES; i++)
            if (old[i].time) finer.notes[unit][i] = old[i];
    }
    free(shadow->notes);
    *shadow = finer;
    return true;
}

static void take_note(Watch *watch, const Event *event, Shadow *shadow) {
    unsigned unit_bits = (unsigned)__builtin_ctzll(event->offset | event->bytes | LARGEST_UNIT);
    if ((!shadow->notes || unit_bits < shadow->unit_bits) && !refine(watch, event, shadow, unit_bits)) return;
    uint64_t end = (event->offset + event->bytes) >> shadow->unit_bits;
    for (uint64_t unit = event->offset >> shadow->unit_bits; unit < end; unit++) {
        Note *notes = shadow->notes[unit];
        int place = notes[1].time && notes[1].cell == event->cell; /* The two must be different cells'. */
        while (place < NOTES && !is_ordered(watch, notes[place], event)) place++;
        if (place < NOTES) notes[place] = (Note){watch->now, event->cell, event->event / NAM_EVENT_KINDS};
    }
}

static void on_access(Watch *watch, const Event *event, unsigned kind) {
    if (!event->bytes) return;
    if (!watch->shadows)
        watch->shadows = allocate(watch, event, watch->dispatch.descriptor->objects.count, sizeof *watch->shadows);
    if (!watch->shadows) return;
    Shadow *shadows = watch->shadows[nam_extent_object(event->extent) - 1];
    for (unsigned other = 0; other < NAM_ACCESS_KINDS; other++)
        if (shadows[other].notes && conflict(kind, other)) look_for_race(watch, event, &shadows[other], other);
    take_note(watch, event, &shadows[kind]);
}

/* When the first cell is past a barrier, all of its tile have reached it. */
static void on_ordering(Watch *watch, const Event *event, unsigned kind) {
    uint64_t tile_count = watch->tile_counts[0] * watch->tile_counts[1] * watch->tile_counts[2];
    if (!watch->tiles) watch->tiles = allocate(watch, event, tile_count, sizeof(Progress));
    if (!watch->cells)
        watch->cells = allocate(watch, event, saturating_mul(tile_count, watch->tile_cells), sizeof(Progress));
    if (!watch->tiles || !watch->cells) return;
    Progress *cell = &watch->cells[event->cell], *tile = &watch->tiles[watch->tile];
    if (kind == NAM_EVENT_ACQUIRE) {
        watch->last_acquire = cell->acquired = ++watch->now;
    } else if (kind == NAM_EVENT_RELEASE) {
        cell->released = ++watch->now;
        tile->released = watch->last_barrier;
    } else if (++cell->barriers > tile->barriers) {
        tile->barriers++;
        tile->acquired = watch->last_acquire;
        watch->last_barrier = ++watch->now;
    }
}

static _Atomic(WatchFunction) delegate;

void watch_delegate(WatchFunction other) { delegate = other; }

NAM_API void nam_watch_(uint64_t cell, uint32_t event, uint64_t offset, uint64_t extent, uint64_t bytes) {
    WatchFunction other = atomic_load_explicit(&delegate, memory_order_relaxed);
    (other && !current.dispatch.descriptor ? other : watch_event)(cell, event, offset, extent, bytes);
}

void watch_event(uint64_t cell, uint32_t event, uint64_t offset, uint64_t extent, uint64_t bytes) {
    Watch *watch = &current;
    if (watch->is_over) return;
    if (!is_in_running_tile(watch, cell)) {
        watch->tile = cell / watch->tile_cells;
        watch->last_barrier = watch->last_acquire = 0;
    }
    unsigned kind = event % NAM_EVENT_KINDS;
    (kind < NAM_ACCESS_KINDS ? on_access : on_ordering)(watch, &(Event){cell, event, offset, extent, bytes}, kind);
}

void watch_begin(Watched dispatch) {
    Watch *watch = &current;
    *watch = (Watch){.dispatch = dispatch, .tile_cells = 1, .now = 1};
    for (int axis = 0; axis < 3; axis++) {
        watch->tile_cells *= dispatch.tile[axis];
        watch->tile_counts[axis] = divide_up(dispatch.size[axis], dispatch.tile[axis]);
    }
}

void watch_end(void) {
    const Watch *watch = &current;
    for (uint32_t object = 0; watch->shadows && object < watch->dispatch.descriptor->objects.count; object++)
        for (unsigned kind = 0; kind < NAM_ACCESS_KINDS; kind++) free(watch->shadows[object][kind].notes);
    free(watch->shadows);
    free(watch->cells);
    free(watch->tiles);
}
