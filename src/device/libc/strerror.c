/* The messages are the host's own: see write_messages.c. Unlike glibc's, that of an unknown code has no number. */
#include <string.h>

extern const int __nam_message_count;
extern const char *const __nam_messages[];

char *strerror(int code) {
    return (char *)(code >= 0 && code < __nam_message_count ? __nam_messages[code] : "Unknown error");
}
