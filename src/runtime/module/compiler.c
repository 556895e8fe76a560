/* Finding and running namcc. It is spawned with its arguments as they are, so no shell sees a name or a flag. Its
 * files lie in a folder that only this user can enter. */
#include "source.h"

#include <ctype.h>
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_START = 127 }; /* the exit status of a program whose libraries are missing */

/* Whether `file`, which lies `depth` folders down in an installation, leads to a namcc. */
static bool find_beside(const char *file, int depth, char namcc[PATH_MAX]) {
    const char *end = file + strlen(file);
    for (int i = 0; end && i <= depth; i++) end = memrchr(file, '/', (size_t)(end - file));
    return *file == '/' && end && snprintf(namcc, PATH_MAX, "%.*s/bin/namcc", (int)(end - file), file) < PATH_MAX &&
           !access(namcc, X_OK);
}

void compiler_find(const Source *source, char namcc[PATH_MAX]) {
    const char *named = secure_getenv("NAMCC");
    char library[PATH_MAX];
    Dl_info self;
    if (named && *named) {
        snprintf(namcc, PATH_MAX, "%s", strchr(named, '/') ? PATH_IN(source->folder.at, named) : named);
        return;
    }
    bool is_shared = dladdr((void *)compiler_find, &self) && strstr(self.dli_fname, "/libnam.so");
    if (is_shared && realpath(self.dli_fname, library) && find_beside(library, 1, namcc)) return;
    if (!find_beside(source->header.at, 2, namcc)) snprintf(namcc, PATH_MAX, "namcc");
}

/* ---- Running it ---- */

typedef struct {
    const char *namcc;
    const Source *source;
    char folder[PATH_MAX];
} Job;

#define SOURCE_FILE "source"
#define LIBRARY_FILE "module.so"
#define INPUTS_FILE "inputs"
#define LOG_FILE "log"

static nam_status make_folder(Job *job) {
    const char *parent = secure_getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    snprintf(job->folder, sizeof job->folder, "%s/nam-XXXXXX", PATH_IN(job->source->folder.at, parent));
    if (mkdtemp(job->folder)) return NAM_OK;
    return failure(NAM_ERROR_MODULE, "cannot make a temporary folder in %s: %s", parent, strerror(errno));
}

/* The user's flags may have added files of their own. */
static void remove_folder(const char *folder) {
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) unlink(PATH_IN(folder, entry->d_name));
    if (listing) closedir(listing);
    rmdir(folder);
}

static nam_status write_text(const Job *job) {
    int file = open(PATH_IN(job->folder, SOURCE_FILE), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    bool is_written = file >= 0 && bytes_write(file, job->source->name.at, job->source->name.count);
    if (file >= 0 && close(file)) is_written = false;
    return is_written ? NAM_OK : failure(NAM_ERROR_MODULE, "cannot write in %s: %s", job->folder, strerror(errno));
}

/* A process may be in a folder that it could not enter. */
static int add_change_of_folder(posix_spawn_file_actions_t *actions, const char *folder) {
    char current[PATH_MAX];
    if (getcwd(current, sizeof current) && !strcmp(current, folder)) return 0;
    return posix_spawn_file_actions_addchdir_np(actions, folder);
}

static int add_actions(posix_spawn_file_actions_t *actions, const Job *job) {
    const char *input = job->source->is_text ? PATH_IN(job->folder, SOURCE_FILE) : "/dev/null";
    const char *log = PATH_IN(job->folder, LOG_FILE);
    int error = posix_spawn_file_actions_addopen(actions, STDIN_FILENO, input, O_RDONLY, 0);
    if (!error)
        error = posix_spawn_file_actions_addopen(actions, STDERR_FILENO, log, O_WRONLY | O_CREAT | O_APPEND, 0600);
    if (!error) error = posix_spawn_file_actions_adddup2(actions, STDERR_FILENO, STDOUT_FILENO);
    return error ?: add_change_of_folder(actions, job->source->folder.at);
}

static int spawn(const Job *job, char **command, pid_t *child) {
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = add_actions(&actions, job) ?: posix_spawnp(child, job->namcc, &actions, &attributes, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* -Bsymbolic keeps the module's own names from being bound to the program's, or to the C library's. */
static nam_status start(const Job *job, pid_t *child) {
    const Source *source = job->source;
    char list_flag[PATH_MAX + 32];
    snprintf(list_flag, sizeof list_flag, "--list-inputs=%s/" INPUTS_FILE, job->folder);
    const char *fixed[] = {job->namcc, "-shared", "-fPIC", "-Wl,-Bsymbolic", "-Wno-unused-command-line-argument"};
    const char *input = source->is_text ? "-" : source->name.at;
    const char *files[] = {list_flag, "-o", PATH_IN(job->folder, LIBRARY_FILE), "-x", "c", input, "-x", "none"};
    const char **command = calloc(COUNT_OF(fixed) + COUNT_OF(files) + source->flags.count + 1, sizeof *command);
    if (!command) return no_host_memory();
    const char **next = mempcpy(mempcpy((void *)command, fixed, sizeof fixed), files, sizeof files);
    for (size_t at = 0; at < source->flags.count; at += strlen(source->flags.at + at) + 1)
        *next++ = source->flags.at + at;
    int error = spawn(job, (char **)command, child);
    free((void *)command);
    if (!error) return NAM_OK;
    return failure(NAM_ERROR_MODULE,
                   "cannot run %s to build %s: %s" HELP
                   "set NAMCC to its path, or load a library that was built beforehand with `namcc -shared -fPIC`",
                   job->namcc, source_title(source), strerror(error));
}

/* ---- Its errors ---- */

static const char *line_around(const char *text, const char *inside) {
    while (inside > text && inside[-1] != '\n') inside--;
    return inside;
}

/* Takes the place from a line of the form `FILE:LINE:COLUMN: error`, in which `word` is the last word. */
static void locate_at(const char *line, const char *word) {
    const char *colon = NULL;
    for (const char *at = line; at < word && !colon; at++) {
        const char *end = at + 1 + strspn(at + 1, "0123456789");
        if (*at == ':' && end > at + 1 && *end == ':' && isdigit((unsigned char)end[1])) colon = at;
    }
    if (!colon) return;
    char file[sizeof error_draft()->file];
    snprintf(file, sizeof file, "%.*s", (int)(colon - line), line);
    error_locate(error_draft(), site_at(file, (int)strtol(colon + 1, NULL, 10)));
}

/* Warnings ahead of the first error might leave the message no room for it. */
static nam_status refuse(const Source *source, const char *log, int status) {
    if (!status && !strstr(log, "error"))
        return failure(NAM_ERROR_MODULE, "namcc made no library of %s" HELP "leave out flags such as -c and -o",
                       source_title(source));
    const char *error = strstr(log, ": error"), *fatal = strstr(log, ": fatal error");
    if (fatal && (!error || fatal < error)) error = fatal;
    const char *line = error ? line_around(log, error) : log, *warned = strstr(log, ": warning: ");
    const char *shown = warned && warned < line ? line : log;
    int length = (int)min(strlen(shown), INT_MAX);
    while (length && shown[length - 1] == '\n') length--;
    error_format(error_draft(), NAM_ERROR_MODULE, "%s does not compile:\n%.*s%s", source_title(source), length, shown,
                 WEXITSTATUS(status) != CANNOT_START ? ""
                                                     : HELP
                     "namcc needs clang and LLVM; on Debian and Ubuntu, install "
                     "clang-19, libclang1-19 and libllvm19, or those of LLVM 22");
    if (error) locate_at(line, error);
    return NAM_ERROR_MODULE;
}

/* If the program ignores SIGCHLD or reaps all children, the status is lost. The library's absence then tells. */
static nam_status finish(const Job *job, pid_t child, uint64_t began, Product *product) {
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    if (WIFSIGNALED(status))
        return failure(NAM_ERROR_MODULE, "namcc was stopped while it built %s: %s", source_title(job->source),
                       strsignal(WTERMSIG(status)));
    Bytes log = {0};
    bool is_listed = !bytes_add_file(&product->inputs.names, PATH_IN(job->folder, INPUTS_FILE));
    bool is_built = !status && is_listed && !access(PATH_IN(job->folder, LIBRARY_FILE), F_OK);
    nam_status result = inputs_survey(&product->inputs, job->source->folder.at, began);
    if (!result) result = bytes_add_file(&log, PATH_IN(job->folder, LOG_FILE));
    if (!result && is_built) result = bytes_add_file(&product->image, PATH_IN(job->folder, LIBRARY_FILE));
    if (result)
        inputs_free(&product->inputs);
    else if (is_built)
        fputs(log.at, stderr); /* warnings */
    else
        result = refuse(job->source, log.at, status);
    bytes_free(&log);
    return result;
}

nam_status compiler_run(const char *namcc, const Source *source, Product *product) {
    Job job = {namcc, source, ""};
    TRY(make_folder(&job));
    pid_t child;
    uint64_t began = inputs_clock();
    nam_status status = source->is_text ? write_text(&job) : NAM_OK;
    if (!status) status = start(&job, &child);
    if (!status) status = finish(&job, child, began, product);
    remove_folder(job.folder);
    return status;
}
