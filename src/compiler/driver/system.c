/* Processes, files and signals. What a signal handler must undo is kept in two variables, which change only while
 * signals are blocked or by a single store. */
#include "driver/system.h"

#include "support/map.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Longer commands go through a response file. Linux promises 128 KiB for arguments and environment together. */
enum { MAX_COMMAND_BYTES = 64 << 10 };

typedef struct Temporary {
    const char *path;
    struct Temporary *next;
} Temporary;

static Temporary *volatile temporaries;
static volatile pid_t children[MOST_CHILDREN]; /* 0 where there is none */

void clean_up(void) {
    for (volatile pid_t *child = children; child < children + MOST_CHILDREN; *child++ = 0)
        if (*child > 0 && kill(*child, SIGTERM) == 0) waitpid(*child, NULL, 0); /* clang removes its partial output */
    for (; temporaries; temporaries = temporaries->next)
        if (unlink(temporaries->path)) rmdir(temporaries->path);
}

static void on_signal(int number) {
    clean_up();
    raise(number);
}

void install_cleanup(void) {
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU, SIGXFSZ,
                                SIGABRT, SIGSEGV, SIGBUS,  SIGILL,  SIGFPE,  SIGTRAP};
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESETHAND}, before;
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL) sigaction(fatal[i], &action, NULL);
    signal(SIGCHLD, SIG_DFL); /* If it is ignored, a child's status is lost. */
    atexit(clean_up);
}

static sigset_t block_signals(void) {
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    return before;
}

Buffer load_file(const char *path) {
    Buffer contents = {0};
    if (!read_file(path, &contents)) fail("cannot read %s: %s", path, strerror(errno));
    return contents;
}

Mapping map_file(const char *path) {
    struct stat status;
    int file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY) : -1;
    if (file < 0) return (Mapping){0};
    const char *at = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    return at == MAP_FAILED ? (Mapping){0} : (Mapping){at, (size_t)status.st_size};
}

void unmap_file(Mapping file) {
    if (file.size) munmap((void *)file.at, file.size);
}

/* Writes and closes a file whose opening may have failed. */
static void write_file(int file, const char *name, Buffer contents) {
    FILE *stream = file < 0 ? NULL : fdopen(file, "w");
    if (!stream || (contents.count && !fwrite(contents.at, contents.count, 1, stream)) || fclose(stream))
        fail("cannot write %s: %s", name, strerror(errno));
}

/* `name` stands for the file in errors. */
static const char *create_temporary(const char *prefix, const char *name, Buffer contents) {
    char *path = format("%sXXXXXX", prefix);
    Temporary *entry = NEW(Temporary);
    *entry = (Temporary){path, temporaries};
    sigset_t before = block_signals();
    int file = mkstemp(path);
    if (file >= 0) temporaries = entry;
    sigprocmask(SIG_SETMASK, &before, NULL);
    write_file(file, name, contents);
    return path;
}

/* Absolute, since clang reads a snapshot in another folder. */
const char *temporary_folder(void) {
    static char absolute[PATH_MAX];
    const char *folder = getenv("TMPDIR");
    if (!folder || !*folder) return "/tmp";
    return *folder != '/' && realpath(folder, absolute) ? absolute : folder;
}

/* Call it before making the file, or with signals blocked. */
static void remove_later(const char *path) {
    Temporary *entry = NEW(Temporary);
    *entry = (Temporary){path, temporaries};
    temporaries = entry;
}

const char *new_temporary_folder(void) {
    char *path = format("%s/namcc-XXXXXX", temporary_folder());
    sigset_t before = block_signals();
    bool is_made = mkdtemp(path);
    if (is_made) remove_later(path);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (!is_made) fail("cannot make a temporary folder in %s: %s", temporary_folder(), strerror(errno));
    return path;
}

void make_temporary_folders(const char *path) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        const char *folder = format("%.*s", (int)(slash - path), path);
        if (access(folder, F_OK) == 0) continue;
        remove_later(folder);
        if (mkdir(folder, 0700)) fail("cannot make %s: %s", folder, strerror(errno));
    }
}

void write_temporary(const char *path, Buffer contents, const char *original) {
    make_temporary_folders(path);
    if (access(path, F_OK) == 0) return;
    remove_later(path);
    if (original && link(original, path) == 0) return;
    write_file(open(path, O_WRONLY | O_CREAT | O_EXCL, 0600), path, original ? load_file(original) : contents);
}

void adopt_temporaries(const char *folder) {
    DIR *list = opendir(folder);
    for (const struct dirent *entry; list && (entry = readdir(list));)
        if (*entry->d_name != '.') remove_later(format("%s/%s", folder, entry->d_name));
    if (list) closedir(list);
}

const char *temporary_file(Buffer contents) {
    const char *folder = temporary_folder();
    return create_temporary(format("%s/namcc-", folder), format("a temporary file in %s", folder), contents);
}

const char *temporary_link(const char *path) {
    const char *link = empty_file();
    char target[PATH_MAX];
    if (!realpath(path, target) || unlink(link) || symlink(target, link))
        fail("cannot link to %s: %s", path, strerror(errno));
    return link;
}

void save_file(const char *path, Buffer contents) {
    struct stat status;
    if (equal(path, "-")) {
        write_file(STDOUT_FILENO, "standard output", contents);
    } else if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        write_file(open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666), path, contents);
    } else {
        const char *temporary = create_temporary(format("%s.", path), path, contents);
        mode_t mask = umask(0);
        umask(mask);
        if (chmod(temporary, 0666 & ~mask) || rename(temporary, path))
            fail("cannot write %s: %s", path, strerror(errno));
    }
}

bool is_regular_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

const void *file_key(const char *path) {
    struct stat status = {0};
    stat(path, &status);
    return text_key(format("%ju %ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino));
}

bool same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static StringList with_response_file_if_long(StringList command) {
    Buffer text = {0};
    for (size_t i = 1; i < command.count; i++) {
        buffer_append(&text, "\"", 1);
        for (const char *c = command.at[i]; *c; c++) {
            if (*c == '"' || *c == '\\') buffer_append(&text, "\\", 1);
            buffer_append(&text, c, 1);
        }
        buffer_append(&text, "\"\n", 2);
    }
    if (text.count <= MAX_COMMAND_BYTES) return command;
    StringList short_command = {0};
    ADD(short_command, command.at[0], format("@%s", temporary_file(text)));
    return short_command;
}

static void note_child(pid_t old, pid_t new) {
    size_t i = 0;
    while (i + 1 < MOST_CHILDREN && children[i] != old) i++;
    children[i] = new;
}

pid_t start_child(StringList command, Streams files) {
    command = with_response_file_if_long(command);
    char **argv = NEW_ARRAY(char *, command.count + 1);
    memcpy(argv, command.at, command.count * sizeof *argv);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (files.input) posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, files.input, O_RDONLY, 0);
    if (files.output) posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, files.output, O_WRONLY, 0);
    if (files.errors) posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, files.errors, O_WRONLY | O_APPEND, 0);

    fflush(stdout);
    sigset_t before = block_signals();
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &before);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t started = 0;
    int error = posix_spawnp(&started, argv[0], &actions, &attributes, argv, environ);
    if (!error) note_child(0, started);
    sigprocmask(SIG_SETMASK, &before, NULL);

    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error) fail("cannot run %s: %s", argv[0], strerror(error));
    return started;
}

int finish_child(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR) fail("cannot wait for clang: %s", strerror(errno));
    note_child(child, 0);
    if (WIFSIGNALED(status)) fail("clang was stopped by a signal: %s", strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status);
}

const char *output_of(StringList command) {
    Streams files = {"/dev/null", empty_file(), "/dev/null"};
    return run_child(command, files) ? "" : load_file(files.output).at;
}
