/* Errors take two steps. Whatever finds one drafts it with `failure` and returns the code up the stack, and the public
 * call publishes the draft once it holds no lock. If a retry works, the unpublished draft leaves no trace. */
#ifndef NAM_RUNTIME_SUPPORT_ERROR_H
#define NAM_RUNTIME_SUPPORT_ERROR_H

#include "base.h"
#include "nam/error.h"

/* The user's call. */
typedef struct {
    const char *file;
    int line;
    bool is_foreign; /* the call was compiled with the headers of another release */
} Site;

/* A copy of a site, which outlives the library that made the call. A long path loses its start. */
typedef struct {
    int line;
    char file[252];
} SavedSite;

static inline Site site_at(const char *file, int line) { return (Site){.file = file, .line = line}; }
void site_save(SavedSite *saved, Site site);

typedef struct {
    nam_status code;
    bool reported; /* a sticky error is returned many times, but reported once */
    int line;      /* 0 until the place is known */
    char file[512], message[4096];
} Error;

typedef struct {
    void (*on_error)(const nam_error *error, void *user); /* NULL for stderr */
    void *user;
} Handler;

/* Starts the last line of a message. */
#define HELP "\n  help: "

#define TRY(...)                           \
    do {                                   \
        nam_status tried_ = (__VA_ARGS__); \
        if (tried_) return tried_;         \
    } while (0)

/* nam_status failure(code, format, ...): drafts an error, and gives its code. */
#define failure(code, ...) (error_format(error_draft(), code, __VA_ARGS__), (code))
#define REBUILD_HELP HELP "rebuild its object or library with Nam " NAM_VERSION
#define no_host_memory() \
    failure(NAM_ERROR_OUT_OF_MEMORY, "the host is out of memory" HELP "free some, or use shorter flows")

Error *error_draft(void);
void error_format(Error *error, nam_status code, const char *format, ...) __attribute__((format(printf, 3, 4), cold));
void error_locate(Error *error, Site site);

/* Drafts a sticky error again, and notes that it has been reported. */
nam_status error_repeat(Error *error);

/* Makes the draft the thread's last error, at `site` unless it already has a place, and reports it to the handler.
 * `kept`, unless NULL, gets a copy for error_repeat. */
void error_publish(Handler handler, Site site, Error *kept);

void warning(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
