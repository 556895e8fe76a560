/* The words for what a nam built with --checked has found. */
#ifndef NAM_RUNTIME_REPORTS_FINDINGS_H
#define NAM_RUNTIME_REPORTS_FINDINGS_H

#include "abi/descriptor.h"
#include "abi/launch.h"
#include "runtime/support/error.h"

/* For a fault with a finding. Returns false, and drafts nothing, if its numbers are not this nam's. */
bool describe_finding(const nam_descriptor *descriptor, const nam_fault *fault, Error *error);

#endif
