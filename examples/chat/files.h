/* Reading the files of a model's folder. On failure these functions name the file and the cause, and exit. */
#ifndef CHAT_FILES_H
#define CHAT_FILES_H

#include "../die.h"

#include <errno.h>
#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static inline GBytes *map_file(const char *path) {
    g_autoptr(GError) error = NULL;
    if (access(path, R_OK) != 0) die("%s: %s", path, strerror(errno));
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, &error);
    if (!file) die("%s", error->message);
    GBytes *bytes = g_mapped_file_get_bytes(file);
    if (!g_bytes_get_size(bytes)) die("%s: the file is empty; download it again", path);
    return bytes;
}

static inline json_t *parse_json(const char *path, const char *text, size_t size) {
    json_error_t error;
    json_t *object = json_loadb(text, size, 0, &error);
    if (!object && json_error_code(&error) == json_error_premature_end_of_input)
        die("%s: the file is truncated; download it again", path);
    if (!object) die("%s:%d: this is not JSON in plain UTF-8: %s", path, error.line, error.text);
    return object;
}

static inline json_t *read_json(const char *path) {
    g_autoptr(GBytes) bytes = map_file(path);
    return parse_json(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

/* NULL if the member is absent or null. */
static inline json_t *member(const json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

static inline bool is_string(const json_t *value, const char *text) {
    return !g_strcmp0(json_string_value(value), text);
}

/* Refuses a setting unless it is absent, null, or written as `supported`, which is JSON. */
static inline void require(const char *path, const json_t *object, const char *key, const char *supported) {
    json_t *value = member(object, key);
    g_autofree char *text = value ? json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT) : NULL;
    if (text && strcmp(text, supported) != 0)
        die("%s: \"%s\" is %.200s, and only %s is supported", path, key, text, supported);
}

#endif
