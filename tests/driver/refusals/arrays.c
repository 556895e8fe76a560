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
// note: `open` of nam `arrays` is an array without a size
// note: declare it as `NAM_TILE T pointer[N]`
