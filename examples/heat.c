/* Heat spreads from a few hot balls through a cube whose faces are kept cold. Each MPI rank holds a slab of it, and
 * works on the slab's interior while its edges travel to the neighbours. It draws the plane through the middle.
 *
 *     mpirun -n 4 heat [--check] [FILE.png [SIDE [STEPS]]]
 *
 * The hash is the same for any number of ranks. --check compares with direct calls on the whole cube. */
#include "example.h"

#include <inttypes.h>
#include <nam.h>
#include <nam/mpi.h>

static NAM void ignite(const nam_space *space, float *heat) {
    static const float balls[][4] = {
        {0.34f, 0.38f, 0.5f, 0.2f}, {0.7f, 0.64f, 0.45f, 0.17f}, {0.3f, 0.78f, 0.5f, 0.1f}};
    nam_float3 at = nam_uvw(space);
    *heat = 0;
    for (int i = 0; i < 3; i++) {
        float x = at.x - balls[i][0], y = at.y - balls[i][1], z = at.z - balls[i][2];
        if (x * x + y * y + z * z < balls[i][3] * balls[i][3]) *heat = 1;
    }
}

/* `first` is the index in the cube of the slice's first element. */
static NAM void diffuse(const nam_space *s, nam_slice(float) heat, size_t first, float *next) {
    if (!s->x || !s->y || !s->z || s->x + 1 == s->size_x || s->y + 1 == s->size_y || s->z + 1 == s->size_z) {
        *next = 0;
        return;
    }
    const float *here = heat.ptr + (nam_index(s) - first);
    ptrdiff_t row = (ptrdiff_t)s->size_x, plane = row * (ptrdiff_t)s->size_y;
    float around = here[-1] + here[1] + here[-row] + here[row] + here[-plane] + here[plane];
    *next = *here + 0.125f * (around - 6 * *here);
}

/* A rank's planes [begin, end), with one plane of halo on each side. */
typedef struct {
    nam_device *device;
    nam_space cube;
    size_t plane, begin, end;
    nam_vec(float) now, next;
    nam_halo halo;
} slab;

static void diffuse_planes(nam_flow *flow, const slab *s, size_t begin, size_t end) {
    float *target = s->next.cells + (begin - s->begin + 1) * s->plane;
    if (begin < end)
        nam_run(flow, diffuse, nam_part(s->cube, begin, end), s->now.slice, (s->begin - 1) * s->plane, target);
}

static bool step(slab *s) {
    nam_flow *edges = nam_flow_begin(s->device), *interior = nam_flow_begin(s->device);
    diffuse_planes(edges, s, s->begin, s->begin + 1);
    diffuse_planes(edges, s, s->end - 1, s->end);
    nam_halo_pack(edges, &s->halo, s->next);
    diffuse_planes(interior, s, s->begin + 1, s->end - 1);
    if (nam_flow_end(edges) || nam_flow_end(interior) || nam_halo_exchange(&s->halo, s->next)) return false;
    nam_vec(float) done = s->next;
    s->next = s->now;
    s->now = done;
    return true;
}

/* Leaves the rank's planes in `result`. */
static bool solve(nam_space part, size_t steps, bool is_first, float *result) {
    slab s = {.device = nam_mpi_open(MPI_COMM_WORLD, NULL),
              .cube = part,
              .plane = nam_layer_cells(&part),
              .begin = nam_part_begin(&part),
              .end = nam_part_end(&part)};
    if (nam_halo_init(&s.halo, s.device, MPI_COMM_WORLD, float, s.plane)) return false;
    s.now = nam_vec_new(s.device, float, nam_part_cells(&part) + 2 * s.plane);
    s.next = nam_vec_clone(s.now);
    nam_flow *flow = nam_flow_begin(s.device);
    nam_run(flow, ignite, part, s.now.cells + s.plane);
    nam_halo_pack(flow, &s.halo, s.now);
    if (nam_flow_end(flow) || nam_halo_exchange(&s.halo, s.now)) return false;
    for (size_t done = 1; done <= steps; done++) {
        if (!step(&s)) return false;
        if (is_first) show_progress("step", done, steps);
    }
    if (nam_read(nam_sub(s.now.slice, s.plane, s.now.len - s.plane), result)) return false;
    nam_halo_free(&s.halo);
    nam_close(s.device);
    return true;
}

/* The first rank's planes are in place already, and the others' follow them. */
static void gather(float *heat, nam_space cube, int rank, int ranks) {
    int plane = (int)nam_layer_cells(&cube);
    for (int from = 1; from < ranks; from++) {
        nam_space part = nam_split(cube, from, ranks);
        for (size_t begin = nam_part_begin(&part), z = begin; z < nam_part_end(&part); z++) {
            if (rank == from) MPI_Send(heat + (z - begin) * plane, plane, MPI_FLOAT, 0, 0, MPI_COMM_WORLD);
            if (rank == 0) MPI_Recv(heat + z * plane, plane, MPI_FLOAT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
    }
}

static size_t check_directly(const float *heat, size_t side, size_t steps) {
    size_t cells = side * side * side, wrong = 0;
    float *both = zeroed(2 * cells, sizeof *both);
    for (size_t done = 0; done <= steps; done++) {
        float *next = both + done % 2 * cells, *now = both + (done + 1) % 2 * cells;
        for (size_t i = 0; i < cells; i++) {
            nam_space point = nam_cpu_xyz(i % side, i / side % side, i / side / side, side, side, side);
            if (done)
                diffuse(&point, (nam_slice(float)){now, cells}, 0, &next[i]);
            else
                ignite(&point, &next[i]);
            if (done == steps) wrong += next[i] != heat[i];
        }
    }
    free(both);
    printf("%zu cells differ from direct calls\n", wrong);
    return wrong;
}

static void report(const char *path, const float *heat, size_t side) {
    size_t plane = side * side;
    uint64_t hash = 0xCBF29CE484222325; /* FNV-1a */
    for (size_t i = 0; i < side * plane * sizeof *heat; i++) hash = (hash ^ ((const uint8_t *)heat)[i]) * 0x100000001B3;
    uint8_t(*pixels)[3] = zeroed(plane, sizeof *pixels);
    for (size_t i = 0; i < plane; i++) glow(heat[side / 2 * plane + i], pixels[i]);
    save_png(path, pixels, side, side, 3);
    free(pixels);
    printf("%s: %zu^3 cells, hash %016" PRIx64 "\n", path, side, hash);
}

int main(int argc, char **argv) {
    bool checks = argc > 1 && !strcmp(argv[1], "--check");
    const char *path = argc > 1 + checks ? argv[1 + checks] : "heat.png";
    if (argc > 4 + checks || path[0] == '-') die("usage: heat [--check] [FILE.png [SIDE [STEPS]]]");
    size_t side = number_argument(argc, argv, 2 + checks, 192, 3, 8192);
    size_t steps = number_argument(argc, argv, 3 + checks, 400, 0, 1000000000);

    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if ((size_t)ranks > side) die("%d ranks need a side of at least as many cells", ranks);
    nam_space cube = nam_gpu_xyz(side, side, side), part = nam_split(cube, rank, ranks);
    float *heat = zeroed(nam_part_cells(rank ? &part : &cube), sizeof *heat);
    if (!solve(part, steps, rank == 0, heat)) MPI_Abort(MPI_COMM_WORLD, 1);
    gather(heat, cube, rank, ranks);
    MPI_Finalize();

    if (rank == 0) report(path, heat, side);
    bool wrong = rank == 0 && checks && check_directly(heat, side, steps);
    free(heat);
    return wrong;
}
