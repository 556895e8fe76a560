/* Where an instruction came from, by its debug information. */
#pragma once

#include "ir/ir.h"
#include "support/diagnostic.h"

/* The file is NULL if the instruction has no line. */
Location location_of(Value instruction);

/* How many inlined calls lie between the instruction and its function. */
unsigned inline_depth(Value instruction);

/* Adds a note for each call on a shortest path from `entry` to the instruction, innermost first. */
void report_call_chain(Value instruction, Value entry);

/* The source's function that an instruction is from, also once that is inlined. */
const char *function_name_of(Value instruction);
