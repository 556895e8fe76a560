/* Scalar replacement of a cell function's elements: each moves to a variable that is filled from ports and emptied into
 * them. The copy is abandoned if a per-cell pointer is used for anything but plain accesses at fixed offsets.
 *
 *     *out = *in * 2;   =>   write_port(5, read_port(4) * 2);
 *
 * Which bytes the nam reads and writes is a forward data-flow problem over masks. It is solved while the elements are
 * still in memory, where LLVM has kept the order of accesses through slots that may name the same element. */
#include "gpu/variant.h"

#include "analysis/address.h"
#include "analysis/graph.h"
#include "analysis/speculation.h"
#include "ir/build.h"

typedef struct {
    size_t slot;
    uint64_t bytes;
} ElementPart;

/* The data-flow state: for each slot, a mask of the bytes that are written on some path to a point, and on all. */
typedef struct {
    uint64_t maybe[NAM_CELL_MAX_SLOTS], surely[NAM_CELL_MAX_SLOTS];
    bool is_reached;
} WrittenBytes;

typedef struct {
    const Kernel *nam;
    nam_cell_element *elements;
    ValueList bases;   /* the loads of per-cell slots */
    Map reads, writes; /* from an instruction to its ElementPart */
} Elements;

static const PointerSlot *slot_at(const Elements *e, size_t slot) { return &e->nam->signature->slots.at[slot]; }
static size_t slot_count(const Elements *e) { return e->nam->signature->slots.count; }
static size_t slot_of(const Elements *e, Value base) { return (size_t)(loaded_slot(e->nam, base) - slot_at(e, 0)); }

static bool note_access(Elements *e, Map *parts, Value instruction, size_t slot, int64_t offset, int64_t size) {
    int64_t element_size = (int64_t)slot_at(e, slot)->element_size;
    if (offset < 0 || size < 0 || size > element_size || offset > element_size - size) return false;
    ElementPart *part = map_at(parts, instruction)->pointer = NEW(ElementPart);
    *part = (ElementPart){slot, nam_byte_mask((uint64_t)offset, (uint64_t)size)};
    return true;
}

static bool follow_pointer(Elements *e, Value pointer, size_t slot, int64_t offset);

static bool follow_use(Elements *e, Value user, Value pointer, size_t slot, int64_t offset) {
    int64_t size;
    if (opcode_of(user) == LLVMGetElementPtr) {
        AddressSum step = sum_of_step(user);
        bool is_near = step.offset >= -NAM_CELL_MAX_BYTES && step.offset <= NAM_CELL_MAX_BYTES;
        return is_near && !step.terms.count && follow_pointer(e, user, slot, offset + step.offset);
    }
    if (is_memory_intrinsic(user))
        return integer_constant(operand(user, 2), &size) &&
               (operand(user, 0) != pointer || note_access(e, &e->writes, user, slot, offset, size)) &&
               (operand(user, 1) != pointer || note_access(e, &e->reads, user, slot, offset, size));
    if (!is_plain_access(user) || LLVMGetVolatile(user)) return false;
    size = (int64_t)stored_size(accessed_type(user));
    if (LLVMIsALoadInst(user)) return note_access(e, &e->reads, user, slot, offset, size);
    return operand(user, 0) != pointer && note_access(e, &e->writes, user, slot, offset, size);
}

static bool follow_pointer(Elements *e, Value pointer, size_t slot, int64_t offset) {
    EACH_USER(user, pointer)
        if (!follow_use(e, user, pointer, slot, offset)) return false;
    return is_pointer(type_of(pointer));
}

static bool find_accesses(Elements *e) {
    EACH_IN_MODULE(base, e->nam->module) {
        const PointerSlot *slot = loaded_slot(e->nam, base);
        if (!slot || slot->extent != NAM_EXTENT_CELLS) continue;
        if (function_of(base) != entry_of(e->nam) || !follow_pointer(e, base, slot_of(e, base), 0)) return false;
        PUSH(e->bases, base);
    }
    return true;
}

/* Returns whether `into` changed. */
static bool join(WrittenBytes *into, const WrittenBytes *from) {
    bool changed = !into->is_reached;
    if (changed) *into = *from;
    for (size_t i = 0; i < NAM_CELL_MAX_SLOTS; i++) {
        changed |= (from->maybe[i] & ~into->maybe[i]) || (into->surely[i] & ~from->surely[i]);
        into->maybe[i] |= from->maybe[i];
        into->surely[i] &= from->surely[i];
    }
    return changed;
}

static void note_read(Elements *e, const ElementPart *part, const WrittenBytes *so_far) {
    nam_cell_element *element = &e->elements[part->slot];
    element->read |= part->bytes & ~so_far->surely[part->slot];
    for (size_t other = 0; other < slot_count(e); other++)
        if (other != part->slot && (so_far->maybe[other] & part->bytes)) element->apart |= 1u << other;
}

static void transfer(Elements *e, Block block, WrittenBytes *so_far) {
    EACH_INSTRUCTION(instruction, block) {
        const ElementPart *read = map_get(&e->reads, instruction).pointer;
        const ElementPart *write = map_get(&e->writes, instruction).pointer;
        if (read) note_read(e, read, so_far);
        if (!write) continue;
        so_far->maybe[write->slot] |= write->bytes;
        so_far->surely[write->slot] |= write->bytes;
    }
}

static WrittenBytes written_at_return(Elements *e) {
    FlowGraph flow = flow_graph_of(entry_of(e->nam));
    NodeList order = reverse_postorder(&flow.graph, 0);
    WrittenBytes *at_start = NEW_ARRAY(WrittenBytes, flow.graph.count), at_return = {0};
    at_start[0].is_reached = true;
    for (bool changed = true; changed;) {
        changed = false;
        EACH(node, order) {
            WrittenBytes so_far = at_start[*node];
            transfer(e, flow.blocks.at[*node], &so_far);
            EACH(next, flow.graph.successors[*node]) changed |= join(&at_start[*next], &so_far);
            if (!flow.graph.successors[*node].count) join(&at_return, &so_far);
        }
    }
    return at_return;
}

static void describe_elements(Elements *e) {
    WrittenBytes written = written_at_return(e);
    for (size_t i = 0; i < slot_count(e); i++) {
        e->elements[i].written = written.maybe[i];
        e->elements[i].overwritten = written.surely[i];
        for (size_t other = 0; other < slot_count(e); other++)
            if (other != i && written.maybe[i] && written.maybe[other]) e->elements[i].apart |= 1u << other;
    }
}

static void write_outputs(Value variable, unsigned first_port, unsigned words) {
    EACH_IN_FUNCTION(exit, function_of(variable)) {
        if (opcode_of(exit) != LLVMRet) continue;
        insert_before(exit);
        for (unsigned i = 0; i < words; i++) {
            Value word = ir_load(i32, ir_offset_by(variable, 4 * (int64_t)i), 0);
            ir_call_to(INTRINSIC_WRITE_PORT, VALUES(ir_i32(first_port + i), word));
        }
    }
}

/* `*ports` counts the ports that are taken. */
static void move_to_variable(Elements *e, size_t slot, unsigned *ports) {
    nam_cell_element *element = &e->elements[slot];
    unsigned words = (unsigned)round_up(slot_at(e, slot)->element_size, 4) / 4;
    insert_at_start(entry_of(e->nam));
    Value variable = ir_variable(LLVMArrayType2(i32, words));
    LLVMSetAlignment(variable, NAM_CELL_MAX_BYTES);
    insert_at_start(entry_of(e->nam));
    element->input = (uint16_t)*ports;
    for (unsigned i = 0; i < words; i++)
        ir_store(ir_call_to(INTRINSIC_READ_PORT, VALUES(ir_i32((*ports)++))), ir_offset_by(variable, 4 * (int64_t)i),
                 0);
    EACH(base, e->bases)
        if (slot_of(e, *base) == slot) LLVMReplaceAllUsesWith(*base, variable);
    if (!element->written) return;
    element->output = (uint16_t)*ports;
    write_outputs(variable, *ports, words);
    *ports += words;
}

/* The cost is counted before lowering, which adds the seldom taken paths of exact arithmetic. */
static void describe_cost(Module module, nam_cell_function *cell) {
    EACH_IN_MODULE(instruction, module) cell->cost += cost_of(instruction);
    if (has_loop(module)) cell->flags |= NAM_CELL_LOOPS;
    if (calls_to(module, INTRINSIC_READ_PORT).count) cell->flags |= NAM_CELL_USES_POSITION;
}

void pass_elements_by_value(Kernel *nam) {
    Variant *code = variant_of(nam);
    describe_cost(nam->module, &code->cell);
    code->elements.count = nam->signature->slots.count;
    code->elements.at = NEW_ARRAY(nam_cell_element, code->elements.count);
    Elements e = {nam, code->elements.at, .bases = {0}};
    nam->is_abandoned = !find_accesses(&e);
    if (nam->is_abandoned) return;
    describe_elements(&e);
    code->ports = NAM_PORT_ELEMENTS;
    for (size_t slot = 0; slot < slot_count(&e); slot++)
        if (slot_at(&e, slot)->extent == NAM_EXTENT_CELLS) move_to_variable(&e, slot, &code->ports);
}
