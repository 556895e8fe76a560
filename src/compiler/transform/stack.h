/* A cell's stack, for recursion and for objects of variable size. It grows upwards, in steps of 16 bytes. */
#pragma once

#include "kernel/kernel.h"

enum { STACK_STEP = 16 };

#define STACK_OVERFLOW_TEXT "the cell's stack overflowed"

/* A flag on each getelementptr that moves along the stack. Where each object fits one step, a target may spread the
 * steps out. */
#define STACK_MOVE "nam.stack_move"

/* These build code at the insertion point. */
Value build_stack_top(Kernel *nam);
Value move_along_stack(Value pointer, Value bytes); /* from the start of a step */
void set_stack_top(Kernel *nam, Value top);
void set_stack_limit(Kernel *nam, Value limit); /* an i64 */

/* Takes `bytes`, an i64, from the stack just before `instruction`, or fails with E3001 at `site`. Leaves the insertion
 * point before the instruction. */
Value push_frame(Kernel *nam, Value instruction, Value bytes, Value site);

/* Sets the stack's top back to `top` wherever the function returns. */
void pop_frames_at_returns(Kernel *nam, Value function, Value top);

/* The fault site for a stack that overflows at an instruction. */
Value overflow_site(Kernel *nam, Value instruction);

/* Moves a function's allocas to the stack: the dynamic ones, and the static ones too if `site` is given. */
void move_frame_to_stack(Kernel *nam, Value function, Value site);
