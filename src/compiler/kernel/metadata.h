/* A kernel's signature, and what passes have found out about it, as metadata of its entry. So printed IR is a whole
 * input for nam-opt. Each record is a tuple of strings, in which a field that is zero or false is left out:
 *
 *     define void @nam.entry() !nam !0 { ... }
 *     !0 = !{!{!"signature", !"name=scale", !"argument_bytes=8", !"argument_align=16", !"is_fast"},
 *            !{!"slot", !"name=out", !"extent=NAM_EXTENT_CELLS", !"element_size=4", !"element_align=4"},
 *            !{!"kernel", !"flags=NAM_IS_COLLECTIVE|NAM_MAY_FAULT"}}
 *
 * metadata.c has the records and their fields. What a Variant or an Executor adds to its kernel is not kept. */
#pragma once

#include "kernel/kernel.h"

void write_metadata(Value entry, const Kernel *nam);

/* Gives the kernel a new signature, adds all else that the entry's metadata says, and removes the metadata. */
void take_metadata(Value entry, Kernel *nam);

/* The module as text, with its metadata. */
const char *print_kernel(const Kernel *nam);
