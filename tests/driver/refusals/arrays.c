#include <nam.h>

typedef float vec3[3];

NAM void arrays(const nam_space *s, int n,
                float empty[0],             // error: E0011
                float open[],               // error: E0011
                float rows[][n],            // error: E0011
                float (**far)[n],           // error: E0011
                NAM_TILE float *pointer,    // error: E0011
                NAM_TILE float scalar,      // error: E0011
                NAM_TILE float unsized[],   // error: E0011
                NAM_TILE float varying[n],  // error: E0011
                NAM_TILE float inner[2][n], // error: E0011
                NAM_TILE vec3 fine, vec3 *fine_too, vec3 whole) {}

typedef struct {
    int lengths[2], *more;
} shape;

NAM void lengths(const nam_space *s, const int dims[2], nam_slice(int) list, shape by_value,
                 const float first[dims[0]],           // error: E0011
                 const float listed[list.ptr[0]],      // error: E0011
                 const float linked[*by_value.more],   // error: E0011
                 const float (*tiled)[s->tile_size_x], // error: E0011
                 const float (*own)[nam_index(s)],     // error: E0011
                 const float fine[list.len + by_value.lengths[1]][s->size_x + nam_cell_count(s) + sizeof *dims]) {}

NAM __attribute__((preserve_most)) void convention(const nam_space *s) {} // error: E0011
// note: `open` of nam `arrays` is an array without a size
// note: declare it as `NAM_TILE T pointer[N]`
