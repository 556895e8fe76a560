/* Found only through the target's include path. */
#define FACTOR 2
