/* Shadow memory, which keeps a pointer's bounds while the pointer is stored in one of the cell's own objects. Such an
 * object is followed by one nam_shadow_record for each of its words:
 *
 *     %a = alloca [4 x ptr]    =>    %a = alloca <{ [4 x ptr], [0 x i8], [4 x { ptr, i64, i64 }] }>
 *     store ptr %p, ptr %a           call void @__nam_shadow_store(%a, its bounds, %p, its bounds)
 *                                    store ptr %p, ptr %a
 */
#include "sanitize/sanitize.h"

#include "analysis/address.h"
#include "ir/constants.h"

enum { WORD = sizeof(void *) };

/* In bytes. Shadow memory is three times the size of its object, and each cell clears or copies its own. */
enum { LARGEST_SHADOWED = 4096 };

/* The members of an object with shadow memory. */
enum { DATA, PADDING, SHADOW };

static Type with_shadow(Type type) {
    uint64_t words = round_up(size_of(type), WORD) / WORD;
    Type record = LLVMStructTypeInContext(context, (Type[]){pointer_type, i64, i64}, 3, false);
    Type members[] = {type, LLVMArrayType2(i8, words * WORD - size_of(type)), LLVMArrayType2(record, words)};
    return LLVMStructTypeInContext(context, members, COUNT_OF(members), true);
}

/* `shadow` may be NULL, for an empty one. */
static void set_initializer(Value global, Value data, Value shadow) {
    Type type = LLVMGlobalGetValueType(global);
    Value members[] = {data, LLVMConstNull(member_type(type, PADDING)),
                       shadow ?: LLVMConstNull(member_type(type, SHADOW))};
    LLVMSetInitializer(global, LLVMConstStructInContext(context, members, COUNT_OF(members), true));
}

static bool holds_pointer(Type type) {
    unsigned distinct = LLVMGetTypeKind(type) == LLVMStructTypeKind ? member_count(type) : MIN(1, member_count(type));
    for (unsigned i = 0; i < distinct; i++)
        if (holds_pointer(member_type(type, i))) return true;
    return is_pointer(type);
}

/* The type of a union, or of a variadic call's arguments, may not show the pointers that are stored in it. */
void find_pointer_stores(Sanitizer *s) {
    EACH_IN_MODULE(store, s->nam->module)
        if (LLVMIsAStoreInst(store) && holds_pointer(accessed_type(store)))
            set_add(&s->holding_pointers, sum_of_address(address_of(store)).base);
}

Value add_shadow(Sanitizer *s, Value object, Type type) {
    if (!size_of(type) || size_of(type) > LARGEST_SHADOWED) return NULL;
    if (!holds_pointer(type) && !set_has(&s->holding_pointers, object)) return NULL;
    unsigned align = MAX(WORD, LLVMGetAlignment(object));
    Value larger;
    if (LLVMIsAAllocaInst(object)) {
        insert_before(object);
        replace(object, larger = LLVMBuildAlloca(builder(), with_shadow(type), ""));
    } else {
        larger = LLVMAddGlobal(s->nam->module, with_shadow(type), "");
        set_initializer(larger, LLVMGetInitializer(object), NULL);
        LLVMSetLinkage(larger, LLVMInternalLinkage);
        LLVMSetGlobalConstant(larger, LLVMIsGlobalConstant(object));
        LLVMReplaceAllUsesWith(object, larger);
        LLVMDeleteGlobal(object);
    }
    LLVMSetAlignment(larger, align);
    PUSH(s->shadowed, larger);
    return larger;
}

/* Records the bounds of the pointers in a global's initialiser. */
static void fill_shadow(const Sanitizer *s, Value global) {
    Value data = LLVMGetAggregateElement(LLVMGetInitializer(global), DATA);
    AddressUseList addresses = {0};
    write_constant(data, pool_alloc(size_of(type_of(data))), 0, &addresses);
    Type shadow = member_type(LLVMGlobalGetValueType(global), SHADOW), record = LLVMGetElementType(shadow);
    Value *records = NEW_ARRAY(Value, member_count(shadow));
    for (unsigned i = 0; i < member_count(shadow); i++) records[i] = LLVMConstNull(record);
    EACH(use, addresses) {
        AddressSum target = sum_of_address(use->expression);
        Value fields[] = {use->expression, ir_i64(target.offset), map_get(&s->extents, target.base).pointer};
        if (fields[2] && !target.terms.count)
            records[use->offset / WORD] = LLVMConstStructInContext(context, fields, COUNT_OF(fields), false);
    }
    set_initializer(global, data, LLVMConstArray2(record, records, member_count(shadow)));
}

static void clear_shadow(Value local) {
    Value past_allocas = local;
    while (LLVMIsAAllocaInst(past_allocas)) past_allocas = LLVMGetNextInstruction(past_allocas);
    insert_before(past_allocas);
    Type type = LLVMGetAllocatedType(local);
    LLVMBuildMemSet(builder(), ir_offset_by(local, (int64_t)member_offset(type, SHADOW)), ir_int(i8, 0),
                    ir_i64((int64_t)size_of(member_type(type, SHADOW))), WORD);
}

/* These writes must not be checked, so this comes last. */
void initialize_shadows(const Sanitizer *s) {
    EACH(object, s->shadowed) LLVMIsAAllocaInst(*object) ? clear_shadow(*object) : fill_shadow(s, *object);
}

/* Appends the arguments by which a libcall finds the record of `address + delta`. */
static void add_location(ValueList *arguments, Value address, Bounds of_address, uint64_t delta) {
    PUSH(*arguments, ir_offset(address, ir_sub(ir_i64(0), of_address.offset)));
    PUSH(*arguments, ir_add(of_address.offset, ir_i64((int64_t)delta)));
    PUSH(*arguments, of_address.extent);
}

static uint64_t offset_in(Type type, unsigned member) { return member_count(type) ? member_offset(type, member) : 0; }

/* The offset means nothing if the extent is 0 or NAM_IS_UNKNOWN. */
Bounds load_from_shadow(Sanitizer *s, Value load, unsigned member) {
    Bounds from = bounds_of(s, address_of(load));
    insert_after(load);
    ValueList arguments = {0};
    add_location(&arguments, address_of(load), from, offset_in(type_of(load), member));
    Value offset = ir_call_to(LIBCALL_SHADOW_OFFSET, arguments);
    PUSH(arguments, pointer_in(load, member));
    return (Bounds){offset, ir_call_to(LIBCALL_SHADOW_EXTENT, arguments)};
}

/* Storing a number clears the record, or else the same address could come back with another object's bounds. */
static void shadow_access(Sanitizer *s, Value access) {
    Value address = address_of(access);
    Type type = accessed_type(access);
    Bounds to = bounds_of(s, address);
    bool stores_pointers = false;
    EACH_POINTER_MEMBER(member, LLVMIsAStoreInst(access) ? type : i1) {
        Bounds stored = bounds_in(s, operand(access, 0), member);
        insert_before(access);
        ValueList arguments = {0};
        add_location(&arguments, address, to, offset_in(type, member));
        PUSH(arguments, pointer_in(operand(access, 0), member));
        PUSH(arguments, stored.offset);
        PUSH(arguments, stored.extent);
        ir_call_to(LIBCALL_SHADOW_STORE, arguments);
        stores_pointers = true;
    }
    for (uint64_t word = 0; !stores_pointers && word < stored_size(type); word += sizeof(void *)) {
        insert_before(access);
        ValueList arguments = {0};
        add_location(&arguments, address, to, word);
        ir_call_to(LIBCALL_SHADOW_CLEAR_WORD, arguments);
    }
}

static void shadow_range(Sanitizer *s, Value call) {
    bool copies = is_memory_copy(call) && may_be_shadowed(s, operand(call, 1));
    Bounds to = bounds_of(s, operand(call, 0)), from = copies ? bounds_of(s, operand(call, 1)) : to;
    insert_before(call);
    ValueList arguments = {0};
    add_location(&arguments, operand(call, 0), to, 0);
    if (copies) add_location(&arguments, operand(call, 1), from, 0);
    PUSH(arguments, ir_resize(operand(call, 2), i64));
    ir_call_to(copies ? LIBCALL_SHADOW_COPY : LIBCALL_SHADOW_CLEAR, arguments);
}

void update_shadow(Sanitizer *s, Value write) { is_access(write) ? shadow_access(s, write) : shadow_range(s, write); }
