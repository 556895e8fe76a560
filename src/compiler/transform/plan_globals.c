/* Adds a parameter to the nam's signature for each global that it uses and whose value comes from the host. The runtime
 * fills those in at each launch (see nam_global). A small global is passed by value. A large or wrapped one is a
 * slice, and so is one whose address outlasts the launch.
 *
 *     float gain, table[999];  f(s, out)   =>   f(s, out, float gain, nam_slice(float) table) */
#include "analysis/points_to.h"
#include "ir/build.h"
#include "ir/constants.h"
#include "support/limits.h"
#include "transform/globals.h"

#include <string.h>

/* In bytes. A larger global costs more to copy at each launch than to compare with what the device has. */
enum { LARGEST_BY_VALUE = 512, MOST_WITH_POINTERS = 1 << 30 };

/* Any union may hold pointers, since LLVM gives it the type of just one member. */
static bool may_hold_pointers(Type type) {
    if (is_array(type)) return may_hold_pointers(LLVMGetElementType(type));
    if (!is_struct(type)) return is_pointer(type);
    if (!starts_with(LLVMGetStructName(type) ?: "", "struct.")) return true;
    for (unsigned i = 0; i < member_count(type); i++)
        if (may_hold_pointers(member_type(type, i))) return true;
    return false;
}

/* A pointer to a function may be a number by now, which the initialiser's bytes show. */
AddressUseList initial_pointers(Value global, SlotList slots) {
    AddressUseList addresses = {0}, pointers = {0};
    if (LLVMIsDeclaration(global) || !slots.count) return pointers;
    unsigned char *bytes = pool_alloc(object_size(global));
    write_constant(LLVMGetInitializer(global), bytes, 0, &addresses);
    const AddressUse *next = addresses.at, *end = addresses.count ? next + addresses.count : next;
    EACH(slot, slots) {
        int64_t number;
        memcpy(&number, bytes + slot->offset, sizeof number);
        while (next != end && next->offset < slot->offset) next++;
        if (next != end && next->offset == slot->offset)
            PUSH(pointers, *next);
        else if (number && !(slot->global_flags & NAM_SLOT_IN_UNION))
            PUSH(pointers, (AddressUse){slot->offset, ir_from_bits(ir_i64(number), pointer_type)});
    }
    return pointers;
}

static uint32_t add_parameter(Signature *to, const char *name, uint64_t size, unsigned align) {
    uint32_t offset = (uint32_t)round_up(to->argument_bytes, align);
    PUSH(to->parameters, {.name = name, .kind = NAM_PARAM_GLOBAL, .offset = offset, .size = (uint32_t)size});
    to->argument_bytes = offset + (uint32_t)size;
    to->argument_align = MAX(to->argument_align, align);
    return offset;
}

/* Each use of such a global tests each of its pointers, so there must be few. */
static bool is_speculative(const GlobalVariable *variable, Value global) {
    enum { MOST_TESTED = 16 };
    if (!variable->slots.count || variable->slots.count > MOST_TESTED) return false;
    ValueList users = users_through_constants(global);
    EACH(user, users)
        if (!LLVMIsAInstruction(*user) || LLVMIsAPHINode(*user) || !has_flag(*user, SPECULATIVE_FLAG)) return false;
    return users.count;
}

static nam_global pass_by_value(Signature *to, const GlobalVariable *variable, Value global) {
    uint64_t size = object_size(global);
    uint32_t offset = add_parameter(to, variable->name, size, align_of_global(global));
    AddressUseList pointers = initial_pointers(global, variable->slots);
    bool may_go_unused = is_speculative(variable, global);
    size_t next = 0;
    EACH(slot, variable->slots) {
        PointerSlot placed = *slot;
        placed.offset += offset;
        if (may_go_unused && !(slot->global_flags & (NAM_SLOT_IN_UNION | NAM_SLOT_FUNCTION)))
            placed.global_flags |= NAM_SLOT_SPECULATIVE;
        if (next < pointers.count && pointers.at[next].offset == slot->offset)
            placed.global_flags |= NAM_SLOT_PRESET, next++;
        PUSH(to->slots, placed);
    }
    return (nam_global){.offset = offset, .size = size};
}

static nam_global pass_as_slice(Signature *to, const GlobalVariable *variable, Value global) {
    Type element = LLVMGlobalGetValueType(global);
    uint64_t size = size_of(element);
    while (is_array(element)) element = LLVMGetElementType(element);
    uint32_t offset = add_parameter(to, variable->name, 2 * sizeof(uint64_t), sizeof(uint64_t));
    PUSH(to->slots, {.name = variable->name,
                     .offset = offset,
                     .extent = NAM_EXTENT_SLICE,
                     .element_size = size_of(element),
                     .element_align = MIN(align_of_global(global), 256),
                     .is_const = true,
                     .is_whole_global = true});
    return (nam_global){
        .offset = offset, .size = size, .length = size / size_of(element), .is_constant = variable->is_constant};
}

void find_slots_once(const DeviceJob *job, GlobalVariable *variable, Value global) {
    Type type = LLVMGlobalGetValueType(global);
    if (!variable->has_slots && may_hold_pointers(type)) {
        variable->size = LLVMTypeIsSized(type) ? size_of(type) : 0;
        job->extra.find_slots(job->extra.context, variable);
    }
    variable->has_slots = true;
}

static nam_global pass_global(Signature *to, GlobalVariable *variable, Value global, const DeviceJob *job,
                              bool is_stored) {
    find_slots_once(job, variable, global);
    uint64_t size = object_size(global);
    if (variable->slots.count)
        check_limit(to->argument_bytes + size, MOST_WITH_POINTERS, "bytes of globals that hold pointers",
                    "use a vector");
    bool is_small = size <= LARGEST_BY_VALUE && !variable->is_wrapped && !(is_stored && size);
    if (is_small || variable->slots.count) return pass_by_value(to, variable, global);
    nam_global slice = pass_as_slice(to, variable, global);
    slice.is_pinned = is_stored;
    return slice;
}

/* The initialiser of a global that is sent only presets its pointers. */
static bool is_named(const Kernel *nam, Value global) {
    ValueList users = users_through_constants(global);
    EACH(user, users) {
        const GlobalVariable *holder = LLVMIsAGlobalVariable(*user) ? variable_of(nam, *user) : NULL;
        if (!holder || !holder->is_sent || holder->is_constant) return true;
    }
    return false;
}

/* With calls inlined, the points-to analysis finds few writes that never happen. */
void plan_globals(Kernel *nam) {
    if (!nam->globals.count) return;
    PointsTo *origins = find_origins(nam);
    RegionSet written = 0, stored = 0;
    EACH_IN_MODULE(instruction, nam->module) {
        if (written_address(instruction)) written |= regions_of(origins, written_address(instruction));
        stored |= addresses_left_by(origins, instruction);
    }
    Signature *larger = NEW(Signature);
    *larger = *nam->signature;
    EACH_GLOBAL(global, nam->module) {
        GlobalVariable *variable = variable_of(nam, global);
        if (!variable || variable->problem) continue;
        RegionSet region = regions_of(origins, global);
        GlobalUse use = {variable, .may_be_written = !variable->is_constant && written & region};
        if (variable->is_sent)
            use.sent = pass_global(larger, variable, global, nam->job, !variable->is_constant && stored & region);
        use.sent.is_named = use.may_be_written || is_named(nam, global);
        PUSH(larger->globals, use);
    }
    nam->signature = larger;
}
