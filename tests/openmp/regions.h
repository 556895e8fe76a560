/* Regions that the tests of data mapping share, since each region takes a while to compile. */
#ifndef NAM_TEST_OPENMP_REGIONS_H
#define NAM_TEST_OPENMP_REGIONS_H

#include "harness.h"

#include <omp.h>
#include <stdlib.h>

/* The device's value of an element that is present. */
int device_value(const int *element);

/* Adds to elements that are present, on the device alone. */
void add_on_device(int *elements, int count, int amount);

/* The same two, for addresses of the device's. */
int value_at_address(const int *address);
void add_at_address(int *address, int count, int amount);

/* 0, 1, 2... in memory from malloc. */
int *new_ramp(int count);

static inline bool is_present(const void *pointer) { return omp_target_is_present(pointer, omp_get_default_device()); }

/* What clang's own runtime gets wrong, or OpenMP leaves open, is tested with namcc alone. */
#ifdef __NAMCC__
#define NAM_ONLY() ((void)0)
#else
#define NAM_ONLY() skip()
#endif

/* One for each file. They return the number of tests that failed. */
int test_map_types(void), test_pointers(void), test_routines(void), test_order(void);

#endif
