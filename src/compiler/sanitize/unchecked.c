/* Two passes that make a checked nam follow its compilation without checks, so that --checked accepts the same
 * programs. */
#include "sanitize/sanitize.h"

#include "transform/fault_sites.h"

#include <nam/error.h>

/* The unchecked nam had no errors, so its optimiser found each deferred error unreachable. With checks it may not:
 *
 *     call void @nam.error(i32 0)    =>    call void @nam.fail(i32 site)
 */
void fail_at_errors(Kernel *nam) {
    ValueList markers = calls_to(nam->module, INTRINSIC_ERROR);
    EACH(marker, markers) {
        insert_before(*marker);
        Value site = add_fault_site(nam, *marker, NAM_ERROR_ABORTED, "undefined behaviour led to host-only code");
        ir_call_to(INTRINSIC_FAIL, VALUES(site));
        replace(*marker, NULL);
    }
}

/* Takes over the access rights that the runtime's borrow checks go by, since checks keep alive some accesses that the
 * optimiser would drop. NAM_SLOT_READ and NAM_SLOT_WRITTEN, which order launches, still describe the checked code. */
void adopt_access_rights(Kernel *nam) {
    const Kernel *unchecked = nam->unchecked;
    const uint32_t rights = NAM_SLOT_WRITABLE | NAM_SLOT_ATOMIC | NAM_SLOT_UNFOLLOWED;
    for (size_t i = 0; i < nam->signature->slots.count; i++) {
        nam->slot_flags[i] = (nam->slot_flags[i] & ~rights) | (unchecked->slot_flags[i] & rights);
        nam->slot_flags[i] &= ~(uint32_t)NAM_SLOT_ALWAYS_FOLLOWED; /* the checks catch a NULL, and name the line */
    }
    nam->flags = (nam->flags & ~(uint32_t)NAM_NEEDS_UNCHECKED) | (unchecked->flags & NAM_NEEDS_UNCHECKED);
}
