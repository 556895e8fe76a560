/* Reads symbol tables. */
#include "driver/finish/finish.h"

#include "ir/ir.h"

#include <llvm-c/BitReader.h>
#include <string.h>

static void add_elf_symbols(SymbolList *to, Mapping table, Mapping names) {
    Elf64_Sym each;
    for (size_t i = 0; read_entry(table, 0, i, &each, sizeof each); i++) {
        unsigned binding = ELF64_ST_BIND(each.st_info);
        if (binding == STB_LOCAL) continue;
        bool is_weak = binding == STB_WEAK || each.st_shndx == SHN_COMMON;
        PUSH(*to, (Symbol){string_at(names, each.st_name),
                           each.st_shndx == SHN_UNDEF ? BINDING_UNDEFINED
                           : is_weak                  ? BINDING_WEAK
                                                      : BINDING_STRONG,
                           ELF64_ST_TYPE(each.st_info) == STT_FUNC});
    }
}

/* An entry is a name, the name of a group, a byte for its kind and 13 more; see parse_table_entry in gcc's
 * lto-plugin.c. */
static void add_gcc_symbols(SymbolList *to, Mapping table) {
    static const Binding by_kind[] = {BINDING_STRONG, BINDING_WEAK, BINDING_UNDEFINED, BINDING_UNDEFINED, BINDING_WEAK};
    for (size_t at = 0; at < table.size; at += 14) {
        const char *name = string_at(table, at);
        at += strlen(name) + 1;
        at += strlen(string_at(table, at)) + 1;
        unsigned char kind;
        if (read_entry(table, at, 0, &kind, 1) && kind < COUNT_OF(by_kind))
            PUSH(*to, (Symbol){name, by_kind[kind], false});
    }
}

static void add_llvm_symbol(SymbolList *to, Value symbol) {
    LLVMLinkage linkage = LLVMGetLinkage(symbol);
    if (linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage) return;
    bool is_undefined = LLVMIsDeclaration(symbol) || linkage == LLVMAvailableExternallyLinkage;
    PUSH(*to, (Symbol){format("%s", name_of(symbol)),
                       is_undefined                     ? BINDING_UNDEFINED
                       : linkage == LLVMExternalLinkage ? BINDING_STRONG
                                                        : BINDING_WEAK,
                       LLVMGetTypeKind(LLVMGlobalGetValueType(symbol)) == LLVMFunctionTypeKind});
}

static void ignore_diagnostic(LLVMDiagnosticInfoRef info, void *unused) { (void)info, (void)unused; }

/* In a context of its own, so that the names of its types do not touch those of device code. */
static void add_llvm_symbols(SymbolList *to, Mapping file) {
    LLVMContextRef own = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(own, ignore_diagnostic, NULL);
    Module module;
    if (!LLVMGetBitcodeModuleInContext2(own, LLVMCreateMemoryBufferWithMemoryRangeCopy(file.at, file.size, ""),
                                        &module)) {
        EACH_SYMBOL(symbol, module) add_llvm_symbol(to, symbol);
        EACH_ALIAS(alias, module) add_llvm_symbol(to, alias);
    }
    LLVMContextDispose(own);
}

SymbolList symbols_of(Mapping file) {
    SymbolList symbols = {0};
    SectionList sections = sections_of(file);
    unsigned wanted = elf_type(file) == ET_DYN ? SHT_DYNSYM : SHT_SYMTAB;
    EACH(section, sections) {
        if (section->header.sh_type == wanted && section->header.sh_link < sections.count)
            add_elf_symbols(&symbols, section->bytes, sections.at[section->header.sh_link].bytes);
        if (starts_with(section->name, ".gnu.lto_.symtab")) add_gcc_symbols(&symbols, section->bytes);
    }
    if (is_bitcode(file)) add_llvm_symbols(&symbols, file);
    return symbols;
}

bool has_local_symbol(Mapping object, const char *name) {
    SectionList sections = sections_of(object);
    EACH(table, sections) {
        if (table->header.sh_type != SHT_SYMTAB || table->header.sh_link >= sections.count) continue;
        Elf64_Sym each;
        for (size_t i = 0; i < table->header.sh_info && read_entry(table->bytes, 0, i, &each, sizeof each); i++)
            if (ELF64_ST_TYPE(each.st_info) != STT_FILE &&
                equal(string_at(sections.at[table->header.sh_link].bytes, each.st_name), name))
                return true;
    }
    return false;
}
