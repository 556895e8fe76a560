/* The macros of nam/module.h as functions, for other languages. Their errors name no line. */
#include "nam/module.h"

nam_module *(nam_module_load)(const char *path, const char *const *flags) {
    return nam_module_load_(NULL, 0, NULL, path, flags);
}

nam_module *(nam_module_compile)(const char *source, const char *const *flags) {
    return nam_module_compile_(NULL, 0, NULL, source, flags);
}

nam_status(nam_module_reload)(nam_module *module) { return nam_module_reload_(NULL, 0, module); }

const nam_kernel *(nam_module_find)(nam_module *module, const char *name) {
    return nam_module_find_(NULL, 0, module, name);
}

nam_status(nam_launch)(nam_flow *flow, const nam_kernel *kernel, nam_space space, const void *arguments, size_t count) {
    return nam_launch_with_(NULL, 0, flow, kernel, NULL, space, arguments, count);
}

nam_status(nam_launch_unchecked)(nam_flow *flow, const nam_kernel *kernel, nam_space space, const void *arguments,
                                 size_t count) {
    return nam_launch_unchecked_(NULL, 0, flow, kernel, space, arguments, count);
}

nam_status(nam_launch_with)(nam_flow *flow, const nam_kernel *kernel, const nam_launch_options *options,
                            nam_space space, const void *arguments, size_t count) {
    return nam_launch_with_(NULL, 0, flow, kernel, options, space, arguments, count);
}

nam_status(nam_replay_set)(nam_replay *replay, nam_step step, const nam_kernel *kernel,
                           const nam_launch_options *options, const void *arguments, size_t count) {
    return nam_replay_set_(NULL, 0, replay, step, kernel, options, arguments, count);
}

/* So are the calls around a launch. Their own headers declare only the macros. */
NAM_API nam_device *(nam_open)(const nam_options *options);
NAM_API nam_status(nam_wait)(nam_device *device);
NAM_API nam_flow *(nam_flow_begin)(nam_device *device);
NAM_API nam_status(nam_flow_end)(nam_flow *flow);

nam_device *(nam_open)(const nam_options *options) { return nam_open_(NULL, 0, options); }
nam_status(nam_wait)(nam_device *device) { return nam_wait_(NULL, 0, device); }
nam_flow *(nam_flow_begin)(nam_device *device) { return nam_flow_begin_(NULL, 0, device); }
nam_status(nam_flow_end)(nam_flow *flow) { return nam_flow_end_(NULL, 0, flow); }
