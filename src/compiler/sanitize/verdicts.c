/* What a checked nam takes over from its compilation without checks. */
#include "sanitize/sanitize.h"

#include "diagnose/diagnose.h"
#include "ir/build.h"
#include "transform/transform.h"

#include <nam/error.h>

void fail_at_refusals(Kernel *nam) {
    ValueList markers = calls_to(nam->module, REFUSAL_MARKER);
    EACH(marker, markers) {
        insert_before(*marker);
        build_failure(add_fault_site(nam, *marker, NAM_ERROR_ABORTED, "undefined behaviour led to host-only code"));
        replace(*marker, NULL);
    }
}

/* What the code reads and writes stays its own: checks keep alive some accesses that the optimiser would drop. */
void adopt_borrows(Kernel *nam, const Kernel *unchecked) {
    const uint32_t rights = NAM_SLOT_WRITABLE | NAM_SLOT_ATOMIC;
    for (size_t i = 0; i < nam->signature->slots.count; i++)
        nam->slot_flags[i] = (nam->slot_flags[i] & ~rights) | (unchecked->slot_flags[i] & rights);
    nam->flags = (nam->flags & ~(uint32_t)NAM_NEEDS_UNCHECKED) | (unchecked->flags & NAM_NEEDS_UNCHECKED);
}
