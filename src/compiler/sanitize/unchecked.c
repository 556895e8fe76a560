/* What a checked nam takes over from its compilation without checks. */
#include "sanitize/sanitize.h"

#include "diagnose/diagnose.h"
#include "ir/build.h"
#include "transform/fault_sites.h"

#include <nam/error.h>

void fail_at_errors(Kernel *nam) {
    ValueList markers = calls_to(nam->module, INTRINSIC_ERROR);
    EACH(marker, markers) {
        insert_before(*marker);
        Value site = add_fault_site(nam, *marker, NAM_ERROR_ABORTED, "undefined behaviour led to host-only code");
        ir_call_to(INTRINSIC_FAIL, VALUES(site));
        replace(*marker, NULL);
    }
}

/* What the code reads and writes stays its own: checks keep alive some accesses that the optimiser would drop. */
void adopt_access_rights(Kernel *nam) {
    const Kernel *unchecked = nam->unchecked;
    const uint32_t rights = NAM_SLOT_WRITABLE | NAM_SLOT_ATOMIC;
    for (size_t i = 0; i < nam->signature->slots.count; i++)
        nam->slot_flags[i] = (nam->slot_flags[i] & ~rights) | (unchecked->slot_flags[i] & rights);
    nam->flags = (nam->flags & ~(uint32_t)NAM_NEEDS_UNCHECKED) | (unchecked->flags & NAM_NEEDS_UNCHECKED);
}
