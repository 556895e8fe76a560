/* Runs on the host during the build. Writes its C library's messages for errno as C, for the device's strerror. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { COUNT = EHWPOISON + 1 };

int main(int argc, char **argv) {
    FILE *out = argc == 2 ? fopen(argv[1], "w") : NULL;
    if (!out) return 1;
    fprintf(out, "const int __nam_message_count = %d;\nconst char *const __nam_messages[] = {\n", COUNT);
    for (int code = 0; code < COUNT; code++) {
        fputs("    \"", out);
        for (const char *c = strerror(code); *c; c++) fprintf(out, "\\%03o", (unsigned char)*c);
        fputs("\",\n", out);
    }
    fputs("};\n", out);
    return fclose(out) != 0;
}
