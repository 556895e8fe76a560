/* For passes that run before inline_calls. */
#pragma once

#include "kernel/kernel.h"

/* Whether the nam is small enough for every call to be inlined that can be. */
bool inlines_all_calls(const Kernel *nam);
