/* Parsing with libclang. Mostly only declarations matter, and bodies are skipped, which makes the reading of a file
 * with no nam cheap. A cursor then no longer knows whether it is a definition; the indexer still does. */
#include "frontend/view.h"

#include <string.h>

const char *take_string(CXString string) {
    const char *text = clang_getCString(string);
    const char *copy = format("%s", text ? text : "");
    clang_disposeString(string);
    return copy;
}

const char *cursor_name(CXCursor declaration) {
    const char *name = take_string(clang_getCursorSpelling(declaration));
    return strchr(name, '(') ? "" : name; /* "(anonymous struct at ...)" */
}

Location cursor_location(CXCursor cursor) {
    CXString file;
    Location at = {0};
    clang_getPresumedLocation(clang_getCursorLocation(cursor), &file, &at.line, &at.column);
    at.file = take_string(file);
    return at;
}

static enum CXChildVisitResult find_mark(CXCursor child, CXCursor parent, CXClientData mark) {
    (void)parent;
    bool found = child.kind == CXCursor_AnnotateAttr && equal(cursor_name(child), mark);
    return found ? CXChildVisit_Break : CXChildVisit_Continue;
}

bool has_mark(CXCursor declaration, const char *mark) {
    return clang_Cursor_hasAttrs(declaration) && clang_visitChildren(declaration, find_mark, (void *)mark);
}

static void collect_nam(CXClientData nams, const CXIdxDeclInfo *declaration) {
    CXCursor cursor = declaration->cursor;
    if (cursor.kind != CXCursor_FunctionDecl || !declaration->isDefinition) return;
    if (has_mark(cursor, "nam") || has_mark(cursor, "nam_fast")) PUSH(*(CursorList *)nams, cursor);
}

static CXIndex shared_index(void) {
    static CXIndex index;
    if (!index) {
        index = clang_createIndex(0, 0);
        clang_toggleCrashRecovery(0); /* It would take over namcc's signal handlers. */
    }
    return index;
}

static const char *collect_errors(CXTranslationUnit unit) {
    Buffer text = {0};
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
            CXString line = clang_formatDiagnostic(diagnostic, clang_defaultDiagnosticDisplayOptions());
            buffer_printf(&text, "%s\n", take_string(line));
        }
        clang_disposeDiagnostic(diagnostic);
    }
    return text.at;
}

View open_view(StringList command, const char *path, Buffer text, bool reads_bodies) {
    View v = {0};
    struct CXUnsavedFile file = {path, text.at, text.count};
    if (clang_parseTranslationUnit2FullArgv(shared_index(), path, command.at, (int)command.count, &file, 1,
                                            reads_bodies ? 0 : CXTranslationUnit_SkipFunctionBodies,
                                            &v.unit) != CXError_Success)
        return (View){.errors = format("namcc: error: libclang cannot read %s with these flags\n", path)};
    v.errors = collect_errors(v.unit);

    IndexerCallbacks callbacks = {.indexDeclaration = collect_nam};
    CXIndexAction action = clang_IndexAction_create(shared_index());
    if (clang_indexTranslationUnit(action, &v.nams, &callbacks, sizeof callbacks, CXIndexOpt_None, v.unit))
        v.errors = format("namcc: error: libclang cannot list the functions of %s\n", path);
    clang_IndexAction_dispose(action);
    return v;
}

void close_view(View *v) {
    clang_disposeTranslationUnit(v->unit);
    *v = (View){0};
}

static void collect_file(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData files) {
    (void)stack;
    (void)depth;
    PUSH(*(StringList *)files, take_string(clang_getFileName(file)));
}

StringList included_files(const View *v) {
    StringList files = {0};
    clang_getInclusions(v->unit, collect_file, &files);
    return files;
}
