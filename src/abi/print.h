/* The records in which printf's calls travel from the device to the host, which formats them.
 *
 * A record is a nam_print_record, the format with its NUL, and then one item for each argument that the format
 * consumes, `*` included. An item is 8 bytes: an integer or a pointer, widened as its conversion says, or a double.
 * The item of a %s is the string itself (no more than its precision allows) with a NUL. The format and each string
 * are padded to a multiple of 8 bytes. */
#ifndef NAM_ABI_PRINT_H
#define NAM_ABI_PRINT_H

#include <stdint.h>

/* On a device, a `FILE *` is one of these. They differ from NAM_PRESET_POINTER and NAM_HOST_POINTER. */
enum { NAM_PRINT_STDOUT = 3, NAM_PRINT_STDERR = 4 };

typedef struct {
    uint32_t size; /* of the whole record; a multiple of 8 */
    uint32_t stream;
} nam_print_record;

#endif
