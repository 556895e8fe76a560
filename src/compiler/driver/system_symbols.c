/* Tells the C library's symbols, which no link can make available to a device, from the user's own. A name alone does
 * not say: a program may have its own `error`, `index` or `y1`. */
#include "driver/driver.h"

enum { BY_USER = 1, BY_SYSTEM = 2 };

static enum CXChildVisitResult note_declaration(CXCursor cursor, CXCursor parent, CXClientData declared) {
    (void)parent;
    if (cursor.kind != CXCursor_FunctionDecl && cursor.kind != CXCursor_VarDecl) return CXChildVisit_Continue;
    const char *name = cursor_name(cursor);
    bool is_nams = starts_with(name, "nam_") && matches(cursor_location(cursor).file, "*nam/*.h");
    bool is_systems = is_nams || clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
    map_at(declared, text_key(name))->number |= is_systems ? BY_SYSTEM : BY_USER;
    return CXChildVisit_Continue;
}

Map find_declarations(const Ast *ast) {
    Map declared = {0};
    clang_visitChildren(clang_getTranslationUnitCursor(ast->unit), note_declaration, &declared);
    return declared;
}

bool is_system_symbol(const Map *declared, const char *symbol) {
    if (map_get(declared, text_key(symbol)).number == BY_USER) return false;
    return matches(symbol, "_* nam_* omp_* atexit") || is_in_c_library(symbol);
}
