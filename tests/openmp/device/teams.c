/* Teams with real threads: their numbers, their shared variables, and the constructs that choose or join them. */
#include "harness.h"

#include <omp.h>

enum { TEAMS = 3, THREADS = 40, N = 200 };

static void numbers_teams_and_threads(void **state) {
    int seen[TEAMS][THREADS] = {0}, nested[4] = {0};
#pragma omp target teams num_teams(TEAMS) thread_limit(THREADS) map(seen, nested)
#pragma omp parallel
    {
        int team = omp_get_team_num(), thread = omp_get_thread_num();
        seen[team][thread] += omp_get_num_teams() * 1000 + omp_get_num_threads() + omp_is_initial_device();
        if (team == 1 && thread == 5) {
#pragma omp parallel
            {
                nested[0] = omp_get_level(), nested[1] = omp_get_num_threads();
                nested[2] = omp_get_ancestor_thread_num(1), nested[3] = omp_get_team_size(1);
            }
        }
    }
    for (int i = 0; i < TEAMS * THREADS; i++) assert_int_equal(seen[i / THREADS][i % THREADS], TEAMS * 1000 + THREADS);
    assert_memory_equal(nested, ((int[]){2, 1, 5, THREADS}), sizeof nested);
}

/* Each array is too large for the place that the one before has. */
static void shares_a_teams_variables(void **state) {
    int out[TEAMS][THREADS], length = THREADS;
#pragma omp target teams num_teams(TEAMS) thread_limit(THREADS) map(from : out)
    {
        int in_tile[THREADS], in_scratch[20000], on_heap[length], base = 100 * omp_get_team_num();
#pragma omp parallel
        {
            int t = omp_get_thread_num(), other = THREADS - 1 - t;
            in_tile[t] = base + t, in_scratch[t * 500] = t, on_heap[t] = 2 * t;
#pragma omp barrier
            out[omp_get_team_num()][t] = in_tile[other] + in_scratch[other * 500] + on_heap[other];
        }
    }
    for (int i = 0; i < TEAMS * THREADS; i++)
        assert_int_equal(out[i / THREADS][i % THREADS], i / THREADS * 100 + 4 * (THREADS - 1 - i % THREADS));
}

__attribute__((noinline)) static int take_ticket(int *counter) { return ++*counter; }

static void runs_serial_code_once(void **state) {
    int a[N] = {0}, calls = 0, rounds = 0;
#pragma omp target map(a, calls, rounds)
    {
        int sum = 0;
        for (int i = 0; i < N; i++) sum += a[i] += i;
        while (a[1] < 20) {
            int ticket = take_ticket(&calls);
#pragma omp parallel for
            for (int i = 0; i < N; i++) a[i] += ticket;
            rounds++;
        }
        a[0] = sum;
    }
    assert_int_equal(calls, 6);
    assert_int_equal(rounds, 6);
    for (int i = 0; i < N; i++) assert_int_equal(a[i], i ? i + 21 : N * (N - 1) / 2);
}

static void gives_each_region_its_threads(void **state) {
    int counts[4] = {0}, wanted = 5, is_parallel = 0;
#pragma omp target map(counts)
    {
#pragma omp parallel num_threads(wanted)
#pragma omp atomic
        counts[0]++;
#pragma omp parallel num_threads(9)
#pragma omp atomic
        counts[1]++;
#pragma omp parallel if (is_parallel) num_threads(3)
#pragma omp atomic
        counts[2]++;
        omp_set_num_threads(7);
#pragma omp parallel
#pragma omp atomic
        counts[3]++;
    }
    assert_memory_equal(counts, ((int[]){5, 9, 1, 7}), sizeof counts);
}

static void orphaned_loop(int *owners) {
#pragma omp for schedule(static, 3)
    for (int i = 0; i < N; i++) owners[i] = omp_get_thread_num();
}

static void shares_work(void **state) {
    int blocks[N], chunks[N], sums[N] = {0}, parts[3] = {0}, copies[8], chosen[2] = {0}, step = 4, last = 0;
#pragma omp target parallel num_threads(8) map(blocks, chunks, sums, parts, copies, chosen, step, last)
    {
        int own = 0;
        orphaned_loop(chunks);
#pragma omp for schedule(static)
        for (int i = 0; i < N; i++) blocks[i] = omp_get_thread_num();
#pragma omp for schedule(guided, 6) lastprivate(last)
        for (int i = 0; i < N; i++) sums[i] += last = blocks[N - 1 - i];
#pragma omp for linear(step : 2) nowait
        for (int i = 0; i < N; i++) sums[i] += step, step += 2;
#pragma omp sections
        {
            parts[0]++;
#pragma omp section
            parts[1] += 2;
#pragma omp section
            parts[2] += 3;
        }
#pragma omp single copyprivate(own)
        own = ++chosen[0] + 41;
        copies[omp_get_thread_num()] = own;
#pragma omp masked filter(3)
        chosen[1] += omp_get_thread_num();
    }
    for (int i = 0; i < N; i++) {
        assert_int_equal(blocks[i], i / 25);
        assert_int_equal(chunks[i], i / 3 % 8);
        assert_int_equal(sums[i], (N - 1 - i) / 25 + 4 + 2 * i);
    }
    for (int t = 0; t < 8; t++) assert_int_equal(copies[t], 42);
    assert_memory_equal(parts, ((int[]){1, 2, 3}), sizeof parts);
    assert_memory_equal(chosen, ((int[]){1, 3}), sizeof chosen);
    assert_int_equal(step, 4 + 2 * N);
    assert_int_equal(last, 0);
}

static void orders_and_locks(void **state) {
    int order[N], count = 0, locked = 0;
#pragma omp target map(order, count, locked)
    {
        omp_lock_t lock;
        omp_init_lock(&lock);
#pragma omp parallel num_threads(THREADS)
        {
#pragma omp for ordered schedule(dynamic)
            for (int i = 0; i < N; i++) {
#pragma omp ordered
                order[count++] = i;
            }
            omp_set_lock(&lock);
            locked++;
            omp_unset_lock(&lock);
        }
        omp_destroy_lock(&lock);
    }
    for (int i = 0; i < N; i++) assert_int_equal(order[i], i);
    assert_int_equal(locked, THREADS);
}

/* How many threads this region gets is known only on the device. */
static void waits_with_fewer_threads(void **state) {
    int wanted[1] = {3}, sum = 0;
#pragma omp target map(wanted, sum)
    {
#pragma omp parallel for reduction(+ : sum) num_threads(wanted[0]) schedule(guided, 2)
        for (int i = 0; i < N; i++) sum += i;
        sum++;
    }
    assert_int_equal(sum, N * (N - 1) / 2 + 1);
}

/* No region but the last has all of the tile. */
static void waits_with_any_number_of_threads(void **state) {
    int counts[20], sums[2] = {0};
#pragma omp target map(from : counts)
    for (int k = 0; k < 20; k++) {
        int count = 0;
#pragma omp parallel num_threads(k + 1) reduction(+ : count)
        count++;
        counts[k] = count;
    }
    for (int k = 0; k < 20; k++) assert_int_equal(counts[k], k + 1);
#pragma omp target map(sums)
    {
        int ring[21];
#pragma omp parallel num_threads(11)
        {
            ring[omp_get_thread_num()] = omp_get_thread_num();
#pragma omp barrier
#pragma omp atomic
            sums[0] += ring[10 - omp_get_thread_num()];
        }
#pragma omp parallel num_threads(21) reduction(+ : sums[1])
        sums[1]++;
    }
    assert_memory_equal(sums, ((int[]){55, 21}), sizeof sums);
}

static void heeds_its_settings(void **state) {
    int chunks[N], blocks[N], threads = 0;
#pragma omp target map(from : chunks, blocks) map(threads)
    {
        for (int chunk = 0; chunk <= 3; chunk += 3) {
            omp_set_schedule(omp_sched_static, chunk);
#pragma omp parallel for schedule(runtime) num_threads(4)
            for (int i = 0; i < N; i++) (chunk ? chunks : blocks)[i] = omp_get_thread_num();
        }
        omp_set_max_active_levels(0);
#pragma omp parallel num_threads(4) reduction(+ : threads)
        threads++;
    }
    for (int i = 0; i < N; i++) assert_true(chunks[i] == i / 3 % 4 && blocks[i] == i / 50);
    assert_int_equal(threads, 1);
}

static void polls_under_a_lock(void **state) {
    int order[5], turn = 0;
#pragma omp target parallel num_threads(5) map(order, turn)
    for (int own = 4 - omp_get_thread_num(), is_done = 0; !is_done;) {
#pragma omp critical
        if ((is_done = turn == own)) order[turn++] = omp_get_thread_num();
    }
    assert_memory_equal(order, ((int[]){4, 3, 2, 1, 0}), sizeof order);
}

static void keeps_the_last_assignment(void **state) {
    int found = -1;
#pragma omp target parallel for lastprivate(conditional : found) map(found)
    for (int i = 0; i < 5000; i++)
        if (i % 977 == 3) found = i;
    assert_int_equal(found, 5 * 977 + 3);
}

static void waits_for(int *turn, int own) {
    for (int now = -1; now != own;) {
#pragma omp atomic read
        now = *turn;
    }
#pragma omp atomic
    ++*turn;
}

static void runs_sections_side_by_side(void **state) {
    int turn = 0, threads = 0;
#pragma omp target map(turn, threads)
#pragma omp parallel sections num_threads(3)
    {
        waits_for(&turn, 2);
#pragma omp section
        waits_for(&turn, 1);
#pragma omp section
        waits_for(&turn, 0), threads = omp_get_num_threads();
    }
    assert_int_equal(turn, 3);
    assert_int_equal(threads, 3);
}

static void distributes_in_chunks(void **state) {
    int teams[N], threads[N];
#pragma omp target teams distribute parallel for num_teams(TEAMS) num_threads(4) dist_schedule(static, 16) \
    schedule(static, 2) map(from : teams, threads)
    for (int i = 0; i < N; i++) teams[i] = omp_get_team_num(), threads[i] = omp_get_thread_num();
    for (int i = 0; i < N; i++) {
        assert_int_equal(teams[i], i / 16 % TEAMS);
        assert_int_equal(threads[i], i % 16 / 2 % 4);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(numbers_teams_and_threads),
                                       cmocka_unit_test(shares_a_teams_variables),
                                       cmocka_unit_test(runs_serial_code_once),
                                       cmocka_unit_test(gives_each_region_its_threads),
                                       cmocka_unit_test(shares_work),
                                       cmocka_unit_test(waits_with_fewer_threads),
                                       cmocka_unit_test(waits_with_any_number_of_threads),
                                       cmocka_unit_test(heeds_its_settings),
                                       cmocka_unit_test(polls_under_a_lock),
                                       cmocka_unit_test(keeps_the_last_assignment),
                                       cmocka_unit_test(orders_and_locks),
                                       cmocka_unit_test(runs_sections_side_by_side),
                                       cmocka_unit_test(distributes_in_chunks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
