/* A nam's per-cell elements, from memory to values. */
#ifndef NAM_GPU_FUSION_ELEMENTS_H
#define NAM_GPU_FUSION_ELEMENTS_H

#include "abi/cell_function.h"
#include "kernel.h"

#define READ_PORT "nam.read_port"   /* i32 (i32 port) */
#define WRITE_PORT "nam.write_port" /* void (i32 port, i32 word) */

/* Needs optimised code in which each per-cell slot points at the cell's own element. Describes every slot, and moves
 * the elements to variables that are filled from ports and emptied into them. Returns the number of ports, or 0 if
 * some pointer is used for anything but plain accesses at fixed places in its element. */
unsigned pass_elements_by_value(const Kernel *nam, nam_cell_element *elements);

#endif
