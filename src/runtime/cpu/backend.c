/* The cpu back end's table: its one adapter, its memory, which is the host's, and its programs. */
#include "backend.h"

#include "host.h"
#include "stream.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { MAX_TILE_CELLS = 1024, TILE_MEMORY_BYTES = 256 << 10 };

/* A narrower tile leaves so many lanes idle that scalar code is faster. */
enum { MIN_LANES = 3 };

/* A recursive call takes up to so many times more of the thread's stack than it is charged. A gang's takes far more
 * again, and a thread's stack has room for that only if the cell's is small. */
enum { NATIVE_FRAME_FACTOR = 8, MOST_STACK_FOR_GANGS = 64 << 10 };

static nam_status cpu_list(Adapter *adapters, size_t *count) {
    uint64_t memory = host_memory_bytes();
    Adapter *adapter = &adapters[(*count)++];
    *adapter = (Adapter){.backend = &cpu_backend,
                         .kind = ADAPTER_CPU,
                         .info = {.memory_bytes = memory,
                                  .max_vector_bytes = memory,
                                  .tile_memory_bytes = TILE_MEMORY_BYTES,
                                  .max_tile_cells = MAX_TILE_CELLS,
                                  .max_tile_size = {MAX_TILE_CELLS, MAX_TILE_CELLS, MAX_TILE_CELLS},
                                  .subgroup_size = 1},
                         .features = UINT32_MAX,
                         .abilities = ABILITY_UNIFIED_MEMORY | ABILITY_COHERENT_MEMORY | ABILITY_LARGE_LIMITS |
                                      ABILITY_NO_WATCHDOG | ABILITY_CHAINS | ABILITY_FUSION_THRESHOLDS,
                         .max_tiles = {UINT32_MAX, UINT32_MAX, UINT32_MAX},
                         .max_allocation_bytes = memory,
                         .workspace_bytes = MIB};
    host_processor_name(adapter->name, sizeof adapter->name);
    snprintf(adapter->driver, sizeof adapter->driver, "Nam " NAM_VERSION " cpu, %s",
             executor_kind_name(host_instruction_set()));
    return NAM_OK;
}

static nam_status cpu_open(const Adapter *adapter, void **state) {
    Cpu *cpu = calloc(1, sizeof *cpu);
    if (!cpu) return no_host_memory();
    cpu->executor_kind = host_executor_kind();
    cpu->memory_left = adapter->info.memory_bytes;
    stream_open(cpu, host_thread_count(), adapter->abilities);
    cpu->pool.extra_stack_bytes = adapter->stack_bytes * NATIVE_FRAME_FACTOR;
    cpu->cache_bytes = host_cache_bytes(cpu->pool.size);
    cpu->catches_crashes = adapter->catches_crashes;
    if (cpu->catches_crashes) crashes_install();
    *state = cpu;
    return NAM_OK;
}

static bool cpu_take_crash(void *state, nam_fault *fault) { return crash_take(&((Cpu *)state)->crash, fault); }

static void cpu_close(void *state) { free(state); }

/* NULL if there is no room. */
static char *map_pages(uint64_t size, int flags) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

/* Linux grants more than it has, and kills the process when the pages are touched. So the device keeps count. */
static nam_status cpu_allocate(void *state, MemoryKind kind, uint64_t size, Memory *memory) {
    Cpu *cpu = state;
    char *host = size <= cpu->memory_left ? map_pages(size, 0) : NULL;
    if (!host)
        return failure(NAM_ERROR_OUT_OF_MEMORY,
                       "the host has no room for %" PRIu64 " more bytes" HELP "free some vectors", size);
    cpu->memory_left -= size;
    if (kind == MEMORY_DEVICE) madvise(host, size, MADV_HUGEPAGE);
    *memory = (Memory){.address = (uintptr_t)host, .size = size, .host = host};
    return NAM_OK;
}

static nam_status cpu_import(void *state, char *host, uint64_t size, Memory *memory) {
    (void)state;
    uintptr_t start = (uintptr_t)host / MEMORY_ALIGN * MEMORY_ALIGN;
    size = align_up((uintptr_t)host + size, MEMORY_ALIGN) - start;
    *memory = (Memory){.address = start, .size = size, .host = (char *)start, .is_imported = true};
    return NAM_OK;
}

static void cpu_release(void *state, const Memory *memory) {
    if (memory->is_imported) return;
    ((Cpu *)state)->memory_left += memory->size;
    munmap(memory->host, memory->size);
}

/* A nam has only those executors that pay, and a debug executor only if it was compiled with -g. */
static const nam_executor *best_up_to(const nam_entry_ *entry, unsigned kind) {
    while (!entry->executors[kind]) kind--;
    return entry->executors[kind];
}

/* The second is a rival to time the first against, or NULL. */
static void choose_executors(const ProgramRequest *request, unsigned kind, const nam_executor *chosen[2]) {
    const nam_entry_ *entry = request->entry;
    if (kind == NAM_EXECUTOR_DEBUG && !entry->executors[kind]) kind = host_instruction_set();
    const nam_executor *best = best_up_to(entry, kind),
                       *scalar = best_up_to(entry, (unsigned)min(kind, NAM_EXECUTOR_SCALAR));
    const nam_executor *narrower = entry->executors[NAM_EXECUTOR_VECTOR];
    if (narrower && (best->flags & NAM_EXECUTOR_MOSTLY_SCALAR) && host_slows_for_avx512()) best = narrower;
    bool has_rows_of_tile = best->lanes > 1 && (best->flags & NAM_EXECUTOR_SEES_TILES);
    if (has_rows_of_tile && request->constants[NAM_SPEC_TILE_X] < MIN_LANES) best = scalar;
    if (best->lanes > 1 && (best->flags & NAM_EXECUTOR_RECURSES) && request->stack_bytes > MOST_STACK_FOR_GANGS)
        best = scalar;
    bool has_same_units = !((best->flags ^ scalar->flags) & NAM_EXECUTOR_SEES_TILES);
    chosen[0] = best;
    chosen[1] = (best->flags & NAM_EXECUTOR_MAY_LOSE) && has_same_units ? scalar : NULL;
}

static uint64_t memory_bytes(const Cpu *cpu, const CpuProgram *program) {
    return NAM_EXECUTOR_MARGIN + min(saturating_mul(program->thread_bytes, cpu->pool.size), INT64_MAX) +
           NAM_EXECUTOR_MARGIN;
}

static nam_status cpu_create_program(void *state, const ProgramRequest *request, void **program) {
    const Cpu *cpu = state;
    CpuProgram *made = malloc(sizeof *made);
    if (!made) return no_host_memory();
    const nam_executor *executors[2];
    choose_executors(request, cpu->executor_kind, executors);
    program_lay_out(made, executors[0], executors[1], request);
    uint64_t bytes = memory_bytes(cpu, made);
    made->memory = map_pages(bytes, MAP_NORESERVE);
    if (made->memory) {
        *program = made;
        return NAM_OK;
    }
    free(made);
    return failure(NAM_ERROR_OUT_OF_MEMORY,
                   "`%s` needs %" PRIu64 " bytes for the cells that run at once, which the host cannot give" HELP
                   "use a smaller tile, smaller local arrays or a lower nam_options.stack_bytes",
                   nam_descriptor_string(request->descriptor, request->descriptor->name), bytes);
}

static void cpu_destroy_program(void *state, void *program) {
    CpuProgram *made = program;
    munmap(made->memory, memory_bytes(state, made));
    free(made);
}

const Backend cpu_backend = {
    .name = "cpu",
    .runs_host_code = true,
    .list = cpu_list,
    .open = cpu_open,
    .stop = cpu_stop,
    .close = cpu_close,
    .allocate = cpu_allocate,
    .import = cpu_import,
    .release = cpu_release,
    .create_program = cpu_create_program,
    .destroy_program = cpu_destroy_program,
    .begin = cpu_begin,
    .barrier = cpu_barrier,
    .dispatch = cpu_dispatch,
    .copy = cpu_copy,
    .fill = cpu_fill,
    .mark = cpu_mark,
    .submit = cpu_submit,
    .discard = cpu_discard,
    .wait = cpu_wait,
    .take_crash = cpu_take_crash,
    .elapsed = cpu_elapsed,
};
