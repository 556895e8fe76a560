/* Writing the blocks of bytes that src/abi describes, in which arrays and strings are known by their offsets. */
#pragma once

#include "abi/descriptor.h"
#include "support/text.h"

#include <string.h>

static inline nam_array add_array(Buffer *block, const void *items, size_t count, size_t item_size) {
    static const char zeros[8];
    buffer_append(block, zeros, round_up(block->count, sizeof zeros) - block->count);
    nam_array array = {(uint32_t)block->count, (uint32_t)count};
    buffer_append(block, items, count * item_size);
    return array;
}

#define ADD_LIST(block, list) add_array(block, (list).at, (list).count, sizeof *(list).at)

static inline nam_string add_string(Buffer *block, const char *text) {
    return add_array(block, text, strlen(text) + 1, 1).offset;
}
