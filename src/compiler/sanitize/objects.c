#include "sanitize/objects.h"

#include "abi/checked.h"
#include "analysis/address.h"
#include "ir/build.h"
#include "ir/constants.h"
#include "sanitize/sanitize.h"

#include <ctype.h>
#include <nam/space.h>
#include <stdlib.h>
#include <string.h>

enum { WORD = sizeof(void *) };

/* In bytes. A shadow is three times its object, and each cell clears or copies its own. */
enum { LARGEST_SHADOWED = 4096 };

/* An extent without a size or flags. */
static uint64_t add_object(Kernel *nam, const char *description, uint64_t element_size) {
    if (nam->objects.count + 1 == 1u << NAM_OBJECT_BITS) return NAM_IS_UNKNOWN;
    PUSH(nam->objects, (CheckedObject){description, element_size});
    return (uint64_t)nam->objects.count << NAM_SIZE_BITS;
}

static uint64_t element_size_of(Type type) {
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind) type = LLVMGetElementType(type);
    return size_of(type);
}

static bool holds_pointer(Type type) {
    unsigned distinct = LLVMGetTypeKind(type) == LLVMStructTypeKind ? member_count(type) : MIN(1, member_count(type));
    for (unsigned i = 0; i < distinct; i++)
        if (holds_pointer(member_type(type, i))) return true;
    return is_pointer(type);
}

/* The type of a union, or of a variadic call's arguments, may not show the pointers that are stored in it. */
static Map pointer_stores(Module module) {
    Map targets = {0};
    EACH_IN_MODULE(store, module)
        if (LLVMIsAStoreInst(store) && holds_pointer(accessed_type(store)))
            set_add(&targets, sum_of_address(address_of(store)).base);
    return targets;
}

static bool needs_shadow(Value object, Type type, const Map *stores) {
    return size_of(type) && size_of(type) <= LARGEST_SHADOWED && (holds_pointer(type) || set_has(stores, object));
}

static Type shadow_type(Type type) {
    Type record = LLVMStructTypeInContext(context, (Type[]){pointer_type, i64, i64}, 3, false);
    return LLVMArrayType2(record, round_up(size_of(type), WORD) / WORD);
}

/* The members of an object with its shadow. */
enum { DATA, PADDING, SHADOW };

static Type with_shadow(Type type) {
    Type padding = LLVMArrayType2(i8, round_up(size_of(type), WORD) - size_of(type));
    return LLVMStructTypeInContext(context, (Type[]){type, padding, shadow_type(type)}, 3, true);
}

static void set_extent(ObjectTable *table, Value object, Value extent) {
    map_at(&table->extents, object)->pointer = extent;
}

/* After a dot come the suffixes of clang and the inliner. */
static const char *describe_local(Value object) {
    const char *name = format("%.*s", (int)strcspn(name_of(object), "."), name_of(object));
    if (!LLVMIsAConstantInt(operand(object, 0))) return "a local array of variable length";
    bool is_temporary = !name[0] || equal(name, "agg") || equal(name, "retval") || equal(name, "tmp");
    return is_temporary ? "a local object" : format("the local `%s`", name);
}

/* The wrapper gives each cell a copy of a writable per-tile element, and names it after the slot's offset. */
static uint64_t extent_of_local(Kernel *nam, const ObjectTable *table, Value object) {
    for (size_t i = 0; i < nam->signature->slots.count; i++)
        if (equal(name_of(object), format("__nam_copy_%u", nam->signature->slots.at[i].offset)))
            return table->of_slots[i];
    return add_object(nam, describe_local(object), element_size_of(LLVMGetAllocatedType(object)));
}

static Value shadow_local(Value object) {
    Type type = LLVMGetAllocatedType(object);
    insert_before(object);
    Value larger = LLVMBuildAlloca(builder(), with_shadow(type), "");
    LLVMSetAlignment(larger, MAX(WORD, LLVMGetAlignment(object)));
    replace(object, larger);
    return larger;
}

static void add_local(Kernel *nam, ObjectTable *table, Value object, const Map *stores) {
    Type type = LLVMGetAllocatedType(object);
    uint64_t extent = extent_of_local(nam, table, object);
    Value count = operand(object, 0);
    if (count == ir_like(count, 1) && needs_shadow(object, type, stores)) {
        PUSH(table->shadowed, object = shadow_local(object));
        extent |= NAM_IS_SHADOWED;
    }
    insert_before(object);
    Value size = ir_mul(ir_resize(count, i64), ir_i64((int64_t)size_of(type)));
    set_extent(table, object, ir_or(ir_and(size, ir_i64(NAM_SIZE_MASK)), ir_i64((int64_t)extent)));
}

/* A function's static is named function.variable, and LLVM numbers the names that clash. */
static const char *describe_global(Value global) {
    const char *name = name_of(global), *dot = strchr(name, '.');
    if (starts_with(name, ".str")) return "a string literal";
    if (!name[0] || dot == name || starts_with(name, "__const.")) return "a constant";
    if (dot && !isdigit((unsigned char)dot[1])) name = dot + 1;
    return format("`%.*s`", (int)strcspn(name, "."), name);
}

static Value shadowed_constant(Value data, Value shadow) {
    Value padding = LLVMConstNull(member_type(with_shadow(type_of(data)), PADDING));
    return LLVMConstStructInContext(context, (Value[]){data, padding, shadow}, 3, true);
}

static Value shadow_global(Value global) {
    Type type = LLVMGlobalGetValueType(global);
    Value larger = LLVMAddGlobal(LLVMGetGlobalParent(global), with_shadow(type), "");
    LLVMSetInitializer(larger, shadowed_constant(LLVMGetInitializer(global), LLVMConstNull(shadow_type(type))));
    LLVMSetLinkage(larger, LLVMInternalLinkage);
    LLVMSetGlobalConstant(larger, LLVMIsGlobalConstant(global));
    LLVMSetAlignment(larger, MAX(WORD, LLVMGetAlignment(global)));
    LLVMReplaceAllUsesWith(global, larger);
    LLVMDeleteGlobal(global);
    return larger;
}

/* Records the pointers in a global's initialiser. */
static void fill_shadow(const ObjectTable *table, Value global) {
    Value data = LLVMGetAggregateElement(LLVMGetInitializer(global), DATA);
    AddressUseList addresses = {0};
    write_constant(data, pool_alloc(size_of(type_of(data))), 0, &addresses);
    Type shadow = shadow_type(type_of(data)), record = LLVMGetElementType(shadow);
    Value *records = NEW_ARRAY(Value, member_count(shadow));
    for (unsigned i = 0; i < member_count(shadow); i++) records[i] = LLVMConstNull(record);
    EACH(use, addresses) {
        AddressSum target = sum_of_address(use->expression);
        Value fields[] = {use->expression, ir_i64(target.offset), map_get(&table->extents, target.base).pointer};
        if (fields[2] && !target.terms.count)
            records[use->offset / WORD] = LLVMConstStructInContext(context, fields, COUNT_OF(fields), false);
    }
    LLVMSetInitializer(global, shadowed_constant(data, LLVMConstArray2(record, records, member_count(shadow))));
}

static void add_global(Kernel *nam, ObjectTable *table, Value global, const Map *stores) {
    Type type = LLVMGlobalGetValueType(global);
    uint64_t extent = add_object(nam, describe_global(global), element_size_of(type)) | size_of(type);
    LLVMSetExternallyInitialized(global, false);
    if (needs_shadow(global, type, stores)) {
        PUSH(table->shadowed, global = shadow_global(global));
        extent |= NAM_IS_SHADOWED;
    }
    set_extent(table, global, ir_i64((int64_t)extent));
}

static void watch_tile(Kernel *nam, ObjectTable *table, Value tile, const char *name, uint64_t element_size) {
    uint64_t extent = add_object(nam, format("the tile array `%s`", name), element_size);
    set_extent(table, tile,
               ir_i64((int64_t)(extent | size_of(LLVMGlobalGetValueType(tile)) | NAM_IS_WATCHED | NAM_IS_TILE)));
    table->has_watched = true;
}

/* A parameter's array has a name that ends with its number. Those of the collectives are trusted. */
static void add_tile(Kernel *nam, ObjectTable *table, Value tile) {
    const char *name = name_of(tile);
    if (starts_with(name, TILE_VARIABLE))
        return watch_tile(nam, table, tile, strrchr(name, '.') + 1, element_size_of(LLVMGlobalGetValueType(tile)));
    const char *number = strrchr(name, '_') + 1;
    if (!isdigit((unsigned char)*number)) return;
    const Parameter *param = &nam->signature->parameters.at[strtoul(number, NULL, 10)];
    watch_tile(nam, table, tile, param->name, param->tile_element_bytes);
}

static uint64_t add_slot(Kernel *nam, const PointerSlot *slot) {
    static const char *const kinds[] = {[NAM_EXTENT_CELLS] = "this cell's element",
                                        [NAM_EXTENT_SLICE] = "the slice",
                                        [NAM_EXTENT_ONE] = "the atomic",
                                        [NAM_EXTENT_VECTOR] = "the vector behind",
                                        [NAM_EXTENT_TILES] = "this tile's element"};
    bool is_whole = slot->extent == NAM_EXTENT_VECTOR;
    if (!slot->element_size && !is_whole) return NAM_IS_UNKNOWN;
    uint64_t extent =
        add_object(nam, format("%s `%s`", slot->is_whole_global ? "the global" : kinds[slot->extent], slot->name),
                   slot->element_size);
    return slot->is_const || is_one_element(slot) ? extent : extent | NAM_IS_WATCHED;
}

ObjectTable describe_objects(Kernel *nam) {
    ObjectTable table = {.of_slots = NEW_ARRAY(uint64_t, nam->signature->slots.count)};
    table.of_space = add_object(nam, "the nam_space", sizeof(nam_space)) | sizeof(nam_space);
    for (size_t i = 0; i < nam->signature->slots.count; i++) {
        table.of_slots[i] = add_slot(nam, &nam->signature->slots.at[i]);
        table.has_watched |= (table.of_slots[i] & NAM_IS_WATCHED) != 0;
    }
    Map stores = pointer_stores(nam->module);
    EACH_GLOBAL(global, nam->module) {
        if (is_tile(global))
            add_tile(nam, &table, global);
        else if (is_program_global(global))
            add_global(nam, &table, global, &stores);
    }
    EACH(global, table.shadowed) fill_shadow(&table, *global);
    EACH_IN_MODULE(object, nam->module)
        if (LLVMIsAAllocaInst(object)) add_local(nam, &table, object, &stores);
    return table;
}

void clear_shadows(const ObjectTable *table) {
    EACH(object, table->shadowed) {
        if (!LLVMIsAAllocaInst(*object)) continue;
        Value past_allocas = *object;
        while (LLVMIsAAllocaInst(past_allocas)) past_allocas = LLVMGetNextInstruction(past_allocas);
        insert_before(past_allocas);
        Type type = LLVMGetAllocatedType(*object);
        LLVMBuildMemSet(builder(), ir_offset_by(*object, (int64_t)member_offset(type, SHADOW)), ir_int(i8, 0),
                        ir_i64((int64_t)size_of(member_type(type, SHADOW))), WORD);
    }
}
