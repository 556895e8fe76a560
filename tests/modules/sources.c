/* Modules from source: what a reload notices, what the cache keeps, and what reaches namcc. */
#define _GNU_SOURCE
#include "common.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

#define FLAGS(...) ((const char *[]){__VA_ARGS__, NULL})
#define SETTING(value) "#include <nam.h>\nNAM void set(const nam_space *s, uint32_t *out) { *out = " value "; }\n"

static void write_text(const char *path, const char *text) { save(path, text, strlen(text)); }

static uint32_t result_of(nam_module *module) {
    assert_loaded(module);
    nam_vec(uint32_t) v = counting(test_device);
    assert_ok(LAUNCH(nam_launch, nam_module_find(module, "set"), nam_gpu_x(1), &v.cells));
    return element(v, 0);
}

static uint32_t after_reload(nam_module *module) {
    assert_ok(nam_module_reload(module));
    return result_of(module);
}

static uint32_t only_result_of(nam_module *module) {
    uint32_t result = result_of(module);
    nam_module_free(module);
    return result;
}

/* Whether any child has ended since the last call. */
static bool has_compiled(void) {
    static long last;
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    bool has_grown = usage.ru_minflt != last;
    last = usage.ru_minflt;
    return has_grown;
}

static void reloads_sources_and_headers(void **state) {
    write_text("one.h", "#define ONE 1\n");
    write_text("edited.c", "#include \"one.h\"\n" SETTING("ONE + EXTRA"));
    nam_module *module = nam_module_load("edited.c", FLAGS("-DEXTRA=10", "-Werror"));
    assert_int_equal(result_of(module), 11);
    assert_true(has_compiled());
    write_text("one.h", "#define ONE 1\n");
    assert_int_equal(chdir("/"), 0);
    assert_int_equal(after_reload(module), 11);
    assert_false(has_compiled());

    struct stat before;
    assert_true(!chdir(scratch) && !stat("one.h", &before));
    write_text("one.h", "#define ONE 2\n");
    assert_int_equal(utimensat(AT_FDCWD, "one.h", (struct timespec[]){before.st_atim, before.st_mtim}, 0), 0);
    assert_int_equal(chdir("/"), 0);
    assert_int_equal(after_reload(module), 12);
    assert_int_equal(chdir(scratch), 0);
    nam_module_free(module);
}

static void a_broken_edit_leaves_the_old_code(void **state) {
    write_text("broken.c", SETTING("1"));
    nam_module *module = nam_module_load("broken.c", NULL);
    write_text("broken.c", "#include \"later.h\"\n" SETTING("LATER"));
    test_errors.count = 0;
    assert_fails(1015, "'later.h' file not found", nam_module_reload(module));
    has_compiled();
    assert_fails(1015, "'later.h' file not found", nam_module_reload(module));
    assert_false(has_compiled());
    assert_int_equal(test_errors.count, 1);

    write_text("later.h", "#warning first\n#define LATER 2\nint oops = ;\n");
    assert_fails(1015, "later.h:3:12: error: expected expression", nam_module_reload(module));
    assert_string_equal(nam_last_error()->file, "./later.h");
    assert_int_equal(nam_last_error()->line, 3);
    assert_int_equal(result_of(module), 1);
    write_text("later.h", "#define LATER 2\n");
    assert_int_equal(after_reload(module), 2);

    write_text("broken.c", SETTING("out[1]"));
    assert_fails(1015, "error[E0012]", nam_module_reload(module));
    assert_int_equal(nam_last_error()->line, 2);
    write_text("broken.c", "");
    assert_fails(1015, "is empty", nam_module_reload(module));
    assert_int_equal(only_result_of(module), 2);
}

static void follows_other_sources(void **state) {
    write_text("device.h", "#define VALUE 3\n");
    write_text("helper.c", "#ifdef __NAM_DEVICE__\n#include \"device.h\"\n#else\n#define VALUE 0\n#endif\n"
                           "int help(void) { return VALUE; }\n");
    nam_module *module = nam_module_compile("int help(void);\n" SETTING("help()"), FLAGS("helper.c"));
    assert_int_equal(result_of(module), 3);
    write_text("device.h", "#define VALUE 4\n");
    assert_int_equal(after_reload(module), 4);
    nam_module_free(module);
}

static void the_cache_knows_what_matters(void **state) {
    static const char source[] = "#include <shadowed.h>\n" SETTING("VALUE + EXTRA");
    const char **flags = FLAGS("-Inear", "-Ifar", "-DEXTRA=0");
    assert_true(!mkdir("near", 0700) && !mkdir("far", 0700));
    write_text("far/shadowed.h", "#define VALUE 5\n");
    assert_int_equal(only_result_of(nam_module_compile(source, flags)), 5);
    has_compiled();
    assert_int_equal(only_result_of(nam_module_compile(source, flags)), 5);
    assert_false(has_compiled());
    write_text("near/shadowed.h", "#define VALUE 6\n");
    assert_int_equal(only_result_of(nam_module_compile(source, flags)), 6);
    flags[2] = "-DEXTRA=1";
    assert_int_equal(only_result_of(nam_module_compile(source, flags)), 7);
}

static void use_cache(const char *name) {
    char path[100];
    snprintf(path, sizeof path, "%s/%s", scratch, name);
    setenv("XDG_CACHE_HOME", path, 1);
}

/* Each of several processes compiles the source, and stores it under the same key. */
static void a_bad_entry_costs_only_time(void **state) {
    use_cache("shared");
    pid_t children[2];
    for (size_t i = 0; i < COUNT_OF(children); i++)
        if (!(children[i] = fork())) _exit(!nam_module_compile(SETTING("8"), NULL));
    for (size_t i = 0; i < COUNT_OF(children); i++) assert_exits_cleanly(children[i]);
    has_compiled();
    assert_int_equal(only_result_of(nam_module_compile(SETTING("8"), NULL)), 8);
    assert_false(has_compiled());

    glob_t entries;
    struct stat about;
    assert_true(!stat("shared/nam", &about) && (about.st_mode & 0777) == 0700);
    assert_int_equal(glob("shared/nam/*", 0, NULL, &entries), 0);
    for (int is_damaged = 0; is_damaged < 2; is_damaged++) {
        for (char **entry = entries.gl_pathv; *entry; entry++) {
            assert_true(!stat(*entry, &about) && (about.st_mode & 0777) == 0600);
            assert_int_equal(is_damaged ? truncate(*entry, about.st_size - 1) : chmod(*entry, 0666), 0);
        }
        assert_int_equal(only_result_of(nam_module_compile(SETTING("8"), NULL)), 8);
        assert_true(has_compiled());
    }
    globfree(&entries);
}

static void names_and_flags_stay_text(void **state) {
    static const char name[] = "-a b;$(touch made)'\"#é.c";
    assert_int_equal(mkdir("temporary `touch made`", 0700), 0);
    setenv("TMPDIR", "temporary `touch made`", 1);
    write_text(
        name,
        "\xEF\xBB\xBF#include <nam.h>\r\nNAM void set(const nam_space *s, uint32_t *out) { *out = sizeof TEXT; }");
    signal(SIGCHLD, SIG_IGN);
    nam_module *module = nam_module_load(name, FLAGS("-DTEXT=\"; touch made $x\""));
    signal(SIGCHLD, SIG_DFL);
    assert_int_equal(result_of(module), sizeof "; touch made $x");
    write_text(name, SETTING("9"));
    assert_int_equal(after_reload(module), 9);
    assert_int_not_equal(access("made", F_OK), 0);
    assert_int_equal(count_entries(getenv("TMPDIR")), 0);
    unsetenv("TMPDIR");
    nam_module_free(module);
}

static void says_what_is_missing(void **state) {
    assert_null(nam_module_load("absent.c", NULL));
    assert_error(1015, "absent.c: No such file");
    assert_null(nam_module_compile(SETTING("1"), FLAGS("--no-such-flag")));
    assert_error(1015, "--no-such-flag");
    assert_null(nam_module_compile("void absent(void);\nvoid host(void) { absent(); }\n", NULL));
    assert_error(1015, "cannot load the source: undefined symbol: absent");
    setenv("NAMCC", "./absent", 1);
    assert_null(nam_module_compile(SETTING("1"), NULL));
    assert_error(1015, "set NAMCC");
    unsetenv("NAMCC");
}

/* The module's code calls the shared libnam, and this program's own runs it. */
static void checked_modules_find_races(void **state) {
    nam_module *module = nam_module_compile(
        "#include <nam.h>\nNAM void race(const nam_space *s, nam_slice_mut(uint32_t) all) { all.ptr[0] = s->x; }",
        FLAGS("--checked"));
    assert_loaded(module);
    nam_vec(uint32_t) v = counting(test_device);
    assert_ok(LAUNCH(nam_launch_unchecked, nam_module_find(module, "race"), nam_gpu_x(2), &v.slice_mut));
    assert_int_equal(nam_wait(test_device), NAM_ERROR_DATA_RACE);
    nam_module_free(module);
}

static int set_up(void **state) {
    int failed = enter_scratch(state);
    use_cache("cache");
    unsetenv("NAMCC");
    return failed;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reloads_sources_and_headers), cmocka_unit_test(a_broken_edit_leaves_the_old_code),
        cmocka_unit_test(follows_other_sources),       cmocka_unit_test(the_cache_knows_what_matters),
        cmocka_unit_test(a_bad_entry_costs_only_time), cmocka_unit_test(names_and_flags_stay_text),
        cmocka_unit_test(says_what_is_missing),        cmocka_unit_test(checked_modules_find_races)};
    return cmocka_run_group_tests(tests, set_up, leave_scratch);
}
