/* <ctype.h> in the C locale: the functions, which compute, and the tables that glibc's macros index from -128 to 255.
 */
#include <ctype.h>
#include <stdint.h>

#define BETWEEN(c, first, last) ((unsigned)(c) - (first) <= (unsigned)(last) - (first))
#define UPPER(c) BETWEEN(c, 'A', 'Z')
#define LOWER(c) BETWEEN(c, 'a', 'z')
#define ALPHA(c) BETWEEN((c) | 32, 'a', 'z')
#define DIGIT(c) BETWEEN(c, '0', '9')
#define XDIGIT(c) (DIGIT(c) || BETWEEN((c) | 32, 'a', 'f'))
#define SPACE(c) ((c) == ' ' || BETWEEN(c, '\t', '\r'))
#define PRINT(c) BETWEEN(c, ' ', '~')
#define GRAPH(c) BETWEEN(c, '!', '~')
#define BLANK(c) ((c) == ' ' || (c) == '\t')
#define CNTRL(c) (BETWEEN(c, 0, 31) || (c) == 127)
#define ALNUM(c) (ALPHA(c) || DIGIT(c))
#define PUNCT(c) (GRAPH(c) && !ALNUM(c))

#define EACH_CLASS(X, c) \
    X(upper, UPPER(c))   \
    X(lower, LOWER(c))   \
    X(alpha, ALPHA(c))   \
    X(digit, DIGIT(c))   \
    X(xdigit, XDIGIT(c)) \
    X(space, SPACE(c))   \
    X(print, PRINT(c))   \
    X(graph, GRAPH(c))   \
    X(blank, BLANK(c))   \
    X(cntrl, CNTRL(c))   \
    X(alnum, ALNUM(c))   \
    X(punct, PUNCT(c))

/* A member gives its class's bit, as in glibc, so that even careless code agrees with the host. */
#define PREDICATE(name, test) \
    int is##name(int c) { return (test) ? _IS##name : 0; }
EACH_CLASS(PREDICATE, c)

/* glibc takes a negative char other than EOF for the unsigned one. */
#define UNSIGNED(c) (BETWEEN(c, -128, -2) ? (c) + 256 : (c))
#define TO_LOWER(c) (UPPER(c) ? (c) + 32 : UNSIGNED(c))
#define TO_UPPER(c) (LOWER(c) ? (c) - 32 : UNSIGNED(c))

int tolower(int c) { return TO_LOWER(c); }
int toupper(int c) { return TO_UPPER(c); }
int isascii(int c) { return BETWEEN(c, 0, 127); }
int toascii(int c) { return c & 127; }

#define CLASS_BIT(name, test) | ((test) ? _IS##name : 0)
#define CLASSES(c) (0 EACH_CLASS(CLASS_BIT, c))

#define FOUR(X, c) X(c), X(c + 1), X(c + 2), X(c + 3)
#define SIXTEEN(X, c) FOUR(X, c), FOUR(X, c + 4), FOUR(X, c + 8), FOUR(X, c + 12)
#define SIXTY_FOUR(X, c) SIXTEEN(X, c), SIXTEEN(X, c + 16), SIXTEEN(X, c + 32), SIXTEEN(X, c + 48)
#define HALF(X, c) SIXTY_FOUR(X, c), SIXTY_FOUR(X, c + 64)

#define TABLE(type, name, X)                                                   \
    const type **name(void) {                                                  \
        static const type table[] = {HALF(X, -128), HALF(X, 0), HALF(X, 128)}; \
        static const type *const origin = table + 128;                         \
        return (const type **)&origin;                                         \
    }

TABLE(unsigned short, __ctype_b_loc, CLASSES)
TABLE(int32_t, __ctype_tolower_loc, TO_LOWER)
TABLE(int32_t, __ctype_toupper_loc, TO_UPPER)
