/* Draws a message across the top of a picture, on the host. */
#ifndef RAYMARCH_BANNER_H
#define RAYMARCH_BANNER_H

#include <stb/stb_easy_font.h>
#include <stdint.h>

enum { BANNER_SCALE = 2, BANNER_MARGIN = 8, BANNER_ROWS = 160 };

/* `pixels` has BANNER_ROWS rows. What does not fit is cut off. */
static void draw_banner(uint32_t *pixels, int width, const char *message) {
    static struct {
        float x, y, z;
        uint32_t color;
    } quads[8192][4];
    char text[1024] = "";
    for (size_t i = 0; i + 1 < sizeof text && message[i]; i++) /* the font has only ASCII */
        text[i] = message[i] == '\n' || (message[i] >= ' ' && message[i] <= '~') ? message[i] : ' ';

    for (int i = 0; i < width * BANNER_ROWS; i++) pixels[i] = 0xFF501010;
    int count = stb_easy_font_print(0, 0, text, NULL, quads, sizeof quads);
    for (int i = 0; i < count; i++) {
        int left = BANNER_MARGIN + BANNER_SCALE * (int)quads[i][0].x,
            top = BANNER_MARGIN + BANNER_SCALE * (int)quads[i][0].y;
        int right = BANNER_MARGIN + BANNER_SCALE * (int)quads[i][2].x,
            bottom = BANNER_MARGIN + BANNER_SCALE * (int)quads[i][2].y;
        for (int y = top; y < bottom && y < BANNER_ROWS; y++)
            for (int x = left; x < right && x < width; x++) pixels[y * width + x] = 0xFFFFFFFF;
    }
}

#endif
