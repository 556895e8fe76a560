/* Modules from libraries that were built beforehand: reflection, nam_launch, and reloading while work goes on. This
 * program holds a static libnam, and the libraries need a shared one. */
#define _GNU_SOURCE
#include "common.h"

#include <libgen.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>

static char built[PATH_MAX];

static const char *library(int version) {
    static char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/effects_%d.so", built, version);
    return path;
}

/* Writes all but the last bytes of a version over the file that the tests reload. */
static void publish_part(int version, size_t missing) {
    static char image[1 << 20];
    FILE *file = fopen(library(version), "r");
    assert_non_null(file);
    size_t size = fread(image, 1, sizeof image, file);
    assert_true(feof(file) && !fclose(file));
    save("effects.so", image, missing < size ? size - missing : 0);
}

static void publish(int version) { publish_part(version, 0); }

static nam_module *load_first(void) {
    publish(1);
    nam_module *module = nam_module_load("effects.so", NULL);
    assert_loaded(module);
    return module;
}

/* The last of 0..7, scaled by 2. */
static uint32_t scaled(const nam_kernel *scale) {
    nam_vec(uint32_t) v = counting(test_device);
    assert_ok(LAUNCH(nam_launch, scale, nam_gpu_x(CELLS), &v.cells, &v.cells, &(uint32_t){2}));
    uint32_t last = element(v, 7);
    nam_vec_free(&v);
    return last;
}

static size_t count_lines(const char *path, const char *word) {
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    size_t count = 0;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) count += strstr(line, word) != NULL;
    fclose(file);
    return count;
}

static size_t mapped_modules(void) { return count_lines("/proc/self/maps", "nam module"); }

/* It comes first, since the libnam.so that it finds beside the library then serves the copies too. */
static void launches_each_kind_of_argument(void **state) {
    nam_module *module = nam_module_load(library(1), NULL);
    assert_loaded(module);
    assert_int_equal(scaled(nam_module_find(module, "scale")), 14);

    nam_vec(uint32_t) v = counting(test_device), turned = counting(test_device);
    assert_ok(LAUNCH(nam_launch, nam_module_find(module, "transpose"), nam_gpu_x(4), &(int){2}, &(int){4}, &v.ptr,
                     &turned.ptr));
    for (uint32_t i = 0; i < CELLS; i++) assert_int_equal(element(turned, i), i / 2 + i % 2 * 4);
    assert_ok(LAUNCH(nam_launch_unchecked, nam_module_find(module, "reverse"), nam_tiled(nam_gpu_x(CELLS), CELLS),
                     &v.slice_mut, &(void *){NAM_TILE_MEM}));
    assert_int_equal(element(v, 1), 6);
    for (int i = 0; i < 2; i++) {
        assert_ok(LAUNCH(nam_launch_unchecked, nam_module_find(module, "reverse"), nam_tiled(nam_gpu_x(CELLS), CELLS),
                         &v.slice_mut, NAM_TILE_MEM));
        assert_int_equal(element(v, 1), i ? 6 : 1);
    }

    *(uint32_t *)nam_module_symbol(module, "offset") = 30;
    assert_null(nam_module_symbol(module, "absent"));
    assert_ok(LAUNCH((nam_launch), (nam_module_find)(module, "advance"), nam_gpu_x(CELLS), &v.cells));
    assert_int_equal(element(v, 1), 36);
    nam_module_free(module);
}

static void checks_what_a_prototype_would(void **state) {
    nam_module *module = load_first();
    const nam_kernel *scale = nam_module_find(module, "scale");
    nam_vec(uint32_t) v = counting(test_device);
    uint32_t by = 3;
    nam_space space = nam_gpu_x(CELLS);
    assert_fails(1011, "takes 3 arguments after the space, but was given 2",
                 LAUNCH(nam_launch, scale, space, &v.cells, &v.cells));
    assert_fails(1011, "was given 4", LAUNCH(nam_launch, scale, space, &v.cells, &v.cells, &by, &by));
    assert_fails(1011, "argument `by` of `scale` is NULL", LAUNCH(nam_launch, scale, space, &v.cells, &v.cells, NULL));
    assert_null(nam_module_find(module, "absent"));
    assert_error(1012, "effects.so has no nam `absent`");
    assert_fails(1012, "kernel of nam_launch is NULL", LAUNCH(nam_launch, NULL, space, &by));
    assert_int_equal(nam_launch(NULL, scale, space, NULL, 3), 1011);
    assert_null(nam_module_find(NULL, "scale"));
    assert_null(nam_module_load(NULL, NULL));
    assert_int_equal(nam_module_reload(NULL), 1011);
    assert_int_equal(element(v, 1), 1);
    nam_module_free(module);
    nam_module_free(NULL);
}

static void checks_what_nam_run_does(void **state) {
    nam_module *module = load_first();
    const nam_kernel *scale = nam_module_find(module, "scale"), *reverse = nam_module_find(module, "reverse");
    nam_vec(uint32_t) v = counting(test_device), other = counting(test_device);
    uint32_t by = 3, *host = &by, *shifted = v.cells + 1;
    void *tile = NAM_TILE_MEM;
    nam_space space = nam_gpu_x(CELLS), tiled = nam_tiled(space, CELLS);
    assert_fails(1007, "overlap", LAUNCH(nam_launch, scale, nam_gpu_x(2), &v.cells, &shifted, &by));
    assert_fails(1008, "has 8 elements", LAUNCH(nam_launch, scale, nam_gpu_x(CELLS + 1), &v.cells, &v.cells, &by));
    assert_fails(1008, "the lengths in its type make 12",
                 LAUNCH(nam_launch, nam_module_find(module, "transpose"), nam_gpu_x(1), &(int){3}, &(int){4}, &v.ptr,
                        &other.ptr));
    assert_fails(1011, "host memory", LAUNCH(nam_launch, scale, space, &host, &v.cells, &by));
    assert_fails(1011, "a handle", LAUNCH(nam_launch, scale, space, v.cells, &v.cells, &by));
    assert_fails(1011, "not tile memory", LAUNCH(nam_launch, scale, space, &v.cells, &v.cells, NAM_TILE_MEM));
    assert_fails(3003, "has a space of", LAUNCH(nam_launch, scale, nam_gpu_x(SIZE_MAX), &v.cells, &v.cells, &by));
    assert_fails(1009, "writable slice", LAUNCH(nam_launch, reverse, tiled, &v.slice_mut, &tile));
    assert_fails(1011, "pass NAM_TILE_MEM", LAUNCH(nam_launch_unchecked, reverse, tiled, &v.slice_mut, &v.cells));
    assert_fails(1013, "has no tile", LAUNCH(nam_launch_unchecked, reverse, space, &v.slice_mut, &tile));
    assert_int_equal(element(v, 1), 1);

    nam_flow *flow = nam_flow_begin(test_device);
    nam_launch_options options = {.bytes = (size_t[]){32, 28, 0}};
    assert_fails(1008, "`out` of `scale` has 7 elements, but the launch needs 8",
                 nam_launch_with(flow, scale, &options, space, ARGUMENTS(&v.cells, &other.cells, &by)));
    nam_flow_cancel(flow);

    assert_ok(LAUNCH(nam_launch, nam_module_find(module, "fails"), space, &v.cells));
    nam_module_free(module);
    assert_fails(4001, "effects.c:", nam_wait(test_device));
}

static void assert_field(const nam_field *field, const char *name, nam_type_kind kind, size_t offset, size_t size) {
    assert_string_equal(field->name, name);
    assert_int_equal(field->type->kind, kind);
    assert_int_equal(field->offset, offset);
    assert_int_equal(field->type->size, size);
}

static void assert_parameter(const nam_parameter *parameter, const char *name, nam_parameter_kind kind,
                             const char *type, bool is_read_only) {
    assert_string_equal(parameter->name, name);
    assert_int_equal(parameter->kind, kind);
    assert_string_equal(parameter->type->name, type);
    assert_int_equal(parameter->is_read_only, is_read_only);
}

static void lists_nams_and_parameters(void **state) {
    static const char *const names[] = {"scale", "leaves", "advance", "reverse", "transpose", "fails", "reflected"};
    nam_module *module = load_first();
    assert_int_equal(nam_module_kernel_count(module), COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++) assert_string_equal(nam_module_kernel_at(module, i)->name, names[i]);
    assert_null(nam_module_kernel_at(module, COUNT_OF(names)));

    const nam_parameter *p = nam_module_find(module, "scale")->parameters;
    assert_parameter(p, "in", NAM_PARAMETER_CELL, "uint32_t", true);
    assert_parameter(p + 1, "out", NAM_PARAMETER_CELL, "uint32_t", false);
    assert_parameter(p + 2, "by", NAM_PARAMETER_VALUE, "uint32_t", true);
    assert_int_equal(p->type->kind, NAM_KIND_UNSIGNED);
    p = nam_module_find(module, "reverse")->parameters;
    assert_parameter(p, "all", NAM_PARAMETER_SLICE, "uint32_t", false);
    assert_parameter(p + 1, "tile", NAM_PARAMETER_TILE, "uint32_t", false);
    p = nam_module_find(module, "transpose")->parameters;
    assert_parameter(p + 2, "from", NAM_PARAMETER_ARRAY, "uint32_t", true);
    assert_parameter(p + 3, "row", NAM_PARAMETER_ROW, "uint32_t", false);
    p = nam_module_find(module, "reflected")->parameters;
    assert_parameter(p, "w", NAM_PARAMETER_VALUE, "world", true);
    assert_parameter(p + 1, "sum", NAM_PARAMETER_ATOMIC, "float", false);
    assert_parameter(p + 2, "level", NAM_PARAMETER_PER_TILE, "int8_t", true);
    nam_module_free(module);
}

static void lists_the_fields_of_structs(void **state) {
    nam_module *module = load_first();
    const nam_type *world = nam_module_find(module, "reflected")->parameters->type;
    assert_int_equal(world->count, 2);
    assert_field(&world->fields[0], "bodies", NAM_KIND_SLICE, 0, 16);
    assert_field(&world->fields[1], "pace", NAM_KIND_ENUM, 16, 4);
    assert_true(world->fields[0].type->is_read_only);

    const nam_type *body = world->fields[0].type->element;
    const nam_field *f = body->fields;
    assert_string_equal(body->name, "body");
    assert_true(body->kind == NAM_KIND_STRUCT && body->size == 48 && body->align == 8 && body->count == 6);
    assert_field(f, "at", NAM_KIND_STRUCT, 0, 12);
    assert_field(&f->type->fields[2], "z", NAM_KIND_FLOAT, 8, 4);
    assert_field(f + 1, "spin", NAM_KIND_ARRAY, 16, 16);
    assert_true(f[1].type->count == 2 && f[1].type->element->size == 8);
    assert_field(f + 2, "charge", NAM_KIND_SIGNED, 32, 2);
    assert_field(f + 3, "is_neutral", NAM_KIND_BOOL, 32, 1);
    assert_field(f + 4, "kind", NAM_KIND_UNSIGNED, 34, 4);
    assert_true(f[4].first_bit == 3 && f[4].bit_count == 5);
    assert_field(f + 5, "next", NAM_KIND_POINTER, 40, 8);
    assert_null(f[5].type->element);
    nam_module_free(module);
}

static void kernels_follow_a_reload(void **state) {
    nam_module *module = load_first();
    const nam_kernel *scale = nam_module_find(module, "scale"), *leaves = nam_module_find(module, "leaves");
    uint64_t first = scale->version;
    publish(1);
    assert_ok(nam_module_reload(module));
    assert_int_equal(nam_module_version(module), 1);
    publish(2);
    assert_ok(nam_module_reload(module));
    assert_int_equal(nam_module_version(module), 2);
    assert_int_equal(scaled(scale), 15);

    publish(3);
    assert_ok(nam_module_reload(module));
    nam_vec(uint32_t) v = counting(test_device);
    nam_space space = nam_gpu_x(CELLS);
    assert_fails(1012, "has removed `leaves`", LAUNCH(nam_launch, leaves, space, &v.cells));
    assert_fails(1012, "has changed the parameters of `scale`",
                 LAUNCH(nam_launch, scale, space, &v.cells, &v.cells, &(uint32_t){2}));
    assert_int_equal(scale->parameters[2].type->kind, NAM_KIND_UNSIGNED);
    assert_ptr_equal(nam_module_find(module, "scale"), scale);
    assert_int_equal(scale->parameters[2].type->kind, NAM_KIND_FLOAT);
    assert_ok(LAUNCH(nam_launch, scale, space, &v.cells, &v.cells, &(float){1.5f}));
    assert_int_equal(element(v, 4), 6);

    nam_flow *flow = nam_flow_begin(test_device);
    assert_fails(1012, "has changed the parameters",
                 nam_launch_with(flow, scale, &(nam_launch_options){.version = first}, space,
                                 ARGUMENTS(&v.cells, &v.cells, &(uint32_t){2})));
    nam_flow_cancel(flow);
    nam_module_free(module);
}

static void a_broken_file_leaves_the_old_code(void **state) {
    nam_module *module = load_first();
    const nam_kernel *scale = nam_module_find(module, "scale");
    for (size_t missing = 1; missing < 1 << 24; missing *= 4) {
        publish_part(2, missing);
        assert_int_equal(nam_module_reload(module), NAM_ERROR_MODULE);
    }
    unlink("effects.so");
    test_errors.count = 0;
    for (int i = 0; i < 3; i++) assert_fails(1015, "No such file", nam_module_reload(module));
    assert_int_equal(test_errors.count, 1);
    assert_int_equal(scaled(scale), 14);
    publish(2);
    assert_ok(nam_module_reload(module));
    assert_ok(nam_module_reload(module));
    assert_int_equal(scaled(scale), 15);
    nam_module_free(module);
    assert_null(nam_module_load(".", NULL));
    assert_error(1015, "not a regular file");
}

static void recorded_work_keeps_its_code(void **state) {
    assert_ok(nam_wait(test_device));
    assert_int_equal(mapped_modules(), 0);
    nam_module *module = load_first();
    const nam_kernel *scale = nam_module_find(module, "scale"), *advance = nam_module_find(module, "advance");
    nam_vec(uint32_t) v = counting(test_device);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_launch(flow, scale, nam_gpu_x(CELLS), ARGUMENTS(&v.cells, &v.cells, &(uint32_t){1}));
    nam_step step = nam_flow_step(flow);
    nam_replay *replay = nam_flow_keep(flow);
    assert_ok(nam_replay_set(replay, step, scale, NULL, ARGUMENTS(&v.cells, &v.cells, &(uint32_t){2})));

    flow = nam_flow_begin(test_device);
    nam_launch(flow, advance, nam_gpu_x(CELLS), ARGUMENTS(&v.cells));
    publish(2);
    assert_ok(nam_module_reload(module));
    nam_launch(flow, advance, nam_gpu_x(CELLS), ARGUMENTS(&v.cells));
    assert_fails(1011, "record it again after a reload",
                 nam_replay_set(replay, step, scale, NULL, ARGUMENTS(&v.cells, &v.cells, &(uint32_t){3})));
    nam_module_free(module);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_replay_run(replay));
    assert_int_equal(element(v, 1), 2 * 301);

    assert_ok(nam_wait(test_device));
    assert_true(mapped_modules() > 0);
    nam_replay_free(replay);
    assert_ok(nam_wait(test_device));
    assert_int_equal(mapped_modules(), 0);
}

static atomic_bool is_over;

/* Gives the count of wrong results. */
static void *launch_until_over(void *scale) {
    size_t wrong = 0;
    while (!is_over) {
        nam_vec(uint32_t) v = counting(test_device);
        uint32_t out[CELLS] = {0};
        nam_flow *flow = nam_flow_begin(test_device);
        nam_launch(flow, scale, nam_gpu_x(CELLS), ARGUMENTS(&v.cells, &v.cells, &(uint32_t){2}));
        wrong += nam_flow_end(flow) || nam_read(v, out) || out[0] > 1 || out[7] != 14 + out[0];
        nam_vec_free(&v);
    }
    return (void *)wrong;
}

static void threads_launch_during_reloads(void **state) {
    nam_module *module = load_first();
    pthread_t threads[2];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, launch_until_over, (void *)nam_module_find(module, "scale")),
                         0);
    for (int i = 0; i < 40; i++) {
        publish(2 - i % 2);
        assert_ok(nam_module_reload(module));
        usleep(500);
    }
    is_over = true;
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *wrong;
        assert_int_equal(pthread_join(threads[i], &wrong), 0);
        assert_null(wrong);
    }
    nam_module_free(module);
}

static size_t heap_in_use(void) { return mallinfo2().uordblks + mallinfo2().hblkhd; }

/* A replay is fused at once, so each round makes a fused program too. Drivers keep what they compile, up to bounds of
 * their own, and take long over it. So only the cpu device does all the rounds, and has its heap measured. */
static void a_thousand_reloads_leak_nothing(void **state) {
    nam_module *module = load_first();
    const nam_kernel *scale = nam_module_find(module, "scale");
    nam_vec(uint32_t) in = counting(test_device), out = counting(test_device);
    bool is_cpu = strstr(nam_info(test_device)->driver, "Nam ");
    size_t heap = 0, files = 0, maps = 0;
    for (int i = -10; i < (is_cpu ? 1000 : 10); i++) {
        if (!i) heap = heap_in_use(), files = count_entries("/proc/self/fd"), maps = mapped_modules();
        publish(1 + (i & 1));
        assert_ok(nam_module_reload(module));
        nam_flow *flow = nam_flow_begin(test_device);
        nam_launch(flow, scale, nam_gpu_x(CELLS), ARGUMENTS(&in.cells, &out.cells, &(uint32_t){2}));
        nam_launch(flow, scale, nam_gpu_x(CELLS), ARGUMENTS(&out.cells, &out.cells, &(uint32_t){1}));
        nam_replay *replay = nam_flow_keep(flow);
        assert_ok(nam_replay_run(replay));
        nam_replay_free(replay);
        assert_int_equal(element(out, 7), 14 + 2 * (i & 1));
    }
    assert_int_equal(count_entries("/proc/self/fd"), files);
    assert_int_equal(mapped_modules(), maps);
    if (is_cpu) assert_in_range(heap_in_use(), 0, heap + 8000); /* less than one allocation for each round */
    nam_module_free(module);
}

static void a_forked_child_keeps_the_module(void **state) {
    nam_module *module = load_first();
    const nam_kernel *scale = nam_module_find(module, "scale");
    assert_int_equal(scaled(scale), 14);
    publish(2);
    pid_t child = fork();
    if (!child) {
        test_device = nam_open(&(nam_options){.device = "cpu"});
        _exit(nam_module_reload(module) || scaled(scale) != 15);
    }
    assert_exits_cleanly(child);
    assert_int_equal(scaled(scale), 14);
    nam_module_free(module);
}

int main(void) {
    char self[PATH_MAX];
    setenv("MESA_SHADER_CACHE_DISABLE", "true", true); /* whose thread would have files open as they are counted */
    if (!realpath("/proc/self/exe", self)) return 1;
    snprintf(built, sizeof built, "%s/modules", dirname(self));
    if (access(library(1), R_OK)) strcpy(built, BUILT_IN);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(launches_each_kind_of_argument),    cmocka_unit_test(checks_what_a_prototype_would),
        cmocka_unit_test(checks_what_nam_run_does),          cmocka_unit_test(lists_nams_and_parameters),
        cmocka_unit_test(lists_the_fields_of_structs),       cmocka_unit_test(kernels_follow_a_reload),
        cmocka_unit_test(a_broken_file_leaves_the_old_code), cmocka_unit_test(recorded_work_keeps_its_code),
        cmocka_unit_test(threads_launch_during_reloads),     cmocka_unit_test(a_thousand_reloads_leak_nothing),
        cmocka_unit_test(a_forked_child_keeps_the_module)};
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
