#include "stalls.h"
#define BITS 64
#include "algorithms/single_pass.c"
