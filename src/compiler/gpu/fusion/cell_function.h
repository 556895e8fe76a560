/* Compiles a nam a second time, as a cell function (see abi/cell_function.h). */
#ifndef NAM_GPU_FUSION_CELL_FUNCTION_H
#define NAM_GPU_FUSION_CELL_FUNCTION_H

#include "abi/cell_function.h"
#include "gpu/spirv/builder.h"
#include "kernel.h"

typedef struct {
    nam_cell_function head; /* but for its arrays */
    Buffer spirv;
    WordList ids;
    LIST(nam_cell_element) elements;
} CellFunction;

/* Before the entry is built: sets a copy of the module aside, if the nam may turn out to have a cell function. */
void keep_cell_source(Kernel *nam);

/* After the nam is lowered. NULL if it cannot have one. */
const CellFunction *build_cell_function(const Kernel *nam);

#endif
