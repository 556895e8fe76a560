#pragma once

#include "ir/ir.h"

/* Whether any instruction takes or gives a __bf16. */
bool uses_bfloat(Module module);
