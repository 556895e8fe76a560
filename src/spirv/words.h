/* SPIR-V's binary form: 32-bit words, of which each instruction's first holds its length and its opcode. */
#ifndef NAM_SPIRV_WORDS_H
#define NAM_SPIRV_WORDS_H

#include <spirv/unified1/spirv.h>
#include <stdint.h>
#include <string.h>

enum { SPIRV_BOUND_WORD = 3, SPIRV_HEADER_WORDS = 5 };

typedef uint32_t SpirvId;

typedef struct {
    uint32_t *at;
    size_t count, room;
} WordList;

#define WORDS(...) ((WordList){(uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t), 0})
#define NO_WORDS ((WordList){0})

static inline SpvOp spirv_opcode(const uint32_t *at) { return (SpvOp)(*at & SpvOpCodeMask); }
static inline uint32_t spirv_length(const uint32_t *at) { return *at >> SpvWordCountShift; }

/* A literal string takes this many words, with its NUL and its padding. */
static inline size_t spirv_string_length(const char *text) { return strlen(text) / sizeof(uint32_t) + 1; }

static inline uint32_t spirv_string_word(const char *text, size_t index) {
    uint32_t word = 0;
    text += index * sizeof word;
    memcpy(&word, text, strnlen(text, sizeof word));
    return word;
}

#endif
