/* The objects that pointers come from. Each gets an extent, and an entry in the descriptor with the name that the
 * runtime's reports give it. */
#include "sanitize/sanitize.h"

#include <ctype.h>
#include <nam/space.h>
#include <stdlib.h>
#include <string.h>

/* Returns the new object's extent, without a size or flags. */
static uint64_t add_object(Kernel *nam, const char *description, uint64_t element_size) {
    if (nam->objects.count + 1 == 1u << NAM_OBJECT_BITS) return NAM_IS_UNKNOWN;
    PUSH(nam->objects, (CheckedObject){description, element_size});
    return (uint64_t)nam->objects.count << NAM_SIZE_BITS;
}

static uint64_t element_size_of(Type type) {
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind) type = LLVMGetElementType(type);
    return size_of(type);
}

static void set_extent(Sanitizer *s, Value object, Value extent) { map_at(&s->extents, object)->pointer = extent; }

/* clang and the inliner add suffixes to a name, after a dot. */
static const char *describe_local(Value object) {
    const char *name = format("%.*s", (int)strcspn(name_of(object), "."), name_of(object));
    if (!LLVMIsAConstantInt(operand(object, 0))) return "a local array of variable length";
    bool is_temporary = !name[0] || equal(name, "agg") || equal(name, "retval") || equal(name, "tmp");
    return is_temporary ? "a local object" : format("the local `%s`", name);
}

/* The entry wrapper gives each cell a copy of a writable per-tile element, and names it after the slot's offset. */
static uint64_t extent_of_local(const Sanitizer *s, Value object) {
    SlotList slots = s->nam->signature->slots;
    EACH(slot, slots)
        if (equal(name_of(object), format("__nam_copy_%u", slot->offset))) return s->slot_extents[slot - slots.at];
    return add_object(s->nam, describe_local(object), element_size_of(LLVMGetAllocatedType(object)));
}

static void add_local(Sanitizer *s, Value object) {
    Type type = LLVMGetAllocatedType(object);
    uint64_t extent = extent_of_local(s, object);
    Value count = operand(object, 0), larger = count == ir_like(count, 1) ? add_shadow(s, object, type) : NULL;
    if (larger) object = larger, extent |= NAM_IS_SHADOWED;
    insert_before(object);
    Value size = ir_mul(ir_resize(count, i64), ir_i64((int64_t)size_of(type)));
    set_extent(s, object, ir_or(ir_and(size, ir_i64(NAM_SIZE_MASK)), ir_i64((int64_t)extent)));
}

/* A function's static is named function.variable, and LLVM numbers the names that clash. */
static const char *describe_global(Value global) {
    const char *name = name_of(global), *dot = strchr(name, '.');
    if (starts_with(name, ".str")) return "a string literal";
    if (!name[0] || dot == name || starts_with(name, "__const.")) return "a constant";
    if (dot && !isdigit((unsigned char)dot[1])) name = dot + 1;
    return format("`%.*s`", (int)strcspn(name, "."), name);
}

static void add_global(Sanitizer *s, Value global) {
    Type type = LLVMGlobalGetValueType(global);
    uint64_t extent = add_object(s->nam, describe_global(global), element_size_of(type)) | size_of(type);
    LLVMSetExternallyInitialized(global, false);
    Value larger = add_shadow(s, global, type);
    set_extent(s, larger ?: global, ir_i64((int64_t)(larger ? extent | NAM_IS_SHADOWED : extent)));
}

static void add_tile_array(Sanitizer *s, Value tile, const char *name, uint64_t element_size) {
    uint64_t extent = add_object(s->nam, format("the tile array `%s`", name), element_size);
    set_extent(s, tile, ir_i64((int64_t)(extent | size_of(LLVMGlobalGetValueType(tile)) | NAM_MAY_RACE | NAM_IS_TILE)));
    s->detects_races = true;
}

/* The name of a parameter's array ends with its number. The arrays inside <nam/collectives.h> are not checked. */
static void add_tile(Sanitizer *s, Value tile) {
    const char *name = name_of(tile);
    if (starts_with(name, TILE_VARIABLE))
        return add_tile_array(s, tile, strrchr(name, '.') + 1, element_size_of(LLVMGlobalGetValueType(tile)));
    const char *number = strrchr(name, '_') + 1;
    if (!isdigit((unsigned char)*number)) return;
    const Parameter *param = &s->nam->signature->parameters.at[strtoul(number, NULL, 10)];
    add_tile_array(s, tile, param->name, param->tile_element_bytes);
}

static uint64_t add_slot(Kernel *nam, const PointerSlot *slot) {
    static const char *const kinds[] = {[NAM_EXTENT_CELLS] = "this cell's element",
                                        [NAM_EXTENT_SLICE] = "the slice",
                                        [NAM_EXTENT_ONE] = "the atomic",
                                        [NAM_EXTENT_VECTOR] = "the vector behind",
                                        [NAM_EXTENT_TILES] = "this tile's element"};
    bool is_whole = slot->extent == NAM_EXTENT_VECTOR;
    if (!slot->element_size && !is_whole) return NAM_IS_UNKNOWN;
    uint64_t extent = add_object(nam,
                                 format("%s `%s`",
                                        slot->is_whole_global ? "the global"
                                        : slot->is_array      ? "the array"
                                                              : kinds[slot->extent],
                                        slot->name),
                                 slot->element_size);
    return slot->is_const || is_one_element(slot) ? extent : extent | NAM_MAY_RACE;
}

void describe_objects(Sanitizer *s) {
    Kernel *nam = s->nam;
    s->space_extent = add_object(nam, "the nam_space", sizeof(nam_space)) | sizeof(nam_space);
    if (calls_to(nam->module, LIBCALL_ALLOCATE).count) s->block_extent = add_object(nam, "a block on the heap", 0);
    s->slot_extents = NEW_ARRAY(uint64_t, nam->signature->slots.count);
    for (size_t i = 0; i < nam->signature->slots.count; i++) {
        s->slot_extents[i] = add_slot(nam, &nam->signature->slots.at[i]);
        s->detects_races |= (s->slot_extents[i] & NAM_MAY_RACE) != 0;
    }
    find_pointer_stores(s);
    EACH_GLOBAL(global, nam->module) {
        if (is_tile(global))
            add_tile(s, global);
        else if (LLVMIsExternallyInitialized(global)) /* as mark_escapes left it */
            add_global(s, global);
    }
    EACH_IN_MODULE(object, nam->module)
        if (LLVMIsAAllocaInst(object)) add_local(s, object);
}
