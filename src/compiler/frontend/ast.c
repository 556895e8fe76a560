/* Parsing with libclang. Most callers need only declarations, and skip the bodies, so that a file with no nam costs
 * little. A cursor then no longer knows whether it is a definition, so definitions come from libclang's indexer. */
#include "frontend/ast.h"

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

static enum CXChildVisitResult find_annotation(CXCursor child, CXCursor parent, CXClientData annotation) {
    (void)parent;
    bool found = child.kind == CXCursor_AnnotateAttr && equal(cursor_name(child), annotation);
    return found ? CXChildVisit_Break : CXChildVisit_Continue;
}

bool has_annotation(CXCursor declaration, const char *annotation) {
    return clang_Cursor_hasAttrs(declaration) && clang_visitChildren(declaration, find_annotation, (void *)annotation);
}

static void collect_function(CXClientData to, const CXIdxDeclInfo *declaration) {
    Ast *ast = to;
    CXCursor cursor = declaration->cursor;
    if (cursor.kind != CXCursor_FunctionDecl || !declaration->isDefinition) return;
    PUSH(ast->functions, cursor);
    if (has_annotation(cursor, "nam") || has_annotation(cursor, "nam_fast")) PUSH(ast->nams, cursor);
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

Ast parse_ast(StringList command, const char *path, Buffer text, bool reads_bodies) {
    Ast ast = {0};
    struct CXUnsavedFile file = {path, text.at, text.count};
    if (clang_parseTranslationUnit2FullArgv(shared_index(), path, command.at, (int)command.count, &file, 1,
                                            reads_bodies ? 0 : CXTranslationUnit_SkipFunctionBodies,
                                            &ast.unit) != CXError_Success)
        return (Ast){.errors = format("namcc: error: libclang cannot read %s with these flags\n", path)};
    ast.errors = collect_errors(ast.unit);

    IndexerCallbacks callbacks = {.indexDeclaration = collect_function};
    CXIndexAction action = clang_IndexAction_create(shared_index());
    if (clang_indexTranslationUnit(action, &ast, &callbacks, sizeof callbacks, CXIndexOpt_None, ast.unit))
        ast.errors = format("namcc: error: libclang cannot list the functions of %s\n", path);
    clang_IndexAction_dispose(action);
    return ast;
}

static void collect_file(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData files) {
    (void)stack;
    (void)depth;
    PUSH(*(StringList *)files, take_string(clang_getFileName(file)));
}

StringList included_files(const Ast *ast) {
    StringList files = {0};
    clang_getInclusions(ast->unit, collect_file, &files);
    return files;
}
