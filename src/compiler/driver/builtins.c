/* The flags themselves would cost device code all its built-in functions. It loses only those that a source defines. */
#include "driver/builtins.h"

#include "driver/flags.h"

static void turn_off(CXClientData flags, const CXIdxDeclInfo *declaration) {
    CXCursor cursor = declaration->cursor;
    if (cursor.kind == CXCursor_FunctionDecl && declaration->isDefinition &&
        clang_getCursorLinkage(cursor) == CXLinkage_External)
        PUSH(*(StringList *)flags, format("-fno-builtin-%s", cursor_name(cursor)));
}

static void turn_off_definitions(const View *v, StringList *flags) {
    IndexerCallbacks callbacks = {.indexDeclaration = turn_off};
    CXIndex index = clang_createIndex(0, 0);
    clang_toggleCrashRecovery(0); /* It would take over namcc's signal handlers. */
    CXIndexAction action = clang_IndexAction_create(index);
    clang_indexTranslationUnit(action, flags, &callbacks, sizeof callbacks, CXIndexOpt_None, v->unit);
    clang_IndexAction_dispose(action);
    clang_disposeIndex(index);
}

void prefer_own_functions(Workspace *w) {
    if (w->prefers_own_functions || !any_matches(w->options->host_view, "-fno-builtin -ffreestanding")) return;
    Options *o = NEW(Options);
    *o = *w->options;
    o->device = (StringList){0};
    add_strings(&o->device, w->options->device.at, w->options->device.count);
    EACH(file, w->sources) {
        View v = open_side(w, file, SIDE_HOST);
        if (v.unit) turn_off_definitions(&v, &o->device);
        close_view(&v);
    }
    w->options = o;
    w->prefers_own_functions = true;
}
