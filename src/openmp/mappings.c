#include "mappings.h"

#include "registry.h"

#include <stdlib.h>
#include <string.h>

/* An attachment for a pointer that is not mapped. For map(s.p[:n]), LLVM 19 asks for the bytes of `s.p` as well, and
 * programs count on its being attached later. But OpenMP does not map it, and doing so would bar a later map(s). */
typedef struct Waiting {
    Range pointer;
    uintptr_t value; /* that the host's pointer had */
    Mapping *pointee;
    struct Waiting *next, **link; /* among the pointee's */
} Waiting;

/* That of malloc, and of any type without an attribute. */
enum { HOST_ALIGN = 16 };

Mapping *mapping_add(Device *device, Range host, uintptr_t base, const char *name) {
    Mapping *mapping = must_have(malloc(sizeof *mapping));
    *mapping = (Mapping){host, base, .name = name, .created = device->construct_count};
    ranges_add(&device->mappings, &mapping->host);
    if (base >= host.begin) return mapping;
    mapping->next = device->offset_mappings;
    mapping->link = &device->offset_mappings;
    if (mapping->next) mapping->next->link = &mapping->next;
    return device->offset_mappings = mapping;
}

static void forget_waiting(Device *device, Waiting *waiting) {
    *waiting->link = waiting->next;
    if (waiting->next) waiting->next->link = waiting->link;
    ranges_remove(&device->waiting, &waiting->pointer);
    free(waiting);
}

void mapping_remove(Device *device, Mapping *mapping) {
    for (Waiting *waiting = mapping->waiting, *next; waiting; waiting = next) {
        next = waiting->next;
        forget_waiting(device, waiting);
    }
    if (mapping->place.block && mapping->references != INFINITE_REFERENCES) block_free(device, mapping->place.block);
    ranges_remove(&device->mappings, &mapping->host);
    if (mapping->link) *mapping->link = mapping->next;
    if (mapping->next) mapping->next->link = mapping->link;
    free(mapping->attachments.at);
    free(mapping);
}

/* A later section is nearly always the next mapping. */
Mapping *mapping_for_pointer(Device *device, uintptr_t host) {
    if (!host) return NULL;
    Mapping *mapping = mapping_in(device, range_at(host, 1));
    if (mapping || !device->offset_mappings || place_at(device, host).block) return mapping;
    mapping = mapping_in(device, (Range){host, UINTPTR_MAX});
    if (!mapping || mapping->base <= host) return mapping;
    mapping = device->offset_mappings;
    while (mapping && (host < mapping->base || host >= mapping->host.begin)) mapping = mapping->next;
    return mapping;
}

Place mapping_place(Device *device, Mapping *mapping, uintptr_t host) {
    if (!mapping->place.block) mapping->place.block = variable_block(device, mapping->variable);
    return place_after(mapping->place, (int64_t)(host - mapping->host.begin));
}

/* The index of the first attachment that ends after the address. */
static size_t first_attachment_after(const Mapping *mapping, uintptr_t host) {
    size_t low = 0, high = mapping->attachments.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (mapping->attachments.at[middle].pointer + sizeof(void *) <= host)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void copy_bytes(Device *device, Mapping *mapping, Range host, Direction direction) {
    if (host.begin >= host.end) return;
    Place place = mapping_place(device, mapping, host.begin);
    if (direction == TO_DEVICE)
        upload(device, place, (const void *)host.begin, range_size(host));
    else
        download(device, (void *)host.begin, place, range_size(host));
}

void mapping_copy(Device *device, Mapping *mapping, Range host, Direction direction) {
    Range rest = range_common(host, mapping->host);
    for (size_t i = first_attachment_after(mapping, rest.begin); i < mapping->attachments.count; i++) {
        uintptr_t pointer = mapping->attachments.at[i].pointer;
        if (pointer >= rest.end) break;
        copy_bytes(device, mapping, (Range){rest.begin, pointer}, direction);
        rest.begin = pointer + sizeof(void *);
    }
    copy_bytes(device, mapping, rest, direction);
}

static void set_attachment(Device *device, Mapping *holder, Attachment attachment) {
    size_t index = first_attachment_after(holder, attachment.pointer), count = holder->attachments.count;
    if (index == count || holder->attachments.at[index].pointer != attachment.pointer) {
        APPEND(holder->attachments, attachment);
        memmove(holder->attachments.at + index + 1, holder->attachments.at + index,
                (count - index) * sizeof attachment);
    } else if (holder->attachments.at[index].value == attachment.value) {
        return;
    }
    holder->attachments.at[index] = attachment;
    upload(device, mapping_place(device, holder, attachment.pointer), &attachment.value, sizeof attachment.value);
}

static void add_waiting(Device *device, Range pointer, Mapping *pointee) {
    Waiting *waiting;
    while ((waiting = ranges_find(&device->waiting, pointer))) forget_waiting(device, waiting);
    waiting = must_have(malloc(sizeof *waiting));
    *waiting = (Waiting){pointer, pointer_value(pointer.begin), pointee, pointee->waiting, &pointee->waiting};
    if (waiting->next) waiting->next->link = &waiting->next;
    pointee->waiting = waiting;
    ranges_add(&device->waiting, &waiting->pointer);
}

void attach(Device *device, uintptr_t pointer, Mapping *pointee) {
    Range bytes = range_at(pointer, sizeof(void *));
    Mapping *holder = mapping_in(device, bytes);
    if (!holder || !range_holds(holder->host, bytes)) {
        add_waiting(device, bytes, pointee);
        return;
    }
    uintptr_t value = place_expose(device, mapping_place(device, pointee, pointer_value(pointer)));
    set_attachment(device, holder, (Attachment){pointer, value});
}

/* A base that may have a large alignment on the host has it on the device too. */
void mapping_allocate(Device *device, Mapping *mapping) {
    uintptr_t begin = mapping->host.begin;
    size_t phase = mapping->base % HOST_ALIGN ? begin % HOST_ALIGN : (begin - mapping->base) % BLOCK_ALIGN;
    mapping->place.block = block_new(device, range_size(mapping->host), phase);
}

void mapping_attach_waiting(Device *device, const Mapping *mapping, Range part) {
    Range rest = range_common(part, mapping->host);
    for (const Waiting *waiting; (waiting = ranges_find(&device->waiting, rest)); rest.begin = waiting->pointer.end)
        if (range_holds(mapping->host, waiting->pointer) && pointer_value(waiting->pointer.begin) == waiting->value)
            attach(device, waiting->pointer.begin, waiting->pointee);
}

bool is_unattached(Device *device, uintptr_t pointer) {
    const Mapping *holder = mapping_in(device, range_at(pointer, 1));
    if (!holder || holder->host.end - pointer < sizeof(void *)) return false;
    size_t index = first_attachment_after(holder, pointer);
    return index == holder->attachments.count || holder->attachments.at[index].pointer != pointer;
}
