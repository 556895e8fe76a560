/* The search is a coordinate descent: each rival differs from the best form so far in one thing. Launches of one nam
 * may differ in cost, so the two forms take turns, and the rival must win nearly every pair. */
#include "tuner.h"

#include "cache/disk_cache.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TUNINGS = 16, MOST_RESTARTS = 2, PAIRS = 8, MOST_LOSSES = 1, RING_SAMPLES = TUNER_MARKS / 2 };

/* A shorter dispatch is mostly overhead. */
#define FEWEST_CELLS (UINT64_C(1) << 12)
static const double SHORTEST_SECONDS = 15e-6, SECONDS_BEFORE_TRIALS = 2e-3;

/* The rival's time over the best form's: to win in all, and to be dropped at once. */
static const double WINNING_RATIO = 0.985, HOPELESS_RATIO = 1.25;

typedef enum { WATCHING, CHOOSING_RIVAL, COMPILING, RACING, SETTLED } Phase;

typedef struct {
    Form form;
    const Program *program; /* NULL for the form that the launch comes with */
} Entrant;

/* Launches that are alike in these are tuned as one. */
typedef struct {
    Form usual;
    SlotFacts slots;
    uint32_t has_derived_tile, magnitudes[3]; /* the base-2 logarithm of each size */
} Likeness;

typedef struct Tuning {
    struct Tuning *next;
    Likeness likeness;
    SteadyValues steady;
    uint64_t launches, record; /* the key in the disk cache, or 0 */
    double seconds;            /* of one launch; 0 until it has been timed */
    Phase phase;
    Entrant best, rival;
    bool is_recalled; /* the rival is a winner from the disk cache */
    unsigned restarts, variation;
    unsigned race, started;  /* the number of the race, and of its samples so far */
    double paces[2 * PAIRS]; /* seconds for each cell; 0 until known */
} Tuning;

/* A timed launch in flight. Each place in the ring has two mark slots. */
typedef struct {
    Tuning *tuning; /* NULL if its kernel has gone */
    unsigned race, index;
    uint64_t serial, cells;
} Sample;

typedef struct {
    Kernel *kernel; /* NULL if there is no thread to join */
    Tuning *tuning;
    const nam_variant *variant;
    uint32_t tile[3], traits;
    nam_fixed_values fixed;
    pthread_t thread;
    const Program *program; /* NULL if it could not be compiled */
    atomic_bool is_done;
} Compilation;

typedef struct Tuner {
    Compilation compilation;
    bool is_joining, is_stopped;
    uint64_t first, end; /* the samples in flight, by number */
    Sample ring[RING_SAMPLES];
} Tuner;

static bool has_thresholds(const Device *device) { return device->adapter.abilities & ABILITY_FUSION_THRESHOLDS; }

static bool is_worth_watching(const Device *device, const Launch *launch) {
    if (!(device->adapter.abilities & ABILITY_TUNING)) return false;
    if (has_thresholds(device) && (grid_volume(launch->grid.size) < FEWEST_CELLS || !device->adapter.info.is_gpu))
        return false;
    return !launch->grid.stack_stride && !(grid_traits(&launch->grid) & NAM_TRAIT_LARGE);
}

/* NULL for a launch of one kind too many. */
static Tuning *find_tuning(const Launch *launch) {
    Likeness likeness = {form_of(launch), launch->slots, .has_derived_tile = launch->grid.has_derived_tile};
    likeness.slots.offsets = (likeness.slots.offsets % 16) != 0; /* no variant asks for more */
    for (int axis = 0; axis < 3; axis++)
        likeness.magnitudes[axis] = 31 - (uint32_t)__builtin_clz(launch->grid.size[axis]);
    Tuning **link = &launch->kernel->tunings;
    for (unsigned count = 0; *link; link = &(*link)->next) {
        if (!memcmp(&(*link)->likeness, &likeness, sizeof likeness)) return *link;
        if (++count == MOST_TUNINGS) return NULL;
    }
    if (!(*link = calloc(1, sizeof **link))) return NULL;
    **link = (Tuning){.likeness = likeness, .best.form = likeness.usual};
    steady_values_start(&(*link)->steady, launch);
    return *link;
}

/* ---- Compiling ---- */

static void *compile(void *argument) {
    Compilation *job = argument;
    if (kernel_program(job->kernel, job->variant, job->tile, job->traits, &job->fixed, &job->program))
        job->program = NULL;
    job->is_done = true;
    return NULL;
}

/* Returns false if the form does not suit the launch. The thread blocks all signals, which are the program's. */
static bool start_compiling(Tuner *tuner, Tuning *tuning, Launch launch, Form form) {
    const nam_variant *variant = form_apply(&form, &launch);
    if (!variant) return false;
    Compilation *job = &tuner->compilation;
    *job =
        (Compilation){launch.kernel,
                      tuning,
                      variant,
                      {form.tile[0], form.tile[1], form.tile[2]},
                      .traits = grid_traits(&launch.grid) | (form.has_locals_in_tile ? NAM_TRAIT_LOCALS_IN_TILE : 0)};
    if (form.fixes_values) job->fixed = steady_values_for(&tuning->steady, launch.kernel, variant);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&job->thread, NULL, compile, job)) job->kernel = NULL;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!job->kernel) return false;
    launch.kernel->open_uses++;
    tuning->rival = (Entrant){.form = form};
    tuning->phase = COMPILING;
    return true;
}

/* Samples that are still in flight will not count. */
static void enter_phase(Tuning *tuning, Phase phase) {
    tuning->phase = phase;
    tuning->race++;
    tuning->started = 0;
    memset(tuning->paces, 0, sizeof tuning->paces);
}

/* After the thread has been joined. */
static void finish_compiling(Compilation *job) {
    Tuning *tuning = job->tuning;
    job->kernel->open_uses--;
    job->kernel = NULL;
    tuning->rival.program = job->program;
    if (tuning->is_recalled && job->program) tuning->best = tuning->rival;
    enter_phase(tuning, tuning->is_recalled ? SETTLED : job->program ? RACING : CHOOSING_RIVAL);
}

void tuner_await_compiler(KernelCache *cache, bool stops) {
    Tuner *tuner = cache->tuner;
    if (!tuner) return;
    tuner->is_stopped |= stops;
    if (!tuner->compilation.kernel || tuner->is_joining) return;
    tuner->is_joining = true;
    device_unlock(cache->device);
    pthread_join(tuner->compilation.thread, NULL);
    device_lock(cache->device);
    tuner->is_joining = false;
    finish_compiling(&tuner->compilation);
}

/* ---- The disk cache ---- */

static uint64_t record_key(const Tuning *tuning, const Launch *launch) {
    const Kernel *kernel = launch->kernel;
    const Adapter *adapter = &kernel->device->adapter;
    nam_fixed_values fixed = steady_values_for(&tuning->steady, kernel, launch->program->variant);
    uint64_t key = disk_cache_hash(DISK_CACHE_START, kernel->descriptor, kernel->descriptor->size);
    key = disk_cache_hash(key, adapter->name, strlen(adapter->name));
    key = disk_cache_hash(key, adapter->driver, strlen(adapter->driver));
    key = disk_cache_hash(key, &fixed, sizeof fixed);
    return disk_cache_hash(key, &tuning->likeness, sizeof tuning->likeness);
}

static void recall(Tuning *tuning, const Launch *launch) {
    if (!(launch->kernel->device->adapter.abilities & ABILITY_DISK_CACHE)) return;
    size_t size = 0;
    Form *form = disk_cache_load(tuning->record = record_key(tuning, launch), &size);
    if (form && size == sizeof *form) {
        tuning->is_recalled = true;
        tuning->rival.form = *form;
        tuning->phase = memcmp(form, &tuning->best.form, size) != 0 ? CHOOSING_RIVAL : SETTLED;
    }
    free(form);
}

/* ---- The search ---- */

static void choose_rival(Tuner *tuner, Tuning *tuning, const Launch *launch) {
    if (tuning->is_recalled) {
        if (!start_compiling(tuner, tuning, *launch, tuning->rival.form)) tuning->phase = SETTLED;
        return;
    }
    for (Form form = tuning->best.form; form_vary(&form, launch, tuning->variation++); form = tuning->best.form)
        if (memcmp(&form, &tuning->best.form, sizeof form) != 0 && start_compiling(tuner, tuning, *launch, form))
            return;
    tuning->phase = SETTLED;
    if (tuning->record) disk_cache_store(tuning->record, &tuning->best.form, sizeof(Form));
}

/* The order is ABBA, which cancels a drift, and an alternation in the program's own work. */
static bool is_rivals_turn(unsigned index) { return (index + 1) & 2; }

static void judge_race(Tuning *tuning) {
    double of_best = 0, of_rival = 0;
    unsigned losses = 0, index = 0;
    for (; index < 2 * PAIRS && tuning->paces[index] && tuning->paces[index + 1]; index += 2) {
        double rival = tuning->paces[index + !is_rivals_turn(index)],
               best = tuning->paces[index + is_rivals_turn(index)];
        of_best += best, of_rival += rival;
        losses += rival >= best;
    }
    bool is_lost = losses > MOST_LOSSES || of_rival > HOPELESS_RATIO * of_best;
    if (!is_lost && index < 2 * PAIRS) return;
    if (!is_lost && of_rival < WINNING_RATIO * of_best) tuning->best = tuning->rival;
    enter_phase(tuning, CHOOSING_RIVAL);
}

static uint32_t first_slot(uint64_t sample) { return MARK_SLOTS - TUNER_MARKS + 2 * (uint32_t)(sample % RING_SAMPLES); }

static void take_sample(const Sample *sample, double seconds) {
    Tuning *tuning = sample->tuning;
    if (tuning->race != sample->race) return;
    if (tuning->phase == WATCHING) tuning->seconds = seconds;
    if (tuning->phase != RACING) return;
    tuning->paces[sample->index] = seconds / (double)sample->cells;
    judge_race(tuning);
}

static void collect(Tuner *tuner, Device *device) {
    for (; tuner->first < tuner->end; tuner->first++) {
        const Sample *sample = &tuner->ring[tuner->first % RING_SAMPLES];
        if (sample->serial > device->queue.completed) break;
        double seconds = 0;
        uint32_t slot = first_slot(tuner->first);
        if (sample->tuning && !device->backend->elapsed(device->state, slot, slot + 1, &seconds))
            take_sample(sample, seconds > 1e-9 ? seconds : 1e-9);
    }
    Compilation *job = &tuner->compilation;
    if (!job->kernel || !job->is_done || tuner->is_joining) return;
    pthread_join(job->thread, NULL);
    finish_compiling(job);
}

void tuner_drop_unsubmitted(KernelCache *cache) {
    Tuner *tuner = cache->tuner;
    while (tuner && tuner->first < tuner->end &&
           tuner->ring[(tuner->end - 1) % RING_SAMPLES].serial > cache->device->queue.submitted) {
        Tuning *tuning = tuner->ring[--tuner->end % RING_SAMPLES].tuning;
        if (tuning) enter_phase(tuning, tuning->phase);
    }
}

static bool has_stale_values(const Tuning *tuning, const Entrant *entrant, const Kernel *kernel) {
    if (!entrant->program || !entrant->program->fixed.members) return false;
    return entrant->program->fixed.members &
           ~steady_values_for(&tuning->steady, kernel, entrant->program->variant).members;
}

/* A form is of no more use once a value that it has fixed changes. The search then starts again, without that value. */
static void drop_stale_forms(Tuning *tuning, const Kernel *kernel) {
    bool is_racing = tuning->phase == RACING;
    if (!has_stale_values(tuning, &tuning->best, kernel) &&
        !(is_racing && has_stale_values(tuning, &tuning->rival, kernel)))
        return;
    tuning->best = (Entrant){.form = tuning->likeness.usual};
    tuning->variation = 0;
    tuning->is_recalled = false;
    tuning->record = 0;
    if (++tuning->restarts == MOST_RESTARTS)
        tuning->steady.changed_words = UINT64_MAX, tuning->steady.changed_axes = UINT32_MAX;
    if (tuning->phase != COMPILING) enter_phase(tuning, CHOOSING_RIVAL);
}

static void advance(Tuner *tuner, Tuning *tuning, const Launch *launch) {
    const Device *device = launch->kernel->device;
    if (++tuning->launches == 2) recall(tuning, launch);
    if (tuning->phase == WATCHING && tuning->seconds) {
        if (has_thresholds(device) && tuning->seconds < SHORTEST_SECONDS)
            tuning->phase = SETTLED;
        else if (!has_thresholds(device) || (double)tuning->launches * tuning->seconds >= SECONDS_BEFORE_TRIALS)
            tuning->phase = CHOOSING_RIVAL;
    }
    if (tuning->phase == CHOOSING_RIVAL && !tuner->compilation.kernel && !tuner->is_stopped)
        choose_rival(tuner, tuning, launch);
}

/* A race goes past its first pair only when that is known, since a rival may be very slow. */
static bool wants_sample(const Tuning *tuning) {
    if (tuning->phase == WATCHING) return tuning->launches > 1 && !tuning->started;
    return tuning->phase == RACING && tuning->started < (tuning->paces[1] ? 2 * PAIRS : 2);
}

/* A form that does not suit this very launch leaves it as it is. */
static void take_form(const Entrant *entrant, Launch *launch) {
    Launch changed = *launch;
    if (!entrant->program || form_apply(&entrant->form, &changed) != entrant->program->variant) return;
    *launch = changed;
    launch->program = entrant->program;
}

Advice tuner_advise(KernelCache *cache, Launch *launch, bool may_time) {
    Device *device = cache->device;
    if (!is_worth_watching(device, launch)) return (Advice){0};
    Tuner *tuner = cache->tuner = cache->tuner ?: calloc(1, sizeof *tuner);
    Tuning *tuning = tuner ? find_tuning(launch) : NULL;
    if (!tuning) return (Advice){0};
    collect(tuner, device);
    steady_values_update(&tuning->steady, launch);
    drop_stale_forms(tuning, launch->kernel);
    advance(tuner, tuning, launch);

    Advice advice = {.slot = first_slot(tuner->end), .is_unsettled = tuning->phase != SETTLED};
    advice.is_timed = may_time && wants_sample(tuning) && tuner->end - tuner->first < RING_SAMPLES;
    bool is_rivals = advice.is_timed && tuning->phase == RACING && is_rivals_turn(tuning->started);
    take_form(is_rivals ? &tuning->rival : &tuning->best, launch);
    if (advice.is_timed)
        tuner->ring[tuner->end++ % RING_SAMPLES] = (Sample){
            tuning, tuning->race, tuning->started++, device->queue.submitted + 1, grid_volume(launch->grid.size)};
    return advice;
}

void tuner_forget(KernelCache *cache, Kernel *kernel) {
    for (Tuning *tuning = kernel->tunings, *next; tuning; tuning = next) {
        for (Sample *sample = cache->tuner->ring; sample < cache->tuner->ring + RING_SAMPLES; sample++)
            if (sample->tuning == tuning) sample->tuning = NULL;
        next = tuning->next;
        free(tuning);
    }
}
