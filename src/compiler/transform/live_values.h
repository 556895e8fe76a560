/* For passes that cut a function at some of its calls, and later resume it there. No SSA value can stay live across
 * such a cut, so those that are must be demoted to variables, as by LLVM's reg2mem. */
#pragma once

#include "ir/ir.h"

/* Splits the function's blocks before each call. Returns the jumps that join the halves, in the calls' order. */
ValueList split_at_calls(Value function, ValueList calls);

/* For each of those jumps, the instructions that are live across it, other than static allocas. */
ValueList *live_values(Value function, ValueList jumps);

/* Demotes all those values. Returns, for each jump, the variables that are now live across it. */
ValueList *demote_live_values(Value function, ValueList jumps);

/* Gives a value a variable: it is stored there when made, and loaded at each use. sroa undoes this. */
Value demote_to_variable(Value instruction);
