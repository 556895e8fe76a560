/* nam_launch: does for a module's nam what the stub does for nam_run. */
#include "module.h"

#include "runtime/support/handle.h"

#include <stdlib.h>

static bool is_variable_array(const nam_param *param) {
    return param->kind == NAM_PARAM_SLICE && param->size == sizeof(nam_variable_array);
}

/* Puts a nam_variable_array in the place of each pointer whose type has variable lengths. */
static nam_status launch_measured(Flow *flow, Kernel *kernel, const nam_space *space, Arguments arguments) {
    const nam_param *params = nam_descriptor_array(kernel->descriptor, kernel->descriptor->params);
    nam_variable_array *arrays = malloc(arguments.count * (sizeof *arrays + sizeof(size_t) + sizeof(void *)));
    if (!arrays) return no_host_memory();
    size_t *lengths = (size_t *)(arrays + arguments.count);
    const void **values = (const void **)(lengths + arguments.count);
    kernel->entry->measure(space, arguments.values, lengths);
    for (size_t i = 0; i < arguments.count; i++) {
        values[i] = arguments.values[i];
        if (!is_variable_array(&params[i])) continue;
        arrays[i] = (nam_variable_array){0, lengths[i], lengths[i]};
        memcpy(&arrays[i].address, values[i], sizeof(void *));
        values[i] = &arrays[i];
    }
    arguments.values = values;
    nam_status status = flow_launch(flow, kernel, space, arguments);
    free(arrays);
    return status;
}

static nam_status launch_checked(Flow *flow, Kernel *kernel, const nam_space *space, Arguments arguments) {
    return (kernel->entry->measure ? launch_measured : flow_launch)(flow, kernel, space, arguments);
}

/* Gives each NAM_TILE_MEM that stands in the array itself an address. */
static nam_status launch_with_bare_tiles(Flow *flow, Kernel *kernel, const nam_space *space, Arguments arguments) {
    static void *const tile = NAM_TILE_MEM;
    const void **values = malloc(arguments.count * sizeof *values);
    if (!values) return no_host_memory();
    for (size_t i = 0; i < arguments.count; i++) values[i] = arguments.values[i] == tile ? &tile : arguments.values[i];
    arguments.values = values;
    nam_status status = launch_checked(flow, kernel, space, arguments);
    free((void *)values);
    return status;
}

/* To read through a handle or NAM_TILE_MEM would crash. */
static nam_status check_addresses(const Kernel *kernel, Arguments arguments, bool *has_bare_tiles) {
    const nam_param *params = nam_descriptor_array(kernel->descriptor, kernel->descriptor->params);
    for (size_t i = 0; i < arguments.count; i++) {
        bool is_tile = arguments.values[i] == NAM_TILE_MEM;
        *has_bare_tiles |= is_tile;
        if (is_tile ? params[i].kind == NAM_PARAM_TILE : !is_handle((uintptr_t)arguments.values[i])) continue;
        return failure(NAM_ERROR_BAD_ARGUMENT,
                       "the address of argument `%s` of `%s` is %s" HELP "pass a pointer to it, such as &v.cells",
                       nam_descriptor_string(kernel->descriptor, params[i].name), kernel->name,
                       is_tile ? "NAM_TILE_MEM, but it is not tile memory" : "a handle into a vector");
    }
    return NAM_OK;
}

static nam_status launch(Flow *flow, const nam_kernel *found, uint64_t version, const nam_space *space,
                         Arguments arguments) {
    if (!found)
        return failure(NAM_ERROR_NOT_A_NAM, "the kernel of nam_launch is NULL" HELP
                                            "the call that found it failed: look for an earlier error");
    const nam_entry_ *entry;
    Library *library;
    Kernel *kernel;
    TRY(module_pin_kernel(found, version, &entry, &library));
    nam_status status = flow_find_entry(flow, entry, &kernel);
    library->pins--;
    TRY(status ? status : arguments_check(kernel, arguments));
    bool has_bare_tiles = false;
    TRY(check_addresses(kernel, arguments, &has_bare_tiles));
    return (has_bare_tiles ? launch_with_bare_tiles : launch_checked)(flow, kernel, space, arguments);
}

nam_status nam_launch_with_(NAM_SITE_, nam_flow *handle, const nam_kernel *kernel, const nam_launch_options *given,
                            nam_space space, const void *values, size_t count) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    Site site = site_of(file, line);
    Flow *flow = flow_find(handle, site, "nam_launch");
    if (!flow) return NAM_ERROR_BAD_ARGUMENT;
    if (!flow->error.code) flow_check(flow, site, check_release(site));
    if (flow->error.code) return flow->error.code;
    nam_launch_options options = given ? *given : (nam_launch_options){0};
    Arguments arguments = {values, count, options.unchecked, options.bytes};
    flow_check(flow, site, launch(flow, kernel, options.version, &space, arguments));
    return flow->error.code;
}

nam_status nam_launch_unchecked_(NAM_SITE_, nam_flow *flow, const nam_kernel *kernel, nam_space space,
                                 const void *values, size_t count) {
    return nam_launch_with_(file, line, flow, kernel, &(nam_launch_options){.unchecked = true}, space, values, count);
}

nam_status nam_replay_set_(NAM_SITE_, nam_replay *replay, nam_step step, const nam_kernel *kernel,
                           const nam_launch_options *given, const void *values, size_t count) {
    nam_launch_options options = given ? *given : (nam_launch_options){0};
    options.unchecked = true;
    nam_update_ update = {replay, step, NULL, nam_gpu_x(0)};
    nam_update_begin_(file, line, &update);
    nam_launch_with_(file, line, update.trial, kernel, &options, update.space, values, count);
    return nam_update_end_(file, line, &update);
}
