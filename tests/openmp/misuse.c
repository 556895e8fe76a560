/* The program that programs.sh runs. Its first argument names one of these functions, which gets the second. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

double MPI_Wtime(void);

static int values[4];

static void increment(int *forgotten) {
#pragma omp target
    ++*forgotten;
}

static void unmapped(const char *unused) {
#pragma omp target data map(values[0 : 2])
    increment(values + 2);
    puts("survived");
}

typedef struct {
    int count, *used, *spare;
} Row;

static int first_of(const Row *row) { return row->used[0]; }

/* The region never follows `spare`. */
static void unattached(const char *what) {
    Row row = {4, values, values + 1};
    int *table[] = {values}, **rows = table, first = 1;
    if (!strcmp(what, "spare")) {
#pragma omp target map(row, row.used[0 : 1]) map(from : first)
        first = row.count ? first_of(&row) : *row.spare;
    } else if (!strcmp(what, "member")) {
#pragma omp target teams distribute parallel for map(row) reduction(+ : first)
        for (int i = 0; i < 4; i++) first += first_of(&row);
    } else {
#pragma omp target map(rows[0 : 1]) map(from : first)
        first = rows[0][2];
    }
    printf("survived %d\n", first);
}

static void unobserved(const char *clock_name) {
    increment(values);
    if (!strcmp(clock_name, "omp_get_wtime")) omp_get_wtime();
    if (!strcmp(clock_name, "clock_gettime")) clock_gettime(CLOCK_MONOTONIC, &(struct timespec){0});
    if (!strcmp(clock_name, "gettimeofday")) gettimeofday(&(struct timeval){0}, NULL);
    if (!strcmp(clock_name, "timespec_get")) (void)timespec_get(&(struct timespec){0}, TIME_UTC);
    if (!strcmp(clock_name, "clock")) (void)clock();
    if (!strcmp(clock_name, "time")) (void)time(NULL);
    if (!strcmp(clock_name, "MPI_Wtime")) (void)MPI_Wtime();
    puts("survived");
}

static void absent_enter(const char *unused) {
    /* absent enter */
#pragma omp target enter data map(present, to : values[0 : 2])
}

static void absent_update(const char *unused) {
    /* absent update */
#pragma omp target update to(present : values[0 : 2])
}

static void absent_exit(const char *unused) {
    /* absent exit */
#pragma omp target exit data map(present, from : values[0 : 2])
}

static void overlap(const char *unused) {
#pragma omp target enter data map(to : values[1 : 2])
    /* overlap */
#pragma omp target enter data map(to : values[0 : 4])
}

static void section(const char *text) {
    int *pointer = NULL, length = (int)strtol(text, NULL, 10);
    /* section */
#pragma omp target enter data map(to : pointer[0 : length])
    (void)pointer, (void)length;
}

static void huge(const char *text) {
#pragma omp target enter data map(alloc : text[0 : 1L << 50])
}

static void hidden_stride(const char *unused) { _Pragma("omp target update to(values[0:2:2])"); }

static void routines(const char *unused) {
    int host = omp_get_initial_device(), *address = omp_target_alloc(8, 0);
    printf("%d ", omp_target_memcpy(address, values, 12, 0, 0, 0, host));
    printf("%d ", omp_target_memcpy(values, address, 8, 0, 0, 0, host));
    printf("%d ", omp_target_memcpy(address, values, 8, 0, 0, 9, host));
    printf("%d\n", omp_target_memcpy(address, values, 8, 0, 0, 0, host));
}

static void free_twice(const char *unused) {
    void *address = omp_target_alloc(8, 0);
    for (int twice = 0; twice < 2; twice++) omp_target_free(address, 0);
}

static void where(const char *unused) {
    int number = -1;
#pragma omp target map(number)
    if (!omp_is_initial_device()) number = omp_get_device_num();
    if (number < 0)
        printf("host of %d\n", omp_get_num_devices());
    else
        printf("device %d of %d\n", number, omp_get_num_devices());
}

static void teams(const char *unused) {
    int count = 0, threads = 0;
#pragma omp target teams map(count, threads)
#pragma omp parallel
    if (!omp_get_team_num() && !omp_get_thread_num()) count = omp_get_num_teams(), threads = omp_get_num_threads();
    printf("%d teams of %d\n", count, threads);
}

static void output(const char *unused) {
    for (int i = 0; i < 2; i++) {
        printf("host %d\n", i);
#pragma omp target
        printf("device %d\n", i);
    }
}

static void offload_at_exit(void) {
    increment(values);
#pragma omp target update from(values)
}

static void unmap_at_exit(void) {
#pragma omp target exit data map(delete : values)
    printf("%d, %s\n", values[0], omp_target_is_present(values, 0) ? "present" : "absent");
}

static void at_exit(const char *offloads) {
    atexit(unmap_at_exit);
    if (*offloads) atexit(offload_at_exit);
#pragma omp target enter data map(to : values)
    increment(values);
}

static void fork_with_work(const char *unused) {
    int status = -1;
#pragma omp target data map(values)
    {
        increment(values);
        if (!fork()) exit(0);
        wait(&status);
        increment(values);
    }
    printf("child %d, value %d\n", status, values[0]);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(const char *argument);
    } cases[] = {
#define CASE(name) {#name, name}
        CASE(unmapped),
        CASE(unattached),
        CASE(unobserved),
        CASE(absent_enter),
        CASE(absent_update),
        CASE(absent_exit),
        CASE(overlap),
        CASE(section),
        CASE(huge),
        CASE(hidden_stride),
        CASE(routines),
        CASE(free_twice),
        CASE(where),
        CASE(teams),
        CASE(output),
        CASE(at_exit),
        {"fork", fork_with_work},
    };
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) != 0) continue;
        cases[i].run(argc > 2 ? argv[2] : "");
        return 0;
    }
    return 2;
}
