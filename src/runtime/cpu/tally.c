#include "tally.h"

#include <string.h>

enum { COUNT_BYTES = 256 << 10, LEAST_CELLS = 256 };

/* The counts are all 0 while it is closed. */
struct Tally {
    uint64_t counts[COUNT_BYTES / sizeof(uint64_t)];
    const Dispatch *owner;
    /* Then a copy of the owner's header and arguments. */
};

#define EACH_ATOMIC(slot, descriptor) \
    EACH_SLOT(slot, descriptor)       \
        if ((slot->flags & NAM_SLOT_ATOMIC) && slot->extent != NAM_EXTENT_VECTOR)

static uint64_t arena_offset(const nam_descriptor *descriptor) {
    return align_up(sizeof(Tally) + sizeof(nam_header), descriptor->argument_align);
}

uint64_t tally_bytes(const nam_descriptor *descriptor) { return arena_offset(descriptor) + descriptor->argument_bytes; }

static uint64_t words_of(Stretch stretch) { return divide_up(stretch.bytes, sizeof(uint64_t)); }

bool tallies_pay(const Dispatch *dispatch, unsigned threads) {
    const CpuProgram *program = dispatch->program;
    if (!(program->executor.flags & NAM_EXECUTOR_ONLY_COUNTS)) return false;
    uint64_t words = 0;
    EACH_ATOMIC(slot, program->descriptor) words += words_of(dispatch_stretch(dispatch, slot));
    uint64_t cells = dispatch_cells(dispatch);
    return words <= COUNT_BYTES / sizeof(uint64_t) && cells >= LEAST_CELLS && cells >= 2 * words * threads;
}

const char *tally_open(Tally *tally, const Dispatch *dispatch) {
    const nam_descriptor *descriptor = dispatch->program->descriptor;
    char *arena = (char *)tally + arena_offset(descriptor);
    if (tally->owner == dispatch) return arena;
    tally_close(tally);
    tally->owner = dispatch;
    memcpy(arena - sizeof(nam_header), dispatch->arena - sizeof(nam_header),
           sizeof(nam_header) + descriptor->argument_bytes);
    uint64_t *counts = tally->counts;
    EACH_ATOMIC(slot, descriptor) {
        memcpy(arena + slot->offset, &counts, sizeof counts);
        counts += words_of(dispatch_stretch(dispatch, slot));
    }
    return arena;
}

#define ADD_COUNTS(T, stretch, counts)                                                                 \
    for (uint64_t i = 0; i < (stretch).bytes / sizeof(T); i++) {                                       \
        T count;                                                                                       \
        memcpy(&count, (char *)(counts) + i * sizeof count, sizeof count);                             \
        if (count) __atomic_fetch_add((T *)(uintptr_t)(stretch).address + i, count, __ATOMIC_RELAXED); \
    }

void tally_close(Tally *tally) {
    if (!tally->owner) return;
    uint64_t *counts = tally->counts;
    EACH_ATOMIC(slot, tally->owner->program->descriptor) {
        Stretch stretch = dispatch_stretch(tally->owner, slot);
        if (slot->element_size == sizeof(uint32_t)) ADD_COUNTS(uint32_t, stretch, counts)
        if (slot->element_size == sizeof(uint64_t)) ADD_COUNTS(uint64_t, stretch, counts)
        memset(counts, 0, stretch.bytes);
        counts += words_of(stretch);
    }
    tally->owner = NULL;
}
