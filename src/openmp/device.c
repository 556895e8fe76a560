#include "device.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A flow is submitted once it has enough tasks and its first region comes round again, so that a loop's flows are
 * alike, and fuse alike. */
enum { ENOUGH_TASKS = 32, MOST_TASKS = 256 };

enum { MAX_DEVICES = 64, OMP_INITIAL_DEVICE = -1 };

static Device devices[MAX_DEVICES];
static int count;
static atomic_bool is_listed, waits_at_once, is_exiting;

/* libnam's threads read clocks too, and must never wait for their own work. So only the thread that loaded this library
 * and those that have used a device count as the program's. */
static _Thread_local bool is_programs_thread, is_inside;

static cpu_set_t first_cores; /* that the process could use before libomp bound any thread; none if unknown */

__attribute__((constructor)) static void note_first_thread(void) {
    is_programs_thread = true;
    if (sched_getaffinity(0, sizeof first_cores, &first_cores)) CPU_ZERO(&first_cores);
}

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value && value[0] ? value : NULL;
}

static size_t number_setting(const char *name) {
    const char *value = setting(name);
    if (!value) return 0;
    char *end;
    errno = 0;
    unsigned long long number = strtoull(value, &end, 10);
    if (errno || *end || value[0] == '-')
        fatal(NAM_ERROR_LIMIT, "%s is \"%.40s\", which is not a number" HELP "give it in decimal digits", name, value);
    return number;
}

static void add_device(const char *request, size_t length) {
    if (count == MAX_DEVICES) return;
    devices[count] =
        (Device){count, request ? must_have(strndup(request, length)) : NULL, .lock = PTHREAD_MUTEX_INITIALIZER};
    count++;
}

static void add_gpus(bool are_integrated) {
    for (size_t i = 0; i < nam_device_count(); i++) {
        const nam_device_info *info = nam_device_at(i);
        char index[24];
        if (info->is_gpu && info->is_integrated == are_integrated)
            add_device(index, (size_t)snprintf(index, sizeof index, "%zu", i));
    }
}

/* Without a setting, the first is the one that nam_open would choose, and the rest are the GPUs of the same kind. */
static void add_devices(void) {
    const char *list = setting("NAM_OPENMP_DEVICES");
    for (size_t length; list && *(list += strspn(list, ",")); list += length)
        add_device(list, length = strcspn(list, ","));
    if (!count && setting("NAM_DEVICE")) add_device(NULL, 0);
    if (!count) add_gpus(false);
    if (!count) add_gpus(true);
    if (count) return;
    fputs(
        "nam: note: no GPU was found, so target regions run on the cpu device; NAM_DEVICE=cpu says that you mean it\n",
        stderr);
    add_device("cpu", strlen("cpu"));
}

static void list_devices(void) {
    if (__kmpc_get_target_offload() != OFFLOAD_DISABLED) add_devices();
    waits_at_once = number_setting("NAM_OPENMP_WAIT");
    is_listed = true;
}

int device_count(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!is_listed) pthread_once(&once, list_devices);
    return count;
}

bool is_host(int64_t number) { return number == device_count() || number == OMP_INITIAL_DEVICE; }

static void lock(Device *device) {
    is_inside = true;
    pthread_mutex_lock(&device->lock);
}

void device_leave(Device *device) {
    if (waits_at_once) device_wait(device);
    pthread_mutex_unlock(&device->lock);
    current_site = NULL;
    is_inside = false;
}

void devices_visit(void (*visit)(Device *device, const void *context), const void *context) {
    for (int i = 0; is_listed && i < count; i++) {
        lock(&devices[i]);
        if (devices[i].nam) visit(&devices[i], context);
        device_leave(&devices[i]);
    }
}

void devices_wait(void) {
    for (int i = 0; is_listed && !is_inside && i < count; i++) {
        if (!devices[i].is_busy) continue;
        lock(&devices[i]);
        device_wait(&devices[i]);
        device_leave(&devices[i]);
    }
}

void nam_omp_settle_(void) {
    if (!is_programs_thread) return;
    int error = errno;
    devices_wait();
    errno = error;
}

/* The devices stay open, for the exit handlers and destructors that run later. */
static void finish_at_exit(void) {
    waits_at_once = is_exiting = true;
    devices_wait();
}

/* A software driver compiles as it runs, and adds exit handlers meanwhile that take its compiler down before ours. */
static void precede_exit_handlers(void *unused) {
    (void)unused;
    devices_wait();
}

bool exit_has_begun(void) { return is_exiting; }

/* The work is the parent's, and libnam refuses the parent's devices. */
IN_FORKED_CHILD {
    for (int i = 0; i < count; i++) {
        pthread_mutex_init(&devices[i].lock, NULL);
        devices[i].flow = NULL;
        devices[i].is_busy = false;
    }
}

/* The cpu device starts its threads for the first work that is worth sharing. */
static void start_threads(nam_device *nam) {
    nam_flow *flow = nam_flow_begin(nam);
    nam_fill(flow, nam_flow_scratch(flow, char, 64 * KIB), 0);
    nam_flow_end(flow);
}

/* Under OMP_PROC_BIND this thread has one core, and the device's threads would inherit that. The exit handler is added
 * after libnam's and the driver's, so that it runs before them. */
static void open_device(Device *device) {
    nam_options options = {device->request, on_device_error, .stack_bytes = number_setting("NAM_OPENMP_STACK_BYTES"),
                           .heap_bytes = number_setting("NAM_OPENMP_HEAP_BYTES")};
    cpu_set_t own;
    bool is_bound = omp_get_proc_bind() && !sched_getaffinity(0, sizeof own, &own) &&
                    !sched_setaffinity(0, sizeof first_cores, &first_cores);
    device->nam = nam_open(&options);
    if (is_bound) start_threads(device->nam);
    if (is_bound) sched_setaffinity(0, sizeof own, &own);
    atexit(finish_at_exit);
    if (device->nam && !nam_info(device->nam)->is_gpu && gettid() == getpid())
        add_thread_destructor(precede_exit_handlers, NULL, &count);
}

Device *device_enter(int64_t number, const Ident *site) {
    if (is_host(number) || !count) return NULL;
    current_site = site;
    if (number < 0 || number > count)
        fatal(NAM_ERROR_NO_DEVICE,
              "there is no device %" PRId64 ": the last is %d, and %d is the host" HELP
              "check the device clause, omp_set_default_device and OMP_DEFAULT_DEVICE",
              number, count - 1, count);
    Device *device = &devices[number];
    is_programs_thread = true;
    lock(device);
    if (!device->nam) open_device(device);
    return device;
}

nam_flow *device_flow(Device *device, const void *region) {
    bool comes_round = region && region == device->first_region;
    if (device->task_count >= (comes_round ? ENOUGH_TASKS : MOST_TASKS)) device_submit(device);
    if (!device->flow) device->flow = nam_flow_begin(device->nam);
    if (!device->first_region) device->first_region = region;
    device->task_count++;
    if (region) device->has_regions = true;
    atomic_store_explicit(&device->is_busy, true, memory_order_release);
    return device->flow;
}

void device_submit(Device *device) {
    if (device->flow) nam_flow_end(device->flow);
    device->flow = NULL;
    device->task_count = 0;
    device->first_region = NULL;
}

/* Waiting for a second lock could deadlock, so a device that another thread holds is passed over. */
void devices_submit_others(const Device *device) {
    for (Device *other = devices; other < devices + count; other++) {
        if (other == device || !other->is_busy || pthread_mutex_trylock(&other->lock)) continue;
        device_submit(other);
        pthread_mutex_unlock(&other->lock);
    }
}

void device_wait(Device *device) {
    if (!device->is_busy) return;
    device_submit(device);
    devices_submit_others(device);
    nam_wait(device->nam);
    device->freed_bytes = 0;
    device->has_regions = false;
    device->is_busy = false;
}
