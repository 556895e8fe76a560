/* nam-opt: runs some of namcc's passes on LLVM IR, and prints the result. It is for tests, and for work on the
 * compiler.
 *
 *     nam-opt [--passes=a,b] [--target=gpu|cell|baseline|avx2|avx512|debug] [--align=N] [--without-float-atomics]
 *             [--short-slots] [--private-globals] [--with=HELPER.ll] [--host=FILE.ll] [--unchecked=FILE.ll] IN.ll
 *     nam-opt [--passes=a,b] --form=cells|blocks|teams IN.ll
 *     nam-opt --list
 *
 * The input is one nam if it defines nam.entry, and else a whole file; kernel/metadata.h has the form of signatures.
 * It is trusted to have each property that the passes need and do not leave themselves. The output is IR, or what the
 * last pass has emitted. A kernel that is abandoned prints a comment that names the pass. */
#include "cpu/executor.h"
#include "gpu/spirv/module.h"
#include "ir/llvm_passes.h"
#include "kernel/metadata.h"
#include "openmp/openmp.h"
#include "pass_manager.h"
#include "support/limits.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    DeviceJob job;
    LIST(const PassInfo *) passes;
    const char *target, *input, *host, *unchecked;
    StringList helpers;
    uint32_t features, assumes;
    unsigned align;
    RegionForm form; /* for the passes over OpenMP's regions; one of cells has its pointers apart */
} Request;

static _Noreturn void refuse(const char *problem, const char *what) {
    fprintf(stderr, "nam-opt: %s%s\n", problem, what);
    exit(2);
}

static _Noreturn void list_passes(void) {
    for (const PassInfo *pass = all_passes; pass->name; pass++)
        printf("%s%s\n", pass->name, pass->is_optional ? " optional" : "");
    exit(0);
}

static void add_passes(Request *r, char *names) {
    for (char *name; (name = strsep(&names, ","));) {
        if (!pass_named(name)) refuse("no pass is called ", name);
        PUSH(r->passes, pass_named(name));
    }
}

static SymbolSearch search(void *request, const char *symbol) {
    SymbolSearch where = {.help = starts_with(symbol, "__") ? NULL : "name its source with --with"};
    for (size_t file = 0; file <= ((Request *)request)->helpers.count; file++) PUSH(where.files, file);
    return where;
}

static const char *device_view(void *request, size_t file, const char **help) {
    (void)help;
    return ((Request *)request)->helpers.at[file - 1];
}

static const char *host_view(void *request, size_t file) {
    const Request *r = request;
    return file ? r->helpers.at[file - 1] : r->host ?: r->input;
}

static FileList host_files(void *request) {
    FileList files = {0};
    for (size_t file = !((Request *)request)->host; file <= ((Request *)request)->helpers.count; file++)
        PUSH(files, file);
    return files;
}

/* The metadata has given each global its slots. */
static void find_slots(void *request, GlobalVariable *variable) { (void)request, (void)variable; }

static const char *offload_key(void *request, size_t file) { return (void)request, format("%zu", file); }

static FormPlan plan_named(const char *name) {
    if (equal(name, "cells")) return (FormPlan){NAM_OMP_CELLS, .flags = NAM_OMP_APART};
    if (!equal(name, "blocks") && !equal(name, "teams")) refuse("no form is called ", name);
    return (FormPlan){.kind = equal(name, "blocks") ? NAM_OMP_BLOCKS : NAM_OMP_TEAMS};
}

static void parse_request(Request *r, int argc, char **argv) {
    static const struct option options[] = {{"passes", 1, 0, 'p'},
                                            {"target", 1, 0, 't'},
                                            {"align", 1, 0, 'a'},
                                            {"with", 1, 0, 'w'},
                                            {"host", 1, 0, 'h'},
                                            {"unchecked", 1, 0, 'u'},
                                            {"without-float-atomics", 0, 0, 'f'},
                                            {"private-globals", 0, 0, 'g'},
                                            {"short-slots", 0, 0, 's'},
                                            {"form", 1, 0, 'o'},
                                            {"list", 0, 0, 'l'},
                                            {0}};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (option) {
        case 'p': add_passes(r, optarg); break;
        case 't': r->target = optarg; break;
        case 'a': r->align = (unsigned)MAX(strtol(optarg, NULL, 10), 1); break;
        case 'w': PUSH(r->helpers, optarg); break;
        case 'h': r->host = optarg; break;
        case 'u': r->unchecked = optarg; break;
        case 'f': r->features = 0; break;
        case 'g': r->job.private_globals = true; break;
        case 's': r->assumes = NAM_ASSUMES_SHORT_SLOTS; break;
        case 'o': r->form.plan = plan_named(optarg); break;
        case 'l': list_passes();
        default: exit(2);
        }
    }
    if (optind + 1 != argc) refuse("usage: nam-opt [--passes=a,b] [--target=NAME] IN.ll", "");
    r->input = equal(argv[optind], "-") ? "/dev/stdin" : argv[optind];
    r->job.extra =
        (ExtraSources){r, search, device_view, host_view, host_files, find_slots, .offload_key = offload_key};
}

/* Those that passes.def lists before ONE_NAM. */
#define FILE_PROPERTIES (PROPERTY_BIT(ONE_NAM) - 1)

static Kernel load_kernel(const Request *r, const char *path) {
    keep_value_names();
    Kernel nam = {&r->job, .module = load_module(path, false)};
    uint64_t left = PROPERTY_BIT(TARGET) | PROPERTY_BIT(VARIANT) | PROPERTY_BIT(EXECUTOR);
    EACH(pass, r->passes) left |= (*pass)->leaves;
    EACH(pass, r->passes) nam.properties |= (*pass)->needs & ~left;
    verify_module(nam.module, "reading it");
    verify_intrinsics(nam.module);
    if (entry_of(&nam)) take_metadata(entry_of(&nam), &nam);
    if (!nam.signature && (nam.properties & ~FILE_PROPERTIES))
        refuse("these passes need one nam, but there is no ", ENTRY);
    return nam;
}

/* With no target, a kernel is not yet any target's, and numbers its fault sites in sequence. */
static Kernel *give_to_target(const Request *r, Kernel *nam, const Buffer **output) {
    if (!r->target) return nam;
    if (equal(r->target, "gpu") || equal(r->target, "cell")) {
        Variant *code = NEW(Variant);
        *code = new_variant(nam, equal(r->target, "gpu") ? &gpu_target : &cell_function_target, r->features, r->align);
        code->assumes = r->assumes;
        *output = &code->spirv;
        return &code->nam;
    }
    Executor *code = NEW(Executor);
    *code = new_executor(clone_kernel(nam, &cpu_target));
    *output = &code->output;
    for (unsigned kind = 0; kind < NAM_EXECUTOR_KINDS; kind++) {
        select_instruction_set(code, kind);
        if (code->isa && equal(code->isa->name, r->target)) return &code->nam;
    }
    refuse("the module's processor has no target called ", r->target);
}

static void print_result(Kernel *nam, const Buffer *output, Pass *last) {
    fputs(last == emit_spirv      ? disassemble(*output).at
          : last == emit_assembly ? output->at
                                  : print_kernel(nam),
          stdout);
    if (!(nam->properties & PROPERTY_BIT(EXECUTOR))) return;
    const nam_executor *info = &executor_of(nam)->info;
    printf("; executor: flags=%#zx lanes=%zu frame_bytes=%zu tile_bytes=%zu steps=%zu must_be_scalar=%d\n",
           (size_t)info->flags, (size_t)info->lanes, (size_t)info->frame_bytes, (size_t)info->tile_bytes,
           (size_t)info->steps, executor_of(nam)->must_be_scalar);
}

int main(int argc, char **argv) {
    Request r = {.job.library = NAM_DEVICE_LIBRARY, .features = ALL_FEATURES, .align = 1};
    r.job.openmp_library = NAM_OPENMP_LIBRARY;
    parse_request(&r, argc, argv);
    set_bug_location((Location){.file = r.input});
    Kernel loaded = load_kernel(&r, r.input), unchecked;
    loaded.form = &r.form;
    if (r.unchecked) unchecked = load_kernel(&r, r.unchecked), loaded.unchecked = &unchecked;
    if (loaded.signature) begin_limits(loaded.signature->at, loaded.signature->name);
    const Buffer *output = NULL;
    Kernel *nam = give_to_target(&r, &loaded, &output);
    Pass *last = NULL;
    EACH(pass, r.passes) {
        RUN(nam, last = (*pass)->run);
        if (nam->is_abandoned) return printf("; abandoned by %s\n", (*pass)->name), nam->has_errors;
        verify_module(nam->module, (*pass)->name);
    }
    print_result(nam, output, last);
    return nam->has_errors;
}
