/* The passes' prototypes, and the properties that they need and leave. passes.def lists both. */
#pragma once

struct Kernel;

/* A pass changes nothing but the kernel that it is given. It may abandon that kernel. */
typedef void Pass(struct Kernel *nam);

#define PROPERTY(name, meaning)
#define PASS(function, ...) Pass function;
#define OPTIONAL(function, ...) Pass function;
#include "kernel/passes.def"

typedef enum {
#define PROPERTY(name, meaning) PROPERTY_##name,
#define PASS(function, ...)
#define OPTIONAL(function, ...)
#include "kernel/passes.def"
    PROPERTY_COUNT
} Property;

#define PROPERTY_BIT(name) (UINT64_C(1) << PROPERTY_##name)
