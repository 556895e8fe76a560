/* Modules: nams that a program loads while it runs, from C source or from a library that `namcc -shared` has built.
 *
 *     nam_module *module = nam_module_load("effects.c", NULL);
 *     const nam_kernel *blur = nam_module_find(module, "blur");
 *     nam_launch(flow, blur, nam_gpu_xy(w, h), (void *[]){&in.slice, &out.cells, &radius}, 3);
 *
 * A module serves every device, and any thread may use it. Each macro here is also an exported function of the same
 * name, which other languages can call. */
#ifndef NAM_MODULE_H
#define NAM_MODULE_H

#include "replay.h"

typedef struct nam_module nam_module;

/* ---- Reflection ---- */

typedef enum nam_type_kind {
    NAM_KIND_OPAQUE, /* void, an incomplete type, or one that no device has */
    NAM_KIND_BOOL,
    NAM_KIND_SIGNED,
    NAM_KIND_UNSIGNED,
    NAM_KIND_ENUM,    /* `element` is its integer type */
    NAM_KIND_FLOAT,   /* of 2, 4 or 8 bytes */
    NAM_KIND_COMPLEX, /* of two `element`s */
    NAM_KIND_ARRAY,   /* or one of the compiler's vector types, which may have padding after its `count` elements */
    NAM_KIND_STRUCT,
    NAM_KIND_UNION,
    NAM_KIND_POINTER,
    NAM_KIND_SLICE,
    NAM_KIND_FUNCTION /* a pointer to one */
} nam_type_kind;

typedef struct nam_type nam_type;

/* The members of an anonymous struct or union count as fields of the one around it. */
typedef struct nam_field {
    const char *name;
    const nam_type *type;
    size_t offset;
    unsigned first_bit, bit_count; /* of a bit-field, from the lowest bit of that byte; otherwise 0 */
} nam_field;

/* An _Atomic type is described as the plain one. */
struct nam_type {
    const char *name; /* as the source spells it, without qualifiers; empty if it has none */
    nam_type_kind kind;
    bool is_read_only; /* a pointer to const, or a nam_slice */
    size_t size, align;
    /* Also what a pointer or a slice points at. NULL for one that itself lies behind a pointer. */
    const nam_type *element;
    size_t count; /* of an array's elements, or of the fields */
    const nam_field *fields;
};

/* nam/mark.h says how each is declared. */
typedef enum nam_parameter_kind {
    NAM_PARAMETER_VALUE,
    NAM_PARAMETER_CELL,
    NAM_PARAMETER_SLICE, /* read only, writable or atomic */
    NAM_PARAMETER_ATOMIC,
    NAM_PARAMETER_TILE,
    NAM_PARAMETER_PER_TILE,
    NAM_PARAMETER_ARRAY, /* T m[h][w] */
    NAM_PARAMETER_ROW    /* T (*row)[w] */
} nam_parameter_kind;

typedef struct nam_parameter {
    const char *name;
    nam_parameter_kind kind;
    bool is_read_only;    /* a value, or its elements are const */
    const nam_type *type; /* of the value, or of an element */
} nam_parameter;

/* A module's nam, valid until the module is freed. Its parameters stay as they are until a reload has changed them
 * and the nam has been found again. */
typedef struct nam_kernel {
    const char *name;
    const nam_parameter *parameters; /* after the space */
    size_t parameter_count;
    uint64_t version; /* the module's, when it last gave the nam other parameters */
} nam_kernel;

/* ---- Loading ---- */

/* Loads a library, or builds a source with namcc unless the cache has the result. `flags` are namcc's, and end with
 * NULL; they may name more sources and libraries, and may be NULL. NULL on failure, which the calls below accept. */
NAM_API nam_module *nam_module_load(const char *path, const char *const *flags);

/* The same for a source that is given as text. */
NAM_API nam_module *nam_module_compile(const char *source, const char *const *flags);

/* Loads the module again if its file, or one that went into it, has changed. Kernels then run the new code, but what
 * flows and replays have recorded keeps the old. A kernel that went, or whose parameters changed, is E1012 to launch
 * until it is found again. After a failure the old code stays, and each call returns that error, which is reported
 * once, until the files change again. */
NAM_API nam_status nam_module_reload(nam_module *module);

/* 1 after loading, and one more for each reload that changed the code. */
NAM_API uint64_t nam_module_version(const nam_module *module);

/* Does not wait: the code stays loaded for as long as recorded or running work needs it. Takes NULL. */
NAM_API void nam_module_free(nam_module *module);

/* NULL, and E1012, if the module has no such nam. Static nams count too. */
NAM_API const nam_kernel *nam_module_find(nam_module *module, const char *name);

/* The module's nams. The second finds one as nam_module_find does, and gives NULL past the last. */
NAM_API size_t nam_module_kernel_count(const nam_module *module);
NAM_API const nam_kernel *nam_module_kernel_at(nam_module *module, size_t index);

/* The address of one of the module's external variables or functions, or NULL. Valid until the version changes. */
NAM_API void *nam_module_symbol(const nam_module *module, const char *name);

/* ---- Launching ---- */

/* As nam_run and nam_run_unchecked. `arguments` is an array of `count` pointers, one to each argument after the space.
 * Nothing is converted, so each must have its parameter's type. The result is the flow's first error, if it has one. */
NAM_API nam_status nam_launch(nam_flow *flow, const nam_kernel *kernel, nam_space space, const void *arguments,
                              size_t count);
NAM_API nam_status nam_launch_unchecked(nam_flow *flow, const nam_kernel *kernel, nam_space space,
                                        const void *arguments, size_t count);

/* For bindings. Zero fields mean defaults. */
typedef struct nam_launch_options {
    bool unchecked;
    uint64_t version;    /* the kernel's when the arguments were laid out; E1012 if it has changed since */
    const size_t *bytes; /* for each argument that is a pointer, the size of the caller's array; E1008 if too small */
} nam_launch_options;

NAM_API nam_status nam_launch_with(nam_flow *flow, const nam_kernel *kernel, const nam_launch_options *options,
                                   nam_space space, const void *arguments, size_t count);

/* As nam_replay_update, for a step that one of the calls above recorded. Options may be NULL. */
NAM_API nam_status nam_replay_set(nam_replay *replay, nam_step step, const nam_kernel *kernel,
                                  const nam_launch_options *options, const void *arguments, size_t count);

/* Tells a program that holds a static libnam where namcc was installed. */
NAM_INLINE_ const char *nam_module_header_(void) {
#ifdef NAM_HOME_
    return NAM_HOME_ "/include/nam/module.h";
#else
    return __FILE__;
#endif
}

#define nam_module_load(...) nam_module_load_(NAM_HERE_, nam_module_header_(), __VA_ARGS__)
#define nam_module_compile(...) nam_module_compile_(NAM_HERE_, nam_module_header_(), __VA_ARGS__)
#define nam_module_reload(module) nam_module_reload_(NAM_HERE_, module)
#define nam_module_find(module, name) nam_module_find_(NAM_HERE_, module, name)
#define nam_launch(flow, kernel, ...) nam_launch_with_(NAM_HERE_, flow, kernel, NULL, __VA_ARGS__)
#define nam_launch_unchecked(...) nam_launch_unchecked_(NAM_HERE_, __VA_ARGS__)
#define nam_launch_with(...) nam_launch_with_(NAM_HERE_, __VA_ARGS__)
#define nam_replay_set(...) nam_replay_set_(NAM_HERE_, __VA_ARGS__)

NAM_API nam_module *nam_module_load_(NAM_SITE_, const char *header, const char *path, const char *const *flags);
NAM_API nam_module *nam_module_compile_(NAM_SITE_, const char *header, const char *source, const char *const *flags);
NAM_API nam_status nam_module_reload_(NAM_SITE_, nam_module *module);
NAM_API const nam_kernel *nam_module_find_(NAM_SITE_, nam_module *module, const char *name);
NAM_API nam_status nam_launch_unchecked_(NAM_SITE_, nam_flow *flow, const nam_kernel *kernel, nam_space space,
                                         const void *arguments, size_t count);
NAM_API nam_status nam_launch_with_(NAM_SITE_, nam_flow *flow, const nam_kernel *kernel,
                                    const nam_launch_options *options, nam_space space, const void *arguments,
                                    size_t count);
NAM_API nam_status nam_replay_set_(NAM_SITE_, nam_replay *replay, nam_step step, const nam_kernel *kernel,
                                   const nam_launch_options *options, const void *arguments, size_t count);

#endif
