/* Each thread has a draft and a last error of fixed size, so that reporting needs no memory. */
#include "error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local Error draft, last;
static _Thread_local nam_error last_view = {NAM_OK, "", "", 0};

Error *error_draft(void) { return &draft; }

void error_format(Error *error, nam_status code, const char *format, ...) {
    error->code = code;
    error->reported = false;
    error->line = 0;
    va_list values;
    va_start(values, format);
    vsnprintf(error->message, sizeof error->message, format, values);
    va_end(values);
}

void error_locate(Error *error, Site site) {
    snprintf(error->file, sizeof error->file, "%s", site.file ? site.file : "");
    error->line = site.line;
}

void site_save(SavedSite *saved, Site site) {
    const char *file = site.file ? site.file : "";
    size_t size = strlen(file) + 1, kept = min(size, sizeof saved->file);
    memcpy(saved->file, file + size - kept, kept);
    saved->line = site.line;
}

nam_status error_repeat(Error *error) {
    draft = *error;
    error->reported = true;
    return draft.code;
}

void error_publish(Handler handler, Site site, Error *kept) {
    if (!draft.line) error_locate(&draft, site);
    bool fresh = !draft.reported;
    draft.reported = true;
    if (kept) *kept = draft;
    last = draft;
    last_view = (nam_error){last.code, last.message, last.file, last.line};
    if (!fresh) return;
    if (handler.on_error)
        handler.on_error(&last_view, handler.user);
    else if (last.line)
        fprintf(stderr, "%s:%d: error[E%04d]: %s\n", last.file, last.line, (int)last.code, last.message);
    else
        fprintf(stderr, "nam: error[E%04d]: %s\n", (int)last.code, last.message);
}

const nam_error *nam_last_error(void) { return &last_view; }

void warning(const char *format, ...) {
    char text[sizeof draft.message];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    fprintf(stderr, "nam: warning: %s\n", text);
}
