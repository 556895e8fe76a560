/* Finds the pointers in a global variable, which the runtime treats like those in an argument. No type is refused here,
 * since a nam may well leave the awkward members alone. */
#include "frontend/frontend.h"
#include "frontend/types.h"

#include <stdlib.h>

typedef struct {
    const char *name, *function;
    CXCursor found;
} Search;

static void add_slots(SlotList *slots, const char *path, uint64_t offset, CXType type, uint32_t flags);

static void add_slot(SlotList *slots, PointerSlot slot, uint32_t flags) {
    slot.global_flags = flags;
    PUSH(*slots, slot);
}

static void add_members(SlotList *slots, const char *path, uint64_t offset, CXType type, uint32_t flags) {
    CursorList fields = fields_of(type);
    if (has_tag_prefix(type, "nam_vec_of_"))
        return add_slots(slots, path, offset, clang_getCursorType(fields.at[0]), flags);
    if (is_slice(type) && !(flags & NAM_SLOT_IN_UNION))
        return add_slot(slots, slot_for(path, offset, clang_getCursorType(fields.at[0]), NAM_EXTENT_SLICE), flags);
    EACH(field, fields)
        add_slots(slots, member_path(path, *field), offset + bit_offset_of(*field) / 8, clang_getCursorType(*field),
                  flags | (is_union(type) ? NAM_SLOT_IN_UNION : 0));
}

static void add_slots(SlotList *slots, const char *path, uint64_t offset, CXType type, uint32_t flags) {
    if (!contains(type, is_pointer)) return;
    CXType inner = inner_type(type);
    if (is_pointer(type))
        add_slot(slots, slot_for(path, offset, type, NAM_EXTENT_VECTOR),
                 flags | (is_function(inner) ? NAM_SLOT_FUNCTION : 0));
    else if (kind_of(type) == CXType_Atomic)
        add_slots(slots, path, offset, inner, flags);
    else if (!is_array(type))
        add_members(slots, path, offset, type, flags);
    for (uint64_t i = 0; is_array(type) && i * c_size_of(inner) < c_size_of(type); i++)
        add_slots(slots, format("%s[%zu]", path, (size_t)i), offset + i * c_size_of(inner), inner, flags);
}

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

/* A later declaration may complete an array's type. */
static enum CXChildVisitResult find_variable(CXCursor cursor, CXCursor parent, CXClientData context) {
    (void)parent;
    Search *search = context;
    if (cursor.kind == CXCursor_FunctionDecl) search->function = cursor_name(cursor);
    if (cursor.kind != CXCursor_VarDecl || !clang_Cursor_hasVarDeclGlobalStorage(cursor)) return CXChildVisit_Recurse;
    const char *name = clang_getCursorLinkage(cursor) == CXLinkage_NoLinkage
                           ? format("%s.%s", search->function, cursor_name(cursor))
                           : take_string(clang_Cursor_getMangling(cursor));
    bool is_first = clang_Cursor_isNull(search->found);
    if (equal(name, search->name) && (is_first || !is_complete(clang_getCursorType(search->found))))
        search->found = cursor;
    return CXChildVisit_Continue;
}

void find_slots_of_global(const View *device, GlobalVariable *variable) {
    Search search = {variable->name, "", clang_getNullCursor()};
    clang_visitChildren(clang_getTranslationUnitCursor(device->unit), find_variable, &search);
    if (clang_Cursor_isNull(search.found)) return;
    SlotList slots = {0};
    add_slots(&slots, cursor_name(search.found), 0, clang_getCursorType(search.found), NAM_SLOT_IN_GLOBAL);
    variable->slots = merge_overlapping(slots);
}
