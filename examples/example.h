/* What the longer examples share: arguments, host memory, a progress line and PNG files. On failure these say why, and
 * exit. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include "die.h"

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

/* The argument at `index`, which is a whole number from `least` to `most`, or `absent` if there is none. */
static inline size_t number_argument(int argc, char **argv, int index, size_t absent, size_t least, size_t most) {
    if (index >= argc) return absent;
    char *end;
    size_t number = strtoul(argv[index], &end, 10);
    if (end == argv[index] || *end || number < least || number > most)
        die("\"%s\" is not a whole number from %zu to %zu", argv[index], least, most);
    return number;
}

static inline void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory) die("there is no memory for %zu elements of %zu bytes", count, size);
    return memory;
}

/* Rewrites one line of a terminal, and clears it when all is done. */
static inline void show_progress(const char *unit, size_t done, size_t total) {
    if (!isatty(STDERR_FILENO)) return;
    if (done < total)
        fprintf(stderr, "\r%s %zu of %zu\033[K", unit, done, total);
    else
        fputs("\r\033[K", stderr);
}

static inline void write_bytes(void *file, void *bytes, int count) { fwrite(bytes, 1, (size_t)count, file); }

/* stbi_write_png would not notice a full disk. */
static inline void save_png(const char *path, const void *bytes, size_t width, size_t height, int channels) {
    FILE *file = fopen(path, "wb");
    if (!file || !stbi_write_png_to_func(write_bytes, file, (int)width, (int)height, channels, bytes, 0) ||
        ferror(file) || fclose(file) != 0)
        die("%s: %s", path, strerror(errno));
}

/* Black, red, yellow and white, as the level goes from 0 to 1. */
static inline void glow(float level, uint8_t color[3]) {
    for (int channel = 0; channel < 3; channel++) {
        float value = 3 * level - (float)channel;
        color[channel] = (uint8_t)(value > 1 ? 255 : value > 0 ? 255 * value : 0);
    }
}

#endif
