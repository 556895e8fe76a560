/* What a program holds in place of a pointer to a flow or a replay: the index of a slot, and a generation that changes
 * whenever the slot is reused, so that the handle of an ended flow stays stale. Any thread may call these. */
#ifndef NAM_RUNTIME_FLOW_FLOW_HANDLE_H
#define NAM_RUNTIME_FLOW_FLOW_HANDLE_H

#include "runtime/support/error.h"

typedef struct Flow Flow;
typedef struct FlowSlot FlowSlot;

typedef enum { HANDLE_OF_FLOW, HANDLE_OF_REPLAY } FlowHandleKind;

/* A flow has one slot for as long as its memory is reused. */
nam_status flow_slot_new(Flow *flow, FlowSlot **slot);
void flow_slot_free(FlowSlot *slot);

/* Both make the slot's earlier handles stale. */
void *flow_handle_issue(FlowSlot *slot, FlowHandleKind kind);
void flow_handle_revoke(FlowSlot *slot);

/* NULL if the handle is NULL, stale or of the other kind. It takes no lock. */
Flow *flow_handle_find(const void *handle, FlowHandleKind kind);

#endif
