/* A nam may reach a global both by its name and through a pointer. If a large global is wrapped whole, the name stands
 * for the wrapped vector, and the two agree. Any other global is a copy of the host's bytes at another address. So a
 * launch is refused if that copy would be stale, or if the nam would compare the two addresses. */
#include "flow.h"

#include "runtime/memory/wrapping.h"

#include <link.h>

static uint64_t start_of(const Kernel *kernel, uint32_t index) { return (uintptr_t)kernel->globals[index].address; }

static bool points_into(const Kernel *kernel, uint32_t index, uint64_t address) {
    return address - start_of(kernel, index) <= globals_of(kernel->descriptor)[index].size;
}

/* A global that only other globals' initialisers name is out of reach once those pointers have moved on. */
static bool is_in_reach(const Kernel *kernel, uint32_t index, const char *arguments) {
    const nam_descriptor *descriptor = kernel->descriptor;
    const nam_slot *slots = nam_descriptor_array(descriptor, descriptor->slots);
    for (uint32_t i = 0; i < descriptor->slots.count; i++)
        if ((slots[i].flags & NAM_SLOT_PRESET) && pointer_of(arguments, &slots[i]) == NAM_PRESET_POINTER &&
            points_into(kernel, index, kernel->entry->initial_pointers[i]))
            return true;
    return globals_of(descriptor)[index].is_named;
}

/* The handle of a large global that lies within one wrapped vector; else 0. */
static uint64_t handle_of_whole(const VectorPool *pool, const Kernel *kernel, uint32_t index) {
    const nam_global *global = &globals_of(kernel->descriptor)[index];
    uint64_t start = start_of(kernel, index);
    const Vector *vector = global->length ? wrapped_overlap(pool, start, 1, NULL) : NULL;
    bool is_whole = vector && vector == wrapped_overlap(pool, start + global->size - 1, 1, NULL);
    return is_whole ? wrapped_handle_of(pool, start) : 0;
}

bool global_use_wrapped(const VectorPool *pool, const Kernel *kernel, uint32_t index, char *arguments) {
    const nam_global *global = &globals_of(kernel->descriptor)[index];
    uint64_t handle = handle_of_whole(pool, kernel, index);
    if (handle && is_in_reach(kernel, index, arguments))
        memcpy(arguments + global->offset, (uint64_t[]){handle, global->length}, 2 * sizeof(uint64_t));
    return handle;
}

static bool is_copied(const VectorPool *pool, const Kernel *kernel, uint32_t index, const char *arguments) {
    uint64_t handle = handle_of_whole(pool, kernel, index);
    bool is_wrapped =
        handle && !memcmp(arguments + globals_of(kernel->descriptor)[index].offset, &handle, sizeof handle);
    return !is_wrapped && is_in_reach(kernel, index, arguments);
}

/* ---- Stale copies ---- */

/* A replay's own tasks were checked as they were recorded. */
static bool is_written_before(const Flow *flow, const Kernel *kernel, const Vector *part) {
    if (part->wrapping->is_written || (part->addressed && (kernel->descriptor->flags & NAM_WRITES_STORED))) return true;
    return !flow->replay && flow_may_write(flow, part);
}

static nam_status check_fresh(const Flow *flow, const Kernel *kernel, uint32_t index) {
    const nam_global *global = &globals_of(kernel->descriptor)[index];
    const VectorPool *pool = flow->pool->vectors;
    for (const Vector *part = NULL; (part = wrapped_overlap(pool, start_of(kernel, index), global->size, part));) {
        if (!is_written_before(flow, kernel, part)) continue;
        return failure(NAM_ERROR_OVERLAP,
                       "`%s` reads the global `%s` from the host, but the device writes wrapped memory within it" HELP
                       "%s, or pass what the nam reads of it as an argument",
                       kernel->name, nam_descriptor_string(kernel->descriptor, global->name),
                       global->length ? "wrap the whole global as one vector"
                                      : "call nam_vec_wrap on it by name in the nam's file, if it holds no pointers");
    }
    return NAM_OK;
}

/* ---- Addresses that are compared ---- */

static int holds_as_constant(struct dl_phdr_info *object, size_t size, void *address) {
    (void)size;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        bool is_constant =
            segment->p_type == PT_GNU_RELRO || (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W));
        if (is_constant && (uintptr_t)address - (object->dlpi_addr + segment->p_vaddr) <= segment->p_memsz) return 1;
    }
    return 0;
}

/* 0 for a pointer into a vector that is not wrapped. */
static uint64_t host_address_of(const Flow *flow, uint64_t word, const Access *access) {
    if (!is_handle(word)) return word > NAM_HOST_POINTER ? word : 0;
    const Vector *vector = access->resource == NO_USE ? NULL : flow->uses.at[access->resource].vector;
    return vector && vector->wrapping ? (uintptr_t)vector->wrapping->host + handle_offset(word) - vector->begin : 0;
}

/* Where one global ends, a wrapped one may begin; only a large one's end is then a likely meaning. The descriptor does
 * not list constants, so any may be one that the nam has a copy of. */
static bool has_second_address(const VectorPool *pool, const Kernel *kernel, const char *arguments, uint64_t address) {
    bool is_wrapped = wrapped_overlap(pool, address, 1, NULL), is_listed = false;
    for (uint32_t i = 0; i < kernel->descriptor->globals.count; i++) {
        const nam_global *global = &globals_of(kernel->descriptor)[i];
        if (!points_into(kernel, i, address)) continue;
        if (is_wrapped && !global->length && address == start_of(kernel, i) + global->size) continue;
        if (is_copied(pool, kernel, i, arguments)) return true;
        is_listed = true;
    }
    return !is_listed && dl_iterate_phdr(holds_as_constant, (void *)(uintptr_t)address);
}

static nam_status check_comparable(const Flow *flow, const Kernel *kernel, const char *arguments, const nam_slot *slot,
                                   const Access *access) {
    uint64_t address = host_address_of(flow, pointer_of(arguments, slot), access);
    if (!address || !has_second_address(flow->pool->vectors, kernel, arguments, address)) return NAM_OK;
    return failure(
        NAM_ERROR_BAD_ARGUMENT,
        "`%s` compares `%s` with the address of a global or a string, which on the device is not the host's" HELP
        "pass an index or an enum; or wrap the whole of a global that is not const",
        kernel->name, nam_descriptor_string(kernel->descriptor, slot->name));
}

nam_status globals_check_aliases(const Flow *flow, const Kernel *kernel, const char *arguments,
                                 const Access *accesses) {
    const nam_descriptor *descriptor = kernel->descriptor;
    const VectorPool *pool = flow->pool->vectors;
    for (uint32_t i = 0; pool->has_wrapped && i < descriptor->globals.count; i++)
        if (is_copied(pool, kernel, i, arguments)) TRY(check_fresh(flow, kernel, i));
    const nam_slot *slots = nam_descriptor_array(descriptor, descriptor->slots);
    for (uint32_t i = 0; i < descriptor->slots.count; i++)
        if (slots[i].flags & NAM_SLOT_COMPARED_WITH_GLOBAL)
            TRY(check_comparable(flow, kernel, arguments, &slots[i], &accesses[i]));
    return NAM_OK;
}
