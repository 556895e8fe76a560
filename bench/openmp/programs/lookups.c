/* Cross sections for neutron transport: a binary search and interpolation, in `declare target` functions. */
#include "program.h"

enum { NUCLIDES = 12, REACTIONS = 4 };

static int n, points;
static double *energies, *sections;
static unsigned long long checksum;

#pragma omp declare target
static double next_random(uint64_t *seed) {
    *seed = (2806196910506780709u * *seed + 1) & INT64_MAX;
    return (double)*seed * 0x1p-63;
}

static int search(const double *grid, int count, double energy) {
    int low = 0, high = count - 1;
    while (high - low > 1) {
        int middle = low + (high - low) / 2;
        if (grid[middle] > energy)
            high = middle;
        else
            low = middle;
    }
    return low;
}

static void add_nuclide(const double *grid, const double *table, int count, double energy, double *total) {
    int at = search(grid, count, energy);
    double fraction = (energy - grid[at]) / (grid[at + 1] - grid[at]);
    for (int k = 0; k < REACTIONS; k++)
        total[k] +=
            table[at * REACTIONS + k] + fraction * (table[(at + 1) * REACTIONS + k] - table[at * REACTIONS + k]);
}
#pragma omp end declare target

static void prepare(void) {
    n = size_for(200, 1 << 14, 1 << 21), points = size_for(50, 10000, 100000);
    int count = NUCLIDES * points;
    energies = random_doubles(count, 0, 0.9), sections = random_doubles(count * REACTIONS, 0, 1);
    for (int i = 0; i < count; i++) energies[i] = (i % points + energies[i]) / (points - 1);
#pragma omp target enter data map(to : energies[0 : count], sections[0 : count * REACTIONS])
}

static void step(void) {
    unsigned long long sum = 0;
    // host: parallel for schedule(dynamic, 100) reduction(+ : sum)
#pragma omp target teams distribute parallel for schedule(static, 1) reduction(+ : sum)
    for (int i = 0; i < n; i++) {
        uint64_t seed = 1070 + (uint64_t)i * 7919;
        double energy = next_random(&seed), total[REACTIONS] = {0};
        for (int nuclide = 0; nuclide < NUCLIDES; nuclide++)
            add_nuclide(energies + nuclide * points, sections + nuclide * points * REACTIONS, points, energy, total);
        int largest = 0;
        for (int k = 1; k < REACTIONS; k++)
            if (total[k] > total[largest]) largest = k;
        sum += largest + 1;
    }
    checksum = sum;
}

static double result(void) { return (double)checksum; }

PROGRAM(lookups, 0)
