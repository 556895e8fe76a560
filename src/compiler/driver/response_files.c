/* Reads files of arguments. A response file is split as gcc and clang split it. The file that nam_add_sources writes
 * has one argument to a line, unquoted, except for a line that starts with CMake's `SHELL:`, which is split in the same
 * way. */
#include "driver/driver.h"

#include <ctype.h>
#include <string.h>

enum { MAX_NESTING = 32 };

static void add_argument(StringList *out, const char *argument, int depth);

static void add_words(StringList *out, const char *text, int depth) {
    for (;;) {
        while (isspace((unsigned char)*text)) text++;
        if (!*text) return;
        Buffer word = {0};
        buffer_append(&word, "", 0);
        for (char quote = 0; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (*text == '\\' && text[1])
                buffer_append(&word, ++text, 1);
            else if (*text == quote)
                quote = 0;
            else if (!quote && (*text == '"' || *text == '\''))
                quote = *text;
            else
                buffer_append(&word, text, 1);
        }
        add_argument(out, word.at, depth);
    }
}

static void add_cmake_flags(StringList *out, const char *path, int depth) {
    StringList lines = split_text(load_file(path).at, "\n");
    EACH(line, lines) {
        if (starts_with(*line, "SHELL:"))
            add_words(out, *line + strlen("SHELL:"), depth);
        else
            add_argument(out, *line, depth);
    }
}

/* namcc must see which objects the linker is given. */
static void add_linker_words(StringList *out, const char *text, int depth) {
    StringList words = {0};
    add_words(&words, text, depth);
    EACH(word, words) ADD(*out, "-Xlinker", *word);
}

static void add_argument(StringList *out, const char *argument, int depth) {
    if (depth > MAX_NESTING) fail("response files include each other, at %s", argument);
    Buffer text = {0};
    if (*argument == '@' && read_file(argument + 1, &text))
        add_words(out, text.at + (starts_with(text.at, "\xEF\xBB\xBF") ? 3 : 0), depth + 1);
    else if (starts_with(argument, "-Wl,@") && read_file(argument + strlen("-Wl,@"), &text))
        add_linker_words(out, text.at, depth + 1);
    else if (starts_with(argument, "--cmake-flags="))
        add_cmake_flags(out, strchr(argument, '=') + 1, depth + 1);
    else
        PUSH(*out, argument);
}

StringList expand_arguments(int argc, char **argv) {
    StringList arguments = {0};
    for (int i = 1; i < argc; i++) add_argument(&arguments, argv[i], 0);
    return arguments;
}
