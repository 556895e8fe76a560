/* Adds what the device compiler has made to the host's compilation of a source. */
#include "driver/finish/finish.h"

/* Paths and flags may differ between the runs that must agree on it. Two sources of one program may have the same text,
 * but then their macros give their symbols other names. clang's own symbols do not count. */
Hash key_of_source(Source *file) {
    if (file->key) return file->key;
    const char *host_view = bitcode_of(file, FOR_HOST, (Detail){0})->path;
    SymbolList symbols = host_view ? symbols_of(map_file(host_view)) : (SymbolList){0};
    file->key = hash_bytes(HASH_START, file->text.at, file->text.count);
    EACH(symbol, symbols) /* a sum, since their order depends on the flags */
        if (symbol->binding && !matches(symbol->name, ".* __omp* __clang* __llvm* *_decl_tgt_ref_ptr"))
            file->key += hash_text(HASH_START, symbol->name);
    return file->key;
}

const char *export_static(Source *file, Hash file_key, const char *symbol) {
    const char *accessor = accessor_name(file_key, symbol);
    EACH(each, file->exports)
        if (equal(each->accessor, accessor)) return accessor;
    PUSH(file->exports, {accessor, symbol});
    file->has_new_exports = true;
    return accessor;
}

void link_executors(StringList *flags, const DeviceCode *code, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Buffer bitcode = code->executors[i].bitcode;
        /* With this flag, a source links in only the functions that it refers to, and makes them internal. */
        if (bitcode.count) ADD(*flags, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", temporary_file(bitcode));
    }
}

/* The object can tell that it has lost only for a definition of its own. */
static void find_own_weak_symbols(const Source *file, const char *host_view) {
    SymbolList symbols = {0};
    for (CompiledNam *nam = file->code.nams; nam < file->code.nams + file->nams.count; nam++) {
        StringList reached = nam->weak_symbols;
        if (reached.count && !symbols.count) symbols = symbols_of(map_file(host_view));
        EACH(symbol, symbols)
            if (symbol->binding == BINDING_WEAK && holds_for_any(equal, symbol->name, reached.at, reached.count))
                PUSH(nam->own_weak, {symbol->name, symbol->is_function});
    }
}

/* Nams that are compiled later may read these statics. For any others, the link compiles the source again. */
static bool prepare_for_later_nams(Source *file) {
    const char *host_view = host_bitcode(file);
    if (!host_view) return false;
    StringList statics = written_statics(host_view);
    EACH(name, statics) {
        if (file->is_named_helper) export_static(file, key_of_source(file), *name);
        if (file->pending.count) export_static(file, file->id, *name);
    }
    if (!file->pending.count) return true;
    StringList callbacks = static_callbacks(host_view);
    EACH(name, callbacks) export_static(file, file->id, *name);
    find_own_weak_symbols(file, host_view);
    return true;
}

bool add_host_code(Source *file) {
    if ((file->is_named_helper || file->pending.count) && !prepare_for_later_nams(file)) return false;
    const char *stubs = file->nams.count ? generate_host_stubs(file->nams, &file->code, file->id, file->guessed) : "";
    const OffloadCode *offload = &file->offload;
    const char *tables =
        offload->regions.count || offload->twins.count ? generate_region_tables(offload, file->id) : "";
    const char *code = format("%s%s%s", stubs, tables, generate_exports(file->exports));
    file->standard_input = file->build->standard_input;
    file->host_code = *code ? code : NULL;
    append_to_source(file, file->host_code, &file->flags, &file->standard_input);
    add_all(&file->flags, file->build->builtin_flags);
    link_executors(&file->flags, &file->code, file->nams.count);
    link_executors(&file->flags, &offload->code, offload->forms.count);
    return true;
}
