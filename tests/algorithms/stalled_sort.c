#include "stalls.h"
#define KEY_BITS 32
#include "algorithms/radix.c"
