/* Finds the pointers in a global variable, which the runtime treats like those in an argument. No type is an error
 * here, since a nam may never touch the members that a device cannot use. */
#include "frontend/frontend.h"
#include "frontend/types.h"

#include <stdlib.h>

typedef struct {
    const char *name;
    CXCursor found;
} Search;

static int by_offset(const void *a, const void *b) {
    uint32_t first = ((const PointerSlot *)a)->offset, second = ((const PointerSlot *)b)->offset;
    return (first > second) - (first < second);
}

/* The members of a union share one slot, which allows all that any of them does. */
static SlotList merge_overlapping(SlotList slots) {
    SlotList merged = {0};
    if (slots.count) qsort(slots.at, slots.count, sizeof *slots.at, by_offset);
    EACH(slot, slots) {
        PointerSlot *last = merged.count ? &merged.at[merged.count - 1] : NULL;
        if (last && slot->offset < last->offset + sizeof(void *))
            *last = (PointerSlot){
                last->name,         last->offset,           NAM_EXTENT_VECTOR,
                .element_align = 1, .holds_pointers = true, .global_flags = last->global_flags & slot->global_flags};
        else
            PUSH(merged, *slot);
    }
    return merged;
}

/* A function's static is named after that function's symbol, unless it has an assembler name of its own. */
static const char *symbol_of(CXCursor variable) {
    const char *own = take_string(clang_Cursor_getMangling(variable));
    if (clang_getCursorLinkage(variable) != CXLinkage_NoLinkage || !equal(own, cursor_name(variable))) return own;
    return format("%s.%s", take_string(clang_Cursor_getMangling(clang_getCursorSemanticParent(variable))), own);
}

/* A later declaration may complete an array's type. */
static enum CXChildVisitResult find_variable(CXCursor cursor, CXCursor parent, CXClientData context) {
    (void)parent;
    Search *search = context;
    if (cursor.kind != CXCursor_VarDecl || !clang_Cursor_hasVarDeclGlobalStorage(cursor)) return CXChildVisit_Recurse;
    bool is_first = clang_Cursor_isNull(search->found);
    if (equal(symbol_of(cursor), search->name) && (is_first || !is_complete(clang_getCursorType(search->found))))
        search->found = cursor;
    return CXChildVisit_Continue;
}

void find_slots_of_global(const Ast *device, GlobalVariable *variable) {
    Search search = {variable->name, clang_getNullCursor()};
    clang_visitChildren(clang_getTranslationUnitCursor(device->unit), find_variable, &search);
    if (clang_Cursor_isNull(search.found)) return;
    variable->may_hold_functions = may_hold_functions(clang_getCursorType(search.found));
    PartList pointers = {0};
    find_pointers((Part){cursor_name(search.found), .type = clang_getCursorType(search.found), .end = variable->size},
                  &pointers);
    SlotList slots = {0};
    EACH(pointer, pointers) {
        PointerSlot slot = slot_for(pointer);
        slot.global_flags = NAM_SLOT_IN_GLOBAL | (pointer->is_in_union ? NAM_SLOT_IN_UNION : 0) |
                            (is_function(inner_type(pointer->type)) ? NAM_SLOT_FUNCTION : 0);
        PUSH(slots, slot);
    }
    variable->slots = merge_overlapping(slots);
}
