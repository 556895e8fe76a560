/* Makes a region's function an entry wrapper, with a signature: its parameters, its device variables, its context and
 * its scratch memory all come from the argument buffer. abi/openmp_forms.h has their order.
 *
 *     void region(i64 n, ptr a)   =>   void __nam_entry_0() { n = <8 bytes at 0>; a = <pointer at 8> + <word at 16>; }
 */
#include "analysis/address.h"
#include "ir/constants.h"
#include "ir/llvm_passes.h"
#include "ir/source.h"
#include "kernel/metadata.h"
#include "openmp/openmp.h"
#include "transform/globals.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* clang's name is __omp_offloading_DEVICE_FILE_function_lLINE, and perhaps a number after that. */
static const char *host_function_of(const char *symbol) {
    const char *start = symbol + strlen("__omp_offloading_"), *end = NULL;
    for (int part = 0; part < 2 && strchr(start, '_'); part++) start = strchr(start, '_') + 1;
    for (const char *at = start; (at = strstr(at, "_l")); at++) end = at;
    return end ? format("%.*s", (int)(end - start), start) : start;
}

static const char *const copy_marks[] = {
    [NAM_OMP_COPY_OF_SCALAR] = "nam.omp.scalar", [NAM_OMP_COPY_OF_POINTER] = "nam.omp.pointer"};

void add_parameter_copy(Value function, unsigned index, nam_omp_copy kind) {
    set_attribute(function, index + 1, copy_marks[kind], 0);
}

static nam_omp_copy parameter_copy(Value function, unsigned index) {
    for (nam_omp_copy kind = NAM_OMP_COPY_OF_SCALAR; kind < COUNT_OF(copy_marks); kind++)
        if (has_attribute(function, index + 1, copy_marks[kind])) return kind;
    return NAM_OMP_NO_COPY;
}

Region describe_region(Value function) {
    Region region = {.symbol = attribute_text(function, REGION_SYMBOL_MARK) ?: "__omp_offloading_0_0_region_l0"};
    EACH_IN_FUNCTION(instruction, function)
        if (!region.at.file) region.at = location_of(instruction);
    if (LLVMGetSubprogram(function)) region.at.line = LLVMDISubprogramGetLine(LLVMGetSubprogram(function));
    region.at = (Location){region.at.file ?: "", region.at.line, 1};
    region.name = format("%s:%u", host_function_of(region.symbol), region.at.line);
    for (unsigned i = FIRST_PARAMETER; i < LLVMCountParams(function); i++) {
        Value parameter = LLVMGetParam(function, i);
        PUSH(region.parameters,
             {format("%s", name_of(parameter)), is_pointer(type_of(parameter)), .copy = parameter_copy(function, i)});
    }
    return region;
}

typedef struct {
    Kernel *form;
    Signature signature;
    Value buffer; /* stands for the argument buffer until its size is known */
} Entry;

static uint32_t add_parameter(Entry *e, const char *name, nam_param_kind kind, uint32_t size) {
    uint32_t offset = e->signature.argument_bytes;
    PUSH(e->signature.parameters, {name, .at = e->signature.at, kind, offset, size});
    e->signature.argument_bytes += size;
    return offset;
}

/* Returns the slot's index. `element_size` is 0 unless it is per-cell. */
static size_t add_pointer(Entry *e, const char *name, uint64_t element_size, bool is_slice) {
    nam_param_kind kind = element_size ? NAM_PARAM_CELL : is_slice ? NAM_PARAM_SLICE : NAM_PARAM_VALUE;
    uint32_t offset = add_parameter(e, name, kind, (element_size ? 1 : 2) * sizeof(uint64_t));
    nam_extent extent = element_size ? NAM_EXTENT_CELLS : is_slice ? NAM_EXTENT_SLICE : NAM_EXTENT_VECTOR;
    PUSH(e->signature.slots, {name, offset, extent, MAX(element_size, 1), 1, .holds_pointers = true});
    return e->signature.slots.count - 1;
}

static Value load_pointer(const Entry *e, size_t index) {
    const PointerSlot *slot = &e->signature.slots.at[index];
    Value start = ir_load(pointer_type, ir_offset_by(e->buffer, slot->offset), 0);
    if (slot->extent == NAM_EXTENT_CELLS) return ir_call_to(INTRINSIC_CELL, VALUES(start, ir_i64((int64_t)index)));
    if (slot->extent == NAM_EXTENT_SLICE) return start;
    Value pointer = ir_offset(start, ir_load(i64, ir_offset_by(e->buffer, slot->offset + sizeof(void *)), 0));
    set_flag(pointer, SECTION_OFFSET_FLAG);
    return pointer;
}

/* That of the accesses to a cell's element, which the launch then checks. */
static unsigned element_alignment(Value element, uint64_t size) {
    unsigned align = 1;
    VariableUses uses = uses_of_variable(element);
    EACH(user, uses.users)
        if (is_access(*user)) align = MAX(align, LLVMGetAlignment(*user));
    return align_at(align, (int64_t)size);
}

/* Whether a pointer is used only for atomic updates, all of one size, whose results are ignored. */
static bool is_only_updated(Value pointer, uint64_t *size) {
    EACH_USER(user, pointer) {
        if (opcode_of(user) == LLVMGetElementPtr && is_only_updated(user, size)) continue;
        if (!LLVMIsAAtomicRMWInst(user) || operand(user, 1) == pointer || LLVMGetFirstUse(user)) return false;
        *size = *size ?: size_of(type_of(user));
        if (*size != size_of(type_of(user))) return false;
    }
    return true;
}

/* Such a slice becomes an atomic one, whose updates the back ends may gather before they make them. */
static void note_atomics(PointerSlot *slot, Value parameter) {
    uint64_t size = 0;
    if (slot->extent != NAM_EXTENT_SLICE || !is_only_updated(parameter, &size) || !size) return;
    slot->is_atomic = true;
    slot->holds_pointers = false;
    slot->element_size = size;
    slot->element_align = (unsigned)size;
}

static void bind_parameters(Entry *e, const Region *region, Value function) {
    const uint64_t *element_sizes = e->form->form->element_sizes;
    for (unsigned i = FIRST_PARAMETER; i < LLVMCountParams(function); i++) {
        Value parameter = LLVMGetParam(function, i), value;
        const char *name = region->parameters.at[i - FIRST_PARAMETER].name;
        if (is_pointer(type_of(parameter))) {
            uint64_t size = element_sizes ? element_sizes[i] : 0;
            size_t slot = add_pointer(e, name, size, has_flags(e->form, NAM_OMP_APART));
            if (size) e->signature.slots.at[slot].element_align = element_alignment(parameter, size);
            note_atomics(&e->signature.slots.at[slot], parameter);
            value = load_pointer(e, slot);
        } else {
            uint32_t offset = add_parameter(e, name, NAM_PARAM_VALUE, sizeof(uint64_t));
            value = ir_load(type_of(parameter), ir_offset_by(e->buffer, offset), 0);
        }
        LLVMReplaceAllUsesWith(parameter, value);
    }
    LLVMReplaceAllUsesWith(LLVMGetParam(function, 0), LLVMConstNull(pointer_type));
}

/* Under --checked a pointer has bounds only if the entry reads it, so other functions get it from a variable. */
static Value address_in(const Entry *e, size_t slot, Value user) {
    insert_before(user);
    if (!e->form->job->checked || function_of(user) == region_of(e->form)) return load_pointer(e, slot);
    const char *name = format("nam.address_of.%zu", slot);
    bool is_new = !LLVMGetNamedGlobal(e->form->module, name);
    Value copy = cell_variable(e->form->module, name, pointer_type), address = ir_load(pointer_type, copy, 0);
    insert_at_start(region_of(e->form));
    if (is_new) ir_store(load_pointer(e, slot), copy, 0);
    return address;
}

/* A variable that simplifying has dropped keeps its parameter. */
static void bind_variable(Entry *e, const char *symbol, const char *name, bool is_slice) {
    Module module = e->form->module;
    size_t slot = add_pointer(e, name, 0, is_slice);
    Value global = LLVMGetNamedGlobal(module, symbol);
    if (!global) return;
    Map only = {0};
    set_add(&only, global);
    expose_globals(module, &only);
    ValueList markers = {0};
    EACH_USER(marker, global)
        if (LLVMIsAInstruction(marker)) PUSH(markers, marker);
    EACH(marker, markers) replace(*marker, address_in(e, slot, *marker));
}

static void replace_global(Value global, Value with) {
    LLVMReplaceAllUsesWith(global, with);
    LLVMDeleteGlobal(global);
}

static void drop_parameters(Value function) {
    Module module = LLVMGetGlobalParent(function);
    rename_value(function, "");
    Value entry = LLVMAddFunction(module, ENTRY_WRAPPER "0", LLVMFunctionType(void_type, NULL, 0, false));
    static const char *const kept[] = {"target-features", TAKES_FUNCTIONS_MARK, SKIPS_BARRIERS_MARK};
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        if (attribute_text(function, kept[i])) set_attribute_text(entry, kept[i], attribute_text(function, kept[i]));
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
    LLVMGlobalClearMetadata(function);
    if (subprogram) LLVMSetSubprogram(entry, subprogram);
    add_attribute(entry, "convergent");
    move_blocks(function, entry);
    LLVMDeleteFunction(function);
}

void build_region_entry(Kernel *form) {
    Module module = form->module;
    Region region = describe_region(region_of(form));
    Entry e = {form,
               {region.name, region.at, .is_static = true, .is_fast = form->job->is_fast, .is_region = true},
               declared_variable(module, "nam.omp.arguments")};
    hoist_static_allocas(region_of(form));
    bind_parameters(&e, &region, region_of(form));
    EACH(variable, form->form->variables)
        bind_variable(&e, variable->symbol, variable->name, has_flags(form, NAM_OMP_APART));
    uint32_t offset = add_parameter(&e, "context", NAM_PARAM_VALUE, sizeof(nam_omp_context));
    replace_global(declared_variable(module, CONTEXT_VARIABLE), ir_offset_by(e.buffer, offset));
    if (LLVMGetNamedGlobal(module, SCRATCH_VARIABLE)) bind_variable(&e, SCRATCH_VARIABLE, "scratch", true);

    e.signature.argument_align = 16;
    Value buffer = LLVMAddGlobal(module, LLVMArrayType2(i8, e.signature.argument_bytes), "__nam_arguments_0");
    LLVMSetGlobalConstant(buffer, true);
    LLVMSetAlignment(buffer, e.signature.argument_align);
    replace_global(e.buffer, buffer);
    drop_parameters(region_of(form));
    run_llvm(module, "globaldce");
    write_metadata(region_of(form), &(Kernel){.signature = &e.signature});
}
