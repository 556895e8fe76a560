/* A device has the C locale alone. */
#include <limits.h>
#include <locale.h>

struct lconv *localeconv(void) {
    enum { NONE = CHAR_MAX };
    static const struct lconv c_locale = {".",  "",   "",   "",   "",   "",   "",   "",   "",   "",   NONE, NONE,
                                          NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE};
    return (struct lconv *)&c_locale;
}
