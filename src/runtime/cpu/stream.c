/* A list of commands that are known to be short runs on the thread that submits it, if nothing is ahead of it. The
 * others wait for the pool. The commands between two barriers make a stage, which is one job: each is cut into many
 * more pieces than there are threads, so that uneven cells even out. Stages that make a chain are one job too. */
#include "stream.h"

#include "runtime/support/containers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

/* Costs are instructions, counted for each cell. */
enum { SMALL_COST = 16384, MIN_PIECE_COST = 4 * SMALL_COST, USUAL_PIECE_COST = 64 * SMALL_COST };

enum { MAX_PIECES_PER_THREAD = 64 };

/* Fewer cells stay in the cache without a chain. */
enum { MIN_CHAIN_CELLS = 1 << 14 };

static const double SPIN_SECONDS = 50e-6, LONGEST_SLEEP_SECONDS = 3600;

_Static_assert(sizeof(wchar_t) == sizeof(uint32_t), "wmemset fills words");

typedef enum { COMMAND_DISPATCH, COMMAND_CHAIN, COMMAND_COPY, COMMAND_FILL, COMMAND_MARK } CommandKind;

struct Command {
    CommandKind kind;
    bool opens_stage;
    union {
        Dispatch dispatch;
        const Chain *chain;
        struct {
            char *to;
            const char *from;
            uint32_t word;
        };
        double *mark;
    };
    uint64_t units, cost;         /* a transfer's units are bytes, and a fill's words */
    uint64_t first_piece, pieces; /* in its stage */
};

struct List {
    List *next;
    uint64_t serial;
    LIST(Command) commands;
};

static void run_units(const Command *command, uint64_t begin, uint64_t end, unsigned thread) {
    switch (command->kind) {
    case COMMAND_DISPATCH: dispatch_run(&command->dispatch, begin, end, thread); break;
    case COMMAND_CHAIN: chain_run(command->chain, begin, end, thread); break;
    case COMMAND_COPY: memcpy(command->to + begin, command->from + begin, end - begin); break;
    case COMMAND_MARK: *command->mark = seconds_now(); break;
    case COMMAND_FILL: wmemset((wchar_t *)command->to + begin, (wchar_t)command->word, end - begin); break;
    }
}

static void finish(const Cpu *cpu, const Command *command) {
    if (command->kind == COMMAND_DISPATCH) dispatch_finish(&command->dispatch, cpu->pool.size);
}

static uint64_t start_of_piece(const Command *command, uint64_t piece) {
    return command->units / command->pieces * piece + min(piece, command->units % command->pieces);
}

static void run_piece(void *state, uint64_t piece, unsigned thread) {
    const Cpu *cpu = state;
    const Command *command = cpu->stage;
    for (size_t length = cpu->stage_length; length > 1; length -= length / 2)
        if (command[length / 2].first_piece <= piece) command += length / 2;
    piece -= command->first_piece;
    run_units(command, start_of_piece(command, piece), start_of_piece(command, piece + 1), thread);
}

/* If the list's next stages make a chain, replaces their last command with that chain, and skips ahead to it. */
static void form_chain(Cpu *cpu, const List *list) {
    Command *first = list->commands.at + cpu->position;
    size_t left = list->commands.count - cpu->position, links = 0, stages = 0;
    cpu->chain.count = 0;
    for (size_t i = 0; i < left && first[i].kind == COMMAND_DISPATCH; i++) {
        if (!chain_add(&cpu->chain, &first[i].dispatch, cpu->min_chain_cells)) break;
        if (i + 1 == left || first[i + 1].opens_stage) links = i + 1, stages++;
    }
    if (stages < 2) return;
    cpu->chain.count = links;
    uint64_t cost = 0;
    for (size_t i = 0; i < links; i++) cost += min(first[i].cost, UINT64_MAX / MAX_CHAIN_LINKS);
    first[links - 1] = (Command){COMMAND_CHAIN, .chain = &cpu->chain, .units = chain_units(&cpu->chain), .cost = cost};
    cpu->position += links - 1;
    cpu->chained += links;
}

/* Short work is cut only to give each thread a piece. */
static uint64_t count_pieces(const Command *command, uint64_t threads) {
    uint64_t each = min(divide_up(command->cost, threads * USUAL_PIECE_COST), MAX_PIECES_PER_THREAD);
    return min(min(command->units, each * threads), divide_up(command->cost, MIN_PIECE_COST));
}

/* A stage's dispatches may share atomic arguments. */
static void forgo_locks_if_bypassed(Command *stage, size_t length) {
    bool is_bypassed = false;
    for (size_t i = 0; length > 1 && i < length; i++)
        is_bypassed |= stage[i].kind == COMMAND_DISPATCH && dispatch_bypasses_locks(&stage[i].dispatch);
    for (size_t i = 0; is_bypassed && i < length; i++)
        if (stage[i].kind == COMMAND_DISPATCH) stage[i].dispatch.locks = NULL;
}

/* Makes the list's next stage the current one, and returns its number of pieces: 0 if it is not worth sharing. */
static uint64_t take_stage(Cpu *cpu, const List *list) {
    form_chain(cpu, list);
    Command *stage = list->commands.at + cpu->position;
    uint64_t pieces = 0, cost = 0;
    size_t length = 0;
    do {
        Command *command = &stage[length++];
        command->first_piece = pieces;
        command->pieces = count_pieces(command, cpu->pool.size);
        pieces += command->pieces;
        cost += min(command->cost, MIN_PIECE_COST);
    } while (++cpu->position < list->commands.count && !stage[length].opens_stage);
    forgo_locks_if_bypassed(stage, length);
    cpu->stage = stage;
    cpu->stage_length = length;
    return pieces > 1 && cost >= MIN_PIECE_COST ? pieces : 0;
}

/* Returns the next list, if there is one. */
static const List *complete_oldest(Cpu *cpu) {
    pthread_mutex_lock(&cpu->lock);
    List *done = cpu->oldest, *next = done->next;
    cpu->oldest = next;
    cpu->position = 0;
    done->next = cpu->spare;
    cpu->spare = done;
    cpu->completed = done->serial;
    pthread_cond_broadcast(&cpu->progress);
    pthread_mutex_unlock(&cpu->lock);
    return next;
}

static void finish_stage(Cpu *cpu) {
    for (size_t i = 0; i < cpu->stage_length; i++) finish(cpu, &cpu->stage[i]);
    cpu->stage_length = 0;
}

static uint64_t next_job(void *state, unsigned thread) {
    Cpu *cpu = state;
    finish_stage(cpu);
    for (const List *list = cpu->oldest; list; list = complete_oldest(cpu)) {
        while (cpu->position < list->commands.count) {
            uint64_t pieces = take_stage(cpu, list);
            if (pieces) return pieces;
            for (size_t i = 0; i < cpu->stage_length; i++) run_units(&cpu->stage[i], 0, cpu->stage[i].units, thread);
            finish_stage(cpu);
        }
    }
    return 0;
}

void stream_open(Cpu *cpu, unsigned threads, uint32_t abilities) {
    cpu->min_chain_cells = abilities & ABILITY_FUSION_THRESHOLDS ? MIN_CHAIN_CELLS : 0;
    if (!(abilities & ABILITY_CHAINS)) cpu->min_chain_cells = UINT64_MAX;
    cpu->pool = (Pool){.size = threads,
                       .context = cpu,
                       .run_piece = run_piece,
                       .next_job = next_job,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .wake = PTHREAD_COND_INITIALIZER};
    update_locks_init(&cpu->locks, threads);
    pthread_mutex_init(&cpu->lock, NULL);
    pthread_cond_init(&cpu->progress, NULL);
}

static void free_lists(List *list) {
    for (List *next; list; list = next) {
        next = list->next;
        free(list->commands.at);
        free(list);
    }
}

void cpu_stop(void *state) {
    Cpu *cpu = state;
    uint64_t completed;
    cpu_wait(cpu, cpu->submitted, INFINITY, &completed);
    pool_stop(&cpu->pool);
    free_lists(cpu->spare);
    free_lists(cpu->open);
}

nam_status cpu_begin(void *state, uint64_t completed) {
    (void)completed;
    Cpu *cpu = state;
    if (!cpu->open) {
        pthread_mutex_lock(&cpu->lock);
        cpu->open = cpu->spare;
        if (cpu->spare) cpu->spare = cpu->spare->next;
        pthread_mutex_unlock(&cpu->lock);
    }
    if (!cpu->open) cpu->open = calloc(1, sizeof(List));
    if (!cpu->open) return no_host_memory();
    cpu->open->next = NULL;
    cpu->open->commands.count = 0;
    cpu->out_of_memory = false;
    cpu->runs_at_once = cpu->completed == cpu->submitted && cpu->min_chain_cells;
    return NAM_OK;
}

void cpu_barrier(void *state) { ((Cpu *)state)->barrier_due = true; }

static void add(Cpu *cpu, Command command) {
    if (!command.units) return;
    cpu->runs_at_once &= command.cost <= SMALL_COST;
    command.opens_stage = cpu->barrier_due;
    cpu->barrier_due = false;
    if (RESERVE(cpu->open->commands, 1))
        cpu->out_of_memory = true;
    else
        cpu->open->commands.at[cpu->open->commands.count++] = command;
}

void cpu_dispatch(void *state, void *program, const nam_push_constants *push, const uint32_t tiles[3]) {
    Dispatch dispatch = {program,
                         (const char *)(uintptr_t)push->arguments,
                         {push->size[0], push->size[1], push->size[2]},
                         .tiles = {tiles[0], tiles[1], tiles[2]}};
    Cpu *cpu = state;
    dispatch.locks = &cpu->locks;
    dispatch.crash = cpu->catches_crashes ? &cpu->crash : NULL;
    dispatch_plan(&dispatch, cpu->pool.size, cpu->cache_bytes);
    add(state, (Command){COMMAND_DISPATCH, .dispatch = dispatch, .units = dispatch_units(&dispatch),
                         .cost = dispatch_cost(&dispatch)});
}

void cpu_copy(void *state, Place to, Place from, uint64_t size) {
    add(state, (Command){COMMAND_COPY, .to = place_host(to), .from = place_host(from), .units = size, .cost = size});
}

void cpu_fill(void *state, Place to, uint64_t size, uint32_t word) {
    add(state, (Command){COMMAND_FILL, .to = place_host(to), .word = word, .units = size / sizeof word, .cost = size});
}

nam_status cpu_mark(void *state, uint32_t slot) {
    Cpu *cpu = state;
    cpu_barrier(cpu);
    add(cpu, (Command){COMMAND_MARK, .mark = &cpu->marks[slot], .units = 1, .cost = 1});
    cpu_barrier(cpu);
    return NAM_OK;
}

nam_status cpu_submit(void *state, uint64_t serial, bool for_host) {
    (void)for_host;
    Cpu *cpu = state;
    if (cpu->out_of_memory) return no_host_memory();
    if (cpu->runs_at_once) {
        for (size_t i = 0; i < cpu->open->commands.count; i++) {
            const Command *command = &cpu->open->commands.at[i];
            run_units(command, 0, command->units, 0);
            finish(cpu, command);
        }
        cpu->completed = cpu->submitted = serial;
        return NAM_OK;
    }
    TRY(pool_start(&cpu->pool));
    cpu->submitted = cpu->open->serial = serial;
    pthread_mutex_lock(&cpu->lock);
    bool is_idle = !cpu->oldest;
    *(is_idle ? &cpu->oldest : &cpu->newest->next) = cpu->open;
    cpu->newest = cpu->open;
    pthread_mutex_unlock(&cpu->lock);
    cpu->open = NULL;
    if (is_idle) pool_wake(&cpu->pool);
    return NAM_OK;
}

/* The next `begin` empties the list. */
void cpu_discard(void *state) { (void)state; }

static void sleep_until_complete(Cpu *cpu, uint64_t serial, double until) {
    pthread_mutex_lock(&cpu->lock);
    for (double now; cpu->completed < serial && (now = seconds_now()) < until;) {
        double whole, fraction = modf(fmin(until, now + LONGEST_SLEEP_SECONDS), &whole);
        struct timespec deadline = {(time_t)whole, (long)(fraction * 1e9)};
        pthread_cond_clockwait(&cpu->progress, &cpu->lock, CLOCK_MONOTONIC, &deadline);
    }
    pthread_mutex_unlock(&cpu->lock);
}

nam_status cpu_wait(void *state, uint64_t serial, double seconds, uint64_t *completed) {
    Cpu *cpu = state;
    if (cpu->completed < serial && seconds > 0) {
        double until = seconds_now() + seconds;
        if (!spin_until_past(&cpu->completed, serial - 1, SPIN_SECONDS)) sleep_until_complete(cpu, serial, until);
    }
    *completed = cpu->completed;
    return NAM_OK;
}

nam_status cpu_elapsed(void *state, uint32_t from_slot, uint32_t to_slot, double *seconds) {
    const Cpu *cpu = state;
    *seconds = cpu->marks[to_slot] - cpu->marks[from_slot];
    return NAM_OK;
}
