#include "descriptor_writer.h"

#include "gpu/spirv/module.h"
#include "support/block.h"

#include <string.h>

static uint32_t saturated(uint64_t bytes) { return (uint32_t)MIN(bytes, UINT32_MAX / 256 * 256); }

static nam_array add_parameters(Buffer *block, const Signature *of) {
    LIST(nam_param) params = {0};
    EACH(p, of->parameters)
        if (p->kind != NAM_PARAM_GLOBAL)
            PUSH(params, (nam_param){add_string(block, p->name), p->kind, p->offset, p->size});
    return ADD_LIST(block, params);
}

static nam_array add_slots(Buffer *block, const Kernel *nam) {
    LIST(nam_slot) slots = {0};
    EACH(slot, nam->signature->slots)
        PUSH(slots, (nam_slot){add_string(block, slot->name), slot->offset, slot->extent,
                               nam->slot_flags[slots.count] | slot->global_flags, slot->element_size,
                               slot->element_align, nam->slot_partners[slots.count]});
    return ADD_LIST(block, slots);
}

static nam_array add_globals(Buffer *block, const Signature *of) {
    LIST(nam_global) globals = {0};
    EACH(use, of->globals) {
        if (!use->variable->is_sent) continue;
        PUSH(globals, use->sent);
        globals.at[globals.count - 1].name = add_string(block, use->variable->name);
    }
    return ADD_LIST(block, globals);
}

/* Each target has the sites that they share, and gaps where the other has its own. */
static nam_array add_sites(Buffer *block, FaultSiteList gpu, FaultSiteList cpu) {
    LIST(nam_fault_site) sites = {0};
    const char *file = NULL;
    nam_string file_string = 0;
    for (size_t i = 0; i < MAX(gpu.count, cpu.count); i++) {
        FaultSite site = i < gpu.count && (gpu.at[i].code || i >= cpu.count) ? gpu.at[i] : cpu.at[i];
        if (!file || (site.code && !equal(file, site.at.file)))
            file_string = add_string(block, file = site.at.file ?: "");
        PUSH(sites, (nam_fault_site){site.code, file_string, site.at.line, add_string(block, site.text ?: "")});
    }
    return ADD_LIST(block, sites);
}

static nam_array add_objects(Buffer *block, const Kernel *nam) {
    LIST(nam_object) objects = {0};
    EACH(each, nam->objects) PUSH(objects, (nam_object){add_string(block, each->name), 0, each->element_size});
    return ADD_LIST(block, objects);
}

static nam_array add_variants(Buffer *block, VariantList variants) {
    LIST(nam_variant) written = {0};
    EACH(each, variants) {
        nam_variant entry = {.features = each->needed_features,
                             .traits = each->traits_read,
                             .slot_align = each->slot_align,
                             .assumes = each->assumes,
                             .local_bytes = each->local_bytes,
                             .coarse_tiles = MAX(each->nam.coarsening.tiles, 1),
                             .coarse_axis = each->nam.coarsening.axis,
                             .is_trial_only = each->nam.coarsening.is_trial_only,
                             .tile_bytes = saturated(each->tile_bytes),
                             .stack_bytes = saturated(each->stack_bytes)};
        entry.words = add_array(block, each->spirv.at, each->spirv.count / 4, 4);
        entry.constants = ADD_LIST(block, each->constants);
        entry.relocations = ADD_LIST(block, each->relocations);
        entry.pushed = ADD_LIST(block, each->pushed);
        entry.fixable = each->fixable;
        PUSH(written, entry);
    }
    return ADD_LIST(block, written);
}

static nam_array add_cell_function(Buffer *block, const Variant *code) {
    nam_cell_function head = code->cell;
    WordList ids = find_ids(code->spirv);
    head.features = code->needed_features;
    head.words = add_array(block, code->spirv.at, code->spirv.count / 4, 4);
    head.ids = ADD_LIST(block, ids);
    head.elements = ADD_LIST(block, code->elements);
    return add_array(block, &head, 1, sizeof head);
}

Buffer write_descriptor(const GpuCode *gpu, const CpuCode *cpu) {
    const Kernel *nam = gpu->nam;
    const Signature *of = nam->signature;
    nam_descriptor head = {.fingerprint = nam_abi_fingerprint,
                           .line = of->at.line,
                           .flags = nam->flags | (cpu->may_overflow ? NAM_MAY_FAULT : 0) |
                                    (of->is_static ? NAM_IS_STATIC : 0),
                           .argument_bytes = of->argument_bytes,
                           .argument_align = of->argument_align,
                           .scratch_bytes = nam->scratch_bytes};
    EACH(p, of->parameters)
        if (p->kind == NAM_PARAM_TILE || p->kind == NAM_PARAM_PER_TILE) head.flags |= NAM_HAS_TILE_MEMORY;
    Buffer block = {0};
    buffer_append(&block, &head, sizeof head);
    head.name = add_string(&block, of->name);
    head.file = add_string(&block, of->at.file);
    head.params = add_parameters(&block, of);
    head.slots = add_slots(&block, nam);
    head.globals = add_globals(&block, of);
    head.sites = add_sites(&block, nam->sites, cpu->sites);
    head.objects = add_objects(&block, nam);
    head.variants = add_variants(&block, gpu->variants);
    head.coarse_variants = add_variants(&block, gpu->coarse_variants);
    if (gpu->cell_function.count) head.cell_function = add_cell_function(&block, gpu->cell_function.at);
    if (block.count > UINT32_MAX) bug("its code and constants take more than 4 GiB");
    head.size = (uint32_t)block.count;
    memcpy(block.at, &head, sizeof head);
    return block;
}
