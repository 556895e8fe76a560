#include "stalls.h"
#define BITS 64
#include "algorithms/single_pass.c" // NOLINT(bugprone-suspicious-include): this is a copy with other settings
