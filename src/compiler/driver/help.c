/* The texts of --help and --explain. */
#include "driver/driver.h"

#include <ctype.h>
#include <stdio.h>

void print_usage(void) {
    fputs("usage: namcc [options] file...\n"
          "\n"
          "Compiles C as clang does, and also compiles the functions marked NAM for the device.\n"
          "It finds <nam.h> and links the Nam runtime and libm.\n"
          "\n"
          "  --with=FILE.c        let nams call a source's functions at once, so that any compiler can link them\n"
          "  --no-source          keep no copy of the source in the object, so that other nams cannot call it\n"
          "  --link-with CC ...   run another compiler's link command, and finish the nams that it links\n"
          "  --private-globals    give each cell its own copy of the globals that the code writes\n"
          "  --checked            check every device access (E4002), and on the cpu device find races (E4003)\n"
          "  -fopenmp-targets=nam with -fopenmp: run OpenMP's target regions on Nam's devices\n"
          "  --emit=spirv         write the file's device code in place of an object\n"
          "  --emit=spirv-text    the same, as SPIR-V assembly\n"
          "  -shared-libnam       link libnam.so, as -shared does, for a program that loads such libraries\n"
          "  --explain CODE       say what an error such as E0009 means, and how to mend it\n"
          "  --version            print the versions of clang and namcc\n"
          "  --help               print this\n"
          "\n"
          "Every other option is clang's: -c -S -E -o -I -D -O -g -std -W -l -MD @FILE and so on.\n",
          stdout);
}

static const struct {
    int code;
    const char *title, *text;
} explanations[] = {
    {1, "a nam reaches a function that the device does not have",
     "A nam can call the functions of every object and static library that namcc compiled and links, and the\n"
     "parts of the C library that need no operating system. It cannot call into a shared library or another\n"
     "compiler's object: build that code with CC=namcc, and link it statically. If the function is for the host\n"
     "alone, such as fopen, move the call out of the nam or put it under #ifndef __NAM_DEVICE__."},
    {4, "a type that no device has",
     "No device has long double or __float128. Use double, and drop the L from\n"
     "constants and the l from functions such as sinl. Nor has any named address spaces, atomics wider\n"
     "than 64 bits, or division and conversion of integers wider than 128."},
    {6, "a nam reaches inline assembly",
     "The host's instructions cannot run on a device. Give the code a plain C path under #ifdef __NAM_DEVICE__.\n"
     "An empty asm(\"\") is accepted."},
    {7, "a nam writes a global, or reads one that cannot be sent",
     "A nam reads each global as the host had it at the launch, and writes none: all cells would race for it.\n"
     "Write through an argument. For state that each cell keeps to itself, use _Thread_local, or build with\n"
     "--private-globals. A global that is read needs a complete type, the same on host and device."},
    {9, "nam_sync under control flow that differs within a tile",
     "All cells of a tile must reach the same nam_sync, or those that do would wait for ever. Guard the work,\n"
     "not the barrier:\n"
     "\n"
     "    if (!nam_in_bounds(mode)) return;          tile[s->cell_x] = nam_in_bounds(mode) ? *in : 0;\n"
     "    tile[s->cell_x] = *in;            ->    nam_sync(mode);\n"
     "    nam_sync(mode);                            if (!nam_in_bounds(mode)) return;\n"
     "\n"
     "Values, sizes, tile_* and plain loads from uniform addresses are the same in a whole tile. If you know\n"
     "that something else is, say so with nam_uniform(x)."},
    {11, "a bad nam signature",
     "A nam is `NAM void name(const nam_space *space, ...)`, with a fixed list of these parameters:\n"
     "\n"
     "    T value                  the same copy for every cell\n"
     "    const T *cell, T *cell   this cell's own element; T is complete\n"
     "    nam_slice(T), nam_slice_mut(T), nam_slice_atomic(T)\n"
     "    _Atomic T *atomic        T is a 32- or 64-bit integer, float or double\n"
     "    const T m[h][w]          a whole array, whose lengths are constants or earlier parameters\n"
     "    T (*row)[w]              this cell's own row of such an array\n"
     "    NAM_TILE T name[N]       tile memory; N is a constant\n"
     "\n"
     "Any other array must be wrapped in a struct. A value may hold slices and pointers, to functions too,\n"
     "but no whole nam_vec and no pointer to data inside a union. No parameter's layout may depend on\n"
     "__NAM_DEVICE__ or on SIMD macros such as __AVX__, which device code does not have.\n"
     "\n"
     "A NAM_TILE variable has a constant size and no initialiser."},
    {12, "a per-cell pointer is used to reach other elements",
     "A `T *` parameter already points at this cell's element: write *out, not out[i], in helpers too. To reach\n"
     "any element, take a nam_slice(T) or a nam_slice_mut(T)."},
    {13, "a write through a read-only cell or slice",
     "A `const T *` cell and a nam_slice(T) promise the runtime that the nam only reads them, and a cast does not\n"
     "change that. Take a `T *` or a nam_slice_mut(T)."},
    {14, "a nam is too large to compile",
     "The nam exceeds a limit on its size or its compile time; the message says which. Each call of a function\n"
     "that holds a barrier counts in full, since it must be inlined. Use loops or tables in place of repeated\n"
     "code, or divide the function or the nam. NAMCC_SECONDS allows more time."},
    {15, "OpenMP that no device can offer",
     "A device has memory of its own and cannot call back to the host, so `requires unified_shared_memory` and\n"
     "`requires reverse_offload` cannot be met, and a target region cannot start another. Remove the directive,\n"
     "and name the data that each region uses in `map` clauses."},
    {1006, "more tile memory than the device has",
     "The nam's NAM_TILE arrays together exceed nam_info(device)->tile_memory_bytes. Make them smaller, or work\n"
     "through the data in several steps."},
    {1007, "two arguments overlap and one is written",
     "The result would depend on the order in which cells run. Write to another vector, or use nam_sub to pass\n"
     "ranges that are apart. Two per-cell arguments with the same base and element size may overlap, and so may\n"
     "atomics, and bare pointers under nam_run_unchecked. The two sides of a nam_copy may not, nor may two ranges\n"
     "that nam_vec_wrap is given."},
    {1008, "fewer elements than the space has cells",
     "A per-cell argument needs an element for each cell, counted from where it points. Make the vector longer\n"
     "or the space smaller, or take a slice and check the index. An array such as m[h][w] needs all its elements."},
    {1009, "a writable slice or shared pointer in nam_run",
     "Nam cannot prove that cells which write through a shared pointer keep apart. Write through a per-cell\n"
     "pointer or an atomic, or launch with nam_run_unchecked and keep the writes apart yourself."},
    {1010, "a write to a vector that this flow has already presented",
     "The pixels are shown when the flow ends. Record all writes before nam_present, or use a second vector."},
    {1011, "a bad argument",
     "A pointer argument must be a handle from a live vector of the flow's own device, aligned for its type.\n"
     "Wrap host memory with nam_vec_wrap, or copy it in with nam_vec_from or nam_write. Take slices again after a\n"
     "resize or an append. Pass NAM_TILE_MEM for each NAM_TILE parameter, and for no other."},
    {1012, "the function is no nam",
     "nam_run takes a function that is marked NAM or NAM_FAST, in a C source that namcc compiled. A program that\n"
     "loads nams from a shared library must share its runtime: link it with -shared-libnam."},
    {1013, "tile memory on a space with no tile given",
     "The size of a NAM_TILE array only makes sense for a known tile. Give one: nam_tiled(space, x, y, z)."},
    {1014, "an OpenMP construct needs data that is not on the device",
     "A target region used a pointer that leads to no mapped data, or a clause says `present` of data that is not.\n"
     "Map the array with its length, as in map(p[0:n]), on the region or on a `target data` around it."},
    {1015, "a module cannot be built or loaded",
     "The message has the compiler's or the dynamic loader's own. Building a source takes namcc, which is looked\n"
     "for in $NAMCC, in the installation that the program was built with, and on the PATH."},
    {2001, "a host access conflicts with a flow that is still open",
     "Recorded work does not start before nam_flow_end. End or cancel the flow before you read a vector that it\n"
     "writes, or write or resize one that it uses."},
    {2002, "too few pixels to present",
     "nam_present needs a pixel for each of the window's. Resize the vector when the window changes size."},
    {2005, "a slice out of range",
     "nam_sub needs begin <= end <= len, and the error comes when its result is used. The two sides of a\n"
     "nam_copy must have the same length."},
    {2006, "a wait took longer than nam_options.timeout_seconds",
     "The work may still be running. Look for a loop that does not end or a lock that cells wait for; if the\n"
     "work is just long, raise the limit and wait again."},
    {2007, "nam_sync in a direct call with more than one cell in the tile",
     "A direct call runs one cell, so the rest of its tile would never arrive. Call it with a 1x1x1 tile, or\n"
     "launch it with nam_run."},
    {3000, "no such device",
     "nam_options.device, or else $NAM_DEVICE, names no device that can be used. It is \"cpu\", \"vulkan\", an index\n"
     "or part of a name. A GPU needs the Vulkan loader and a driver for Vulkan 1.3."},
    {3001, "a cell's stack overflowed",
     "Recursion, variable-length arrays and alloca took more than nam_options.stack_bytes. Raise it, or bound the\n"
     "depth."},
    {3002, "out of memory",
     "The device or the host could not supply the memory; existing vectors are as they were. Free vectors, or\n"
     "work in pieces. nam_info gives the device's memory and its largest vector."},
    {3003, "a tile or a space beyond the limits",
     "An axis of a space holds up to 2^32 - 1 cells. A tile must fit max_tile_size and max_tile_cells in\n"
     "nam_info(device). Lavapipe before Mesa 26 also cuts long loops short, which is reported as this error."},
    {3004, "the device was lost",
     "The driver reset the device, often because a dispatch ran too long or touched memory that is not its own.\n"
     "Its vectors are gone: close it and open it again."},
    {3005, "the device lacks a feature that the nam needs",
     "The message names the feature, such as double or 64-bit atomics. Avoid it in this nam, or choose another\n"
     "device. The file's other nams still run."},
    {3006, "no display", "nam_present needs a window from nam_window_open, a display, and a Vulkan driver."},
    {4001, "a failed assert, abort() or exit() on the device",
     "The message names the line and the cell. The output of that and later work is unspecified. Each nam_read\n"
     "and nam_wait returns the error until a nam_wait has; then the device is usable again."},
    {4002, "an access out of bounds on the device",
     "A cell reached outside the element, slice or array that its pointer came from. The message names the line\n"
     "and the cell. Compare the index with the slice's len, in trailing cells too."},
    {4003, "a data race on the device",
     "Two cells accessed the same memory with nothing to order them, and one wrote. Put a nam_sync between the\n"
     "accesses, or make them atomic."},
    {9999, "a bug in namcc",
     "namcc met code that it should compile and could not, and stopped rather than give a wrong program. Please\n"
     "report it with the whole message, the source and the output of namcc --version."},
};

void explain(const char *code) {
    const char *digits = code + (toupper((unsigned char)*code) == 'E');
    char *end;
    long number = strtol(digits, &end, 10);
    for (size_t i = 0; i < COUNT_OF(explanations); i++) {
        if (*end || explanations[i].code != number) continue;
        printf("E%04d: %s\n\n%s\n", explanations[i].code, explanations[i].title, explanations[i].text);
        return;
    }
    fail("'%s' is not one of Nam's error codes, which look like E0009", code);
}
