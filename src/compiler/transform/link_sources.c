/* Symbol resolution. Links each other source that defines something which the file's nams reach, makes all but the
 * entry wrappers internal, and drops what no nam reaches.
 *
 *     declare i32 @helper(i32)   =>   define internal i32 @helper(i32) { ... }
 *
 * A weak definition stands aside under another name until a nam reaches its symbol, and the driver has said where the
 * program's definition is. If the host may give the nams pointers to functions, those functions are linked too. */
#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "ir/source.h"
#include "support/bug.h"
#include "transform/callbacks.h"
#include "transform/globals.h"
#include "transform/link_library.h"

#include <llvm-c/Linker.h>
#include <string.h>

typedef struct {
    Module module;    /* the file's own, once it is linked; NULL if it does not compile as device code */
    const char *help; /* in that case */
    Map uses;         /* the SymbolUse of each of its external symbols, by text_key */
    bool is_guess;
} Input;

typedef struct {
    Kernel *file;
    Map inputs;           /* the Input of each file that was asked for, by its number plus 1 */
    FileList linked;      /* those whose modules are part of the file's own */
    Map searched;         /* the symbols that were, by text_key */
    StringList weak;      /* those that got a weak definition */
    StringList unsettled; /* and those of the user's that got none, or only a guess */
    HostFunctions *host;  /* NULL unless the nams may get pointers to those */
} Linker;

static Value find_symbol(Module module, const char *name) {
    size_t length = strlen(name);
    return LLVMGetNamedFunction(module, name)
               ?: LLVMGetNamedGlobal(module, name)
                      ?: LLVMGetNamedGlobalAlias(module, name, length) ?: LLVMGetNamedGlobalIFunc(module, name, length);
}

static const char *weak_name(size_t file, const char *symbol) { return format("nam.weak.%zu.%s", file, symbol); }

/* Of an alias that keeps a static function through linking, which may rename it. */
static const char *static_name(size_t file, const char *function) {
    return format("nam.static.%zu.%s", file, function);
}

static bool is_local(Value symbol) {
    return LLVMGetLinkage(symbol) == LLVMInternalLinkage || LLVMGetLinkage(symbol) == LLVMPrivateLinkage;
}

/* ---- One module ---- */

static Value declare_like(Value symbol, const char *name) {
    Module module = LLVMGetGlobalParent(symbol);
    Type type = LLVMGlobalGetValueType(symbol);
    if (LLVMGetTypeKind(type) == LLVMFunctionTypeKind) return LLVMAddFunction(module, name, type);
    Value variable = LLVMAddGlobal(module, type, name);
    LLVMSetThreadLocal(variable, LLVMIsAGlobalVariable(symbol) && LLVMIsThreadLocal(symbol));
    return variable;
}

/* An alias stays with the definition that it was made for. */
static void set_aside(Value definition, size_t file) {
    const char *name = format("%s", name_of(definition));
    ValueList aliases = {0};
    EACH_USER(user, definition)
        if (LLVMIsAGlobalAlias(user)) PUSH(aliases, user);
    rename_value(definition, weak_name(file, name));
    LLVMReplaceAllUsesWith(definition, declare_like(definition, name));
    EACH(alias, aliases) LLVMAliasSetAliasee(*alias, definition);
}

static void rebind(Module module, const char *from, const char *to) {
    Value reference = find_symbol(module, from);
    if (!reference || !LLVMIsDeclaration(reference)) return;
    LLVMReplaceAllUsesWith(reference, find_symbol(module, to) ?: declare_like(reference, to));
}

/* Of two such definitions, LLVM's linker keeps the first. An inline one gives way to any other. */
static void make_linkable(Value symbol) {
    bool is_inline = LLVMGetLinkage(symbol) == LLVMAvailableExternallyLinkage;
    if (!is_entry_wrapper(symbol)) set_linkage(symbol, is_inline ? LLVMLinkOnceODRLinkage : LLVMWeakODRLinkage);
}

/* An inline function may have a definition in many objects. */
static SymbolUse use_of(Value symbol) {
    if (LLVMIsDeclaration(symbol) || LLVMGetLinkage(symbol) != LLVMExternalLinkage) return USE_REFERENCE;
    if (LLVMIsAGlobalVariable(symbol)) return LLVMIsGlobalConstant(symbol) ? USE_DEFINITION : USE_REFERENCE;
    bool is_inline = LLVMIsAFunction(symbol) && has_attribute(symbol, LLVMAttributeFunctionIndex, "inlinehint");
    return is_inline ? USE_REFERENCE : USE_DEFINITION;
}

static void prepare_input(const DeviceJob *job, Input *input, size_t file) {
    Module module = input->module;
    EACH_GLOBAL(global, module)
        if (starts_with(name_of(global), "llvm.")) LLVMDeleteGlobal(global); /* such as the list of constructors */
    EACH(name, job->wrapped) {
        rebind(module, *name, format("__wrap_%s", *name));
        rebind(module, format("__real_%s", *name), *name);
    }
    note_file_of_globals(module, file);
    ValueList symbols = {0};
    EACH_SYMBOL(symbol, module) PUSH(symbols, symbol);
    EACH_ALIAS(alias, module) PUSH(symbols, alias);
    EACH(symbol, symbols) {
        if (!is_local(*symbol))
            map_at(&input->uses, text_key(format("%s", name_of(*symbol))))->number = use_of(*symbol);
        if (LLVMIsAFunction(*symbol) && is_local(*symbol))
            LLVMAddAlias2(module, LLVMGlobalGetValueType(*symbol), 0, *symbol, static_name(file, name_of(*symbol)));
        if (LLVMGetLinkage(*symbol) == LLVMWeakAnyLinkage) set_aside(*symbol, file);
        if (!LLVMIsAGlobalAlias(*symbol))
            make_linkable(*symbol);
        else if (!is_local(*symbol))
            LLVMSetLinkage(*symbol, LLVMWeakODRLinkage);
    }
    note_file_of_globals(module, file); /* for the declarations that this has added */
}

/* LLVM refuses to link modules whose flags differ, as wchar_size does under -fshort-wchar, though the host's linker
 * takes their objects. Such a flag of a helper gets a name of its own. */
void rename_conflicting_flags(Module helper, Module own, size_t file) {
    enum { BEHAVIOR, KEY, VALUE, MUST_BE_EQUAL = 1 };
    unsigned count = LLVMGetNamedMetadataNumOperands(helper, "llvm.module.flags"), length;
    Value *flags = NEW_ARRAY(Value, count);
    LLVMGetNamedMetadataOperands(helper, "llvm.module.flags", flags);
    for (Value *flag = flags; flag < flags + count; flag++) {
        const char *key = LLVMGetMDString(operand(*flag, KEY), &length);
        LLVMMetadataRef other = LLVMGetModuleFlag(own, key, length);
        if (constant_operand(*flag, BEHAVIOR) != MUST_BE_EQUAL || !other ||
            other == LLVMValueAsMetadata(operand(*flag, VALUE)))
            continue;
        LLVMReplaceMDNodeOperandWith(*flag, KEY,
                                     LLVMValueAsMetadata(metadata_string(format("%.*s.%zu", (int)length, key, file))));
    }
}

static Input *input_of(Linker *l, size_t file) {
    const DeviceJob *job = l->file->job;
    MapValue *known = map_at(&l->inputs, (const void *)(file + 1));
    if (known->pointer) return known->pointer;
    Input *input = known->pointer = NEW(Input);
    const char *path = file ? job->extra.device_view(job->extra.context, file, &input->help) : NULL;
    input->module = path ? load_module(path, false) : file ? NULL : l->file->module;
    if (path) rename_conflicting_flags(input->module, l->file->module, file);
    if (path) declare_tile_variables(&(Kernel){job, .module = input->module});
    if (input->module) prepare_input(job, input, file);
    return input;
}

static void link_input(Linker *l, size_t file) {
    Input *input = input_of(l, file);
    if (input->module == l->file->module) return;
    if (LLVMLinkModules2(l->file->module, input->module)) bug("cannot link the source of a helper");
    input->module = l->file->module;
    PUSH(l->linked, file);
}

/* ---- Resolving ---- */

static bool defines(const Input *input, const char *name) {
    Value symbol = input->module ? find_symbol(input->module, name) : NULL;
    return symbol && !LLVMIsDeclaration(symbol) && LLVMGetLinkage(symbol) == LLVMWeakODRLinkage;
}

static void take_weak_definition(Linker *l, size_t file, const char *name) {
    link_input(l, file);
    map_at(&input_of(l, file)->uses, text_key(name))->number = USE_WEAK_DEFINITION;
    Value declaration = find_symbol(l->file->module, name);
    Value definition = find_symbol(l->file->module, weak_name(file, name));
    LLVMReplaceAllUsesWith(declaration, definition);
    rename_value(declaration, "");
    rename_value(definition, name);
    PUSH(l->weak, name);
}

/* A variable that stays undefined is sent from the host. */
static void leave_undefined(Linker *l, Value symbol, SymbolSearch where) {
    if (where.is_absent && LLVMGetLinkage(symbol) == LLVMExternalWeakLinkage) {
        LLVMReplaceAllUsesWith(symbol, LLVMConstNull(pointer_type));
    } else if (where.help && LLVMIsAFunction(symbol)) {
        set_attribute_text(symbol, UNRESOLVED_MARK, where.help);
        PUSH(l->unsettled, format("%s", name_of(symbol)));
    }
}

static bool resolve_in(Linker *l, FileList files, const char *name) {
    EACH(file, files)
        if (defines(input_of(l, *file), name)) return link_input(l, *file), true;
    EACH(file, files)
        if (defines(input_of(l, *file), weak_name(*file, name))) return take_weak_definition(l, *file, name), true;
    return false;
}

/* Linking a file binds all its symbols, and not only the one that it is linked for. */
static void note_guesses(Linker *l, FileList files) {
    EACH(file, files) {
        Input *input = input_of(l, *file);
        if (!input->module || input->is_guess) continue;
        input->is_guess = true;
        EACH_SYMBOL(symbol, input->module)
        if (LLVMGetLinkage(symbol) == LLVMWeakODRLinkage) PUSH(l->unsettled, format("%s", name_of(symbol)));
    }
}

static void resolve(Linker *l, const char *name) {
    const ExtraSources *sources = &l->file->job->extra;
    if (!LLVMIsDeclaration(find_symbol(l->file->module, name))) return;
    SymbolSearch where = sources->search(sources->context, name);
    if (resolve_in(l, where.files, name)) return;
    note_guesses(l, where.guesses);
    if (resolve_in(l, where.guesses, name)) return;
    if (where.help && where.files.count == 1) where.help = input_of(l, where.files.at[0])->help ?: where.help;
    leave_undefined(l, find_symbol(l->file->module, name), where);
}

static ValueList reached_by_nams(Module module) {
    ValueList roots = {0};
    EACH_SYMBOL(symbol, module)
    if (is_entry_wrapper(symbol) || is_marker(symbol)) PUSH(roots, symbol);
    return reached_constants(roots);
}

/* Returns whether there were any that had not been searched for. */
static bool resolve_reached_symbols(Linker *l) {
    static const char *const reserved[] = {"llvm.", "__nam_", "nam."};
    ValueList reached = reached_by_nams(l->file->module);
    StringList names = {0};
    EACH(each, reached) {
        if (!LLVMIsAGlobalValue(*each) || !LLVMIsDeclaration(*each)) continue;
        const char *name = format("%s", name_of(*each));
        if (!ANY_OF(starts_with, name, reserved) && set_add(&l->searched, text_key(name))) PUSH(names, name);
    }
    EACH(name, names) resolve(l, *name);
    return names.count;
}

/* ---- The host's functions ---- */

/* NULL if no file that is linked so far has it. */
static Value find_host_function(const Linker *l, const HostFunction *function) {
    Value found = find_symbol(l->file->module,
                              function->is_static ? static_name(function->file, function->name) : function->name);
    if (found && !function->is_static && is_local(found)) return NULL;
    return found && LLVMIsAGlobalAlias(found) ? LLVMAliasGetAliasee(found) : found;
}

/* A static one that device code lacks is declared, so that a call of it fails with its name. */
static Value link_host_function(Linker *l, const HostFunction *function) {
    Module module = l->file->module;
    if (function->is_static && input_of(l, function->file)->module) link_input(l, function->file);
    Value found = find_host_function(l, function), namesake = find_symbol(module, function->name);
    if (found) return found;
    if (namesake && !function->is_static) rename_value(namesake, format("%s.static", function->name));
    found = LLVMAddFunction(module, function->name, function->type);
    if (function->is_static) set_add(&l->searched, text_key(name_of(found)));
    return found;
}

/* Marks those that a call may reach, and those whose address device code takes too. Returns whether any is new. */
static bool add_host_functions(Linker *l) {
    ValueList reached = reached_by_nams(l->file->module);
    if (!l->host && !may_exchange_functions(l->file, reached)) return false;
    if (!l->host) *(l->host = NEW(HostFunctions)) = find_host_functions(l->file->job);
    CallTypes calls = find_call_types(l->host, reached);
    Map is_reached = {0};
    EACH(each, reached) set_add(&is_reached, *each);
    LIST(HostFunction *) wanted = {0};
    EACH(function, l->host->functions) {
        Value on_device = function->is_linked ? NULL : find_host_function(l, function);
        bool is_taken = on_device && set_has(&is_reached, on_device) && has_address_taken(on_device);
        if (!function->is_linked && (is_taken || fits_a_call(&calls, function))) PUSH(wanted, function);
    }
    EACH(each, wanted) {
        Value marker = add_marker(link_host_function(l, *each), HOST_CALLEE_MARKER);
        set_origin(marker, (*each)->file, (*each)->is_static, format("&%s", (*each)->name));
        (*each)->is_linked = true;
    }
    return wanted.count;
}

/* ---- Finishing ---- */

/* A place where code that the nams reach uses it, directly or in a constant expression. */
static Location place_of_use(Value symbol, const Map *reached) {
    Location at = {0};
    EACH_USER(user, symbol) {
        if (LLVMIsAInstruction(user) && set_has(reached, function_of(user))) at = location_of(user);
        if (LLVMIsAConstantExpr(user) && !at.file) at = place_of_use(user, reached);
    }
    return at;
}

static void check_bindings(Linker *l) {
    const ExtraSources *sources = &l->file->job->extra;
    ValueList reached = reached_by_nams(l->file->module);
    Map is_reached = {0};
    EACH(each, reached) set_add(&is_reached, *each);
    EACH(each, reached) {
        if (!LLVMIsAGlobalValue(*each) || is_local(*each)) continue;
        const char *name = format("%s", name_of(*each));
        BoundSymbol symbol = {name, .is_function = LLVMIsAFunction(*each), .at = place_of_use(*each, &is_reached)};
        EACH(file, l->linked)
            if ((symbol.use = (SymbolUse)map_get(&input_of(l, *file)->uses, text_key(name)).number))
                sources->check_binding(sources->context, *file, &symbol);
    }
}

/* Those that lead to a symbol, but for any that `seen` has already. */
static ValueList entries_reaching(Value symbol, Map *seen) {
    ValueList entries = {0}, pending = {0};
    PUSH(pending, symbol);
    while (pending.count) {
        Value next = POP(pending);
        if (LLVMIsAFunction(next) && is_entry_wrapper(next)) PUSH(entries, next);
        EACH_USER(user, next) {
            Value holder = LLVMIsAInstruction(user) ? function_of(user) : user;
            if (set_add(seen, holder)) PUSH(pending, holder);
        }
    }
    return entries;
}

static void mark_entries(const Linker *l) {
    Map seen = {0};
    EACH(name, l->unsettled) {
        Value symbol = find_symbol(l->file->module, *name);
        ValueList entries = symbol ? entries_reaching(symbol, &seen) : NO_VALUES;
        EACH(entry, entries) add_attribute(*entry, DEPENDS_ON_LINK_MARK);
    }
    EACH(name, l->weak) {
        ValueList entries = entries_reaching(find_symbol(l->file->module, *name), &(Map){0});
        EACH(entry, entries) {
            const char *earlier = attribute_text(*entry, WEAK_SYMBOLS_MARK) ?: "";
            add_attribute(*entry, DEPENDS_ON_LINK_MARK);
            set_attribute_text(*entry, WEAK_SYMBOLS_MARK, format("%s %s", earlier, *name));
        }
    }
}

static void internalize(Module module) {
    EACH_ALIAS(alias, module) {
        LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
        LLVMSetLinkage(alias, LLVMLinkOnceODRLinkage);
    }
    EACH_SYMBOL(symbol, module)
    if (!is_entry_wrapper(symbol) && !is_marker(symbol)) set_linkage(symbol, LLVMInternalLinkage);
    run_llvm(module, "globaldce");
}

void link_sources(Kernel *file) {
    Linker l = {.file = file};
    input_of(&l, 0);
    PUSH(l.linked, 0);
    while (resolve_reached_symbols(&l) || add_host_functions(&l)) continue;
    if (file->job->extra.check_binding) check_bindings(&l);
    if (file->job->links_later) mark_entries(&l);
    internalize(file->module);
}
