#include "regions.h"

int device_value(const int *element) {
    int value;
#pragma omp target map(from : value)
    value = *element;
    return value;
}

void add_on_device(int *elements, int count, int amount) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < count; i++) elements[i] += amount;
}

int value_at_address(const int *address) {
    int value;
#pragma omp target map(from : value) is_device_ptr(address)
    value = *address;
    return value;
}

void add_at_address(int *address, int count, int amount) {
#pragma omp target teams distribute parallel for is_device_ptr(address)
    for (int i = 0; i < count; i++) address[i] += amount;
}

int *new_ramp(int count) {
    int *ramp = malloc((size_t)count * sizeof *ramp);
    assert_non_null(ramp);
    for (int i = 0; i < count; i++) ramp[i] = i;
    return ramp;
}
