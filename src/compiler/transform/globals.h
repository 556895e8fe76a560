/* What the passes over global variables share. In the order in which they run:
 *
 *     classify_globals            finds the file's variables whose values must come from the host
 *     plan_globals                adds those that one nam uses to its signature
 *     bind_globals                makes the nam read them from its arguments
 *     initialize_cell_variables   gives the variables that are left, of which each cell has a copy, their values */
#pragma once

#include "ir/constants.h"
#include "kernel/kernel.h"

static inline unsigned align_of_global(Value global) {
    return MAX(LLVMGetAlignment(global), align_of(LLVMGlobalGetValueType(global)));
}

/* A constant that is defined elsewhere counts, since its value too can only come from the host. */
bool is_mutable_global(Value global);

/* These note in a global which file it is from, in a way that survives linking: the second for all that may be sent.
 * The third reads that back, and gives a variable with no name if there is no note. */
void set_origin(Value global, size_t file, bool is_local, const char *name);
void note_file_of_globals(Module module, size_t file);
GlobalVariable origin_of_global(Value global);

/* Asks the front end for the slots of a variable that is sent. */
void find_slots_once(const DeviceJob *job, GlobalVariable *variable, Value global);

/* The pointers in a global's initialiser that are not NULL. The host's addresses mean nothing to a device, so the
 * runtime passes NAM_PRESET_POINTER for each such pointer that still has its initial value. */
AddressUseList initial_pointers(Value global, SlotList slots);

/* Before `next`, stores each address at its offset in a variable. With `only_if_preset`, it leaves the places that do
 * not hold NAM_PRESET_POINTER alone. */
void store_addresses(Value variable, AddressUseList uses, bool only_if_preset, Value next);

/* Makes the argument buffer as large as the signature says, and returns it. */
Value resize_argument_buffer(const Kernel *nam);
