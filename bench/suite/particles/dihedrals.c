/* The torsion forces of molecular dynamics: each dihedral angle adds to the forces on its four atoms atomically. */
#include "suite/kernel.h"

enum { POSITIONS, DIHEDRALS, TYPES, FORCES, ENERGIES };
enum { CHAIN = 50, TYPE_COUNT = 12 };

typedef struct {
    float x, y, z;
} vector;
NAM_TYPE(vector);

typedef struct {
    int atoms[4], type;
} dihedral;

typedef struct {
    float stiffness, phase;
    int multiplicity;
} torsion;
NAM_TYPE(torsion);

HELPER vector scaled(float k, vector a) {
    vector product = {k * a.x, k * a.y, k * a.z};
    return product;
}

HELPER vector minus(vector a, vector b) {
    vector difference = {a.x - b.x, a.y - b.y, a.z - b.z};
    return difference;
}

HELPER vector cross(vector a, vector b) {
    vector product = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    return product;
}

HELPER float dot(vector a, vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

KERNEL void twist(const nam_space *s, const dihedral *d, nam_slice(vector) positions, nam_slice(torsion) types,
                  nam_slice_atomic(float) forces, float *energy) {
    (void)s;
    vector r[4];
    for (int a = 0; a < 4; a++) r[a] = positions.ptr[d->atoms[a]];
    vector ij = minus(r[0], r[1]), kj = minus(r[2], r[1]), kl = minus(r[2], r[3]), m = cross(ij, kj), n = cross(kj, kl);
    float axis2 = dot(kj, kj), axis = sqrtf(axis2), phi = atan2f(axis * dot(ij, n), dot(m, n));
    torsion t = types.ptr[d->type];
    float angle = t.multiplicity * phi - t.phase, slope = -t.stiffness * t.multiplicity * sinf(angle);
    *energy = t.stiffness * (1 + cosf(angle));
    if (dot(m, m) < 1e-12f || dot(n, n) < 1e-12f) return;

    vector first = scaled(-slope * axis / dot(m, m), m), last = scaled(slope * axis / dot(n, n), n);
    vector shift = minus(scaled(dot(ij, kj) / axis2, first), scaled(dot(kl, kj) / axis2, last));
    vector f[4] = {first, minus(shift, first), minus(scaled(-1, shift), last), last};
    for (int a = 0; a < 4; a++) {
        int at = 3 * d->atoms[a];
        atomic_add(&forces.ptr[at], f[a].x);
        atomic_add(&forces.ptr[at + 1], f[a].y);
        atomic_add(&forces.ptr[at + 2], f[a].z);
    }
}

/* The molecules are crumpled zigzag chains. */
static void pose(problem *task) {
    int chains = by_scale(task, 7, 800, 80000), atoms = chains * CHAIN, n = task->width = chains * (CHAIN - 3);
    vector *r = (vector *)add_random_floats(task, POSITIONS, 3 * atoms, -0.25f, 0.25f);
    dihedral *d = INPUT(dihedral, DIHEDRALS, n);
    for (int a = 0; a < atoms; a++) {
        int link = a % CHAIN;
        r[a].x += 1.25f * link;
        r[a].y += link % 2;
        if (link >= CHAIN - 3) continue;
        dihedral next = {{a, a + 1, a + 2, a + 3}, random_below(task, TYPE_COUNT)};
        *d++ = next;
    }
    torsion *types = INPUT(torsion, TYPES, TYPE_COUNT);
    for (int i = 0; i < TYPE_COUNT; i++) {
        torsion t = {(float)random_real(task, 0.5, 3), i % 2 * 3.14159265f, 1 + i % 3};
        types[i] = t;
    }
    OUTPUT(FLOAT, FORCES, 3 * atoms);
    OUTPUT(FLOAT, ENERGIES, n);
}

static void solve(const job *work) {
    CLEAR(FORCES);
    RUN(twist, nam_gpu_x(work->width), CELLS(dihedral, DIHEDRALS), SLICE(vector, POSITIONS), SLICE(torsion, TYPES),
        SLICE_ATOMIC(float, FORCES), CELLS(float, ENERGIES));
}

BENCHMARK(dihedrals, 1e-5, 1e-4, HELD_OUT);
