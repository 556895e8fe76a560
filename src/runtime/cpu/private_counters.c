/* Per-thread copies of a nam's atomic arguments; see private_counters.h. */
#include "private_counters.h"

#include <string.h>

enum { COUNT_BYTES = 256 << 10, MIN_CELLS = 256 };

/* The counts are all 0 while there is no owner. */
struct PrivateCounters {
    uint64_t counts[COUNT_BYTES / sizeof(uint64_t)];
    const Dispatch *owner;
    /* Then a copy of the owner's header and arguments. */
};

#define EACH_ATOMIC(slot, descriptor)                                                  \
    EACH_SLOT(slot, descriptor)                                                        \
        if ((slot->flags & NAM_SLOT_ATOMIC) && !(slot->flags & NAM_SLOT_UNFOLLOWED) && \
            slot->extent != NAM_EXTENT_VECTOR)

static uint64_t arguments_offset(const nam_descriptor *descriptor) {
    return align_up(sizeof(PrivateCounters) + sizeof(nam_header), descriptor->argument_align);
}

uint64_t private_counters_bytes(const nam_descriptor *descriptor) {
    return arguments_offset(descriptor) + descriptor->argument_bytes;
}

static uint64_t words_of(ByteRange range) { return divide_up(range.bytes, sizeof(uint64_t)); }

bool private_counters_pay(const Dispatch *dispatch, unsigned threads) {
    const CpuProgram *program = dispatch->program;
    if (!(program->executor.flags & NAM_EXECUTOR_ONLY_COUNTS)) return false;
    uint64_t words = 0;
    EACH_ATOMIC(slot, program->descriptor) words += words_of(dispatch_slot_range(dispatch, slot));
    uint64_t cells = dispatch_cells(dispatch);
    return words <= COUNT_BYTES / sizeof(uint64_t) && cells >= MIN_CELLS && cells >= 2 * words * threads;
}

const char *private_counters_open(PrivateCounters *counters, const Dispatch *dispatch) {
    const nam_descriptor *descriptor = dispatch->program->descriptor;
    char *arguments = (char *)counters + arguments_offset(descriptor);
    if (counters->owner == dispatch) return arguments;
    private_counters_close(counters);
    counters->owner = dispatch;
    memcpy(arguments - sizeof(nam_header), dispatch->arguments - sizeof(nam_header),
           sizeof(nam_header) + descriptor->argument_bytes);
    uint64_t *counts = counters->counts;
    EACH_ATOMIC(slot, descriptor) {
        memcpy(arguments + slot->offset, &counts, sizeof counts);
        counts += words_of(dispatch_slot_range(dispatch, slot));
    }
    return arguments;
}

#define ADD_COUNTS(T, range, counts)                                                                 \
    for (uint64_t i = 0; i < (range).bytes / sizeof(T); i++) {                                       \
        T count;                                                                                     \
        memcpy(&count, (char *)(counts) + i * sizeof count, sizeof count);                           \
        if (count) __atomic_fetch_add((T *)(uintptr_t)(range).address + i, count, __ATOMIC_RELAXED); \
    }

void private_counters_close(PrivateCounters *counters) {
    if (!counters->owner) return;
    uint64_t *counts = counters->counts;
    EACH_ATOMIC(slot, counters->owner->program->descriptor) {
        ByteRange range = dispatch_slot_range(counters->owner, slot);
        if (slot->element_size == sizeof(uint32_t)) ADD_COUNTS(uint32_t, range, counts)
        if (slot->element_size == sizeof(uint64_t)) ADD_COUNTS(uint64_t, range, counts)
        memset(counts, 0, range.bytes);
        counts += words_of(range);
    }
    counters->owner = NULL;
}
