/* <nam/mpi.h>, on two ranks or more. */
#include <harness.h>
#include <nam/mpi.h>

enum { HALO = 3, LEN = 4 * HALO + 1 };

static int rank, ranks;

static int value_at(int owner, int index) { return 1000 * owner + index; }

static void check_exchange(bool is_ring) {
    nam_halo halo;
    assert_int_equal(nam_halo_init(&halo, test_device, MPI_COMM_WORLD, int, HALO), 0);
    if (is_ring) halo.below = (rank + ranks - 1) % ranks, halo.above = (rank + 1) % ranks;
    int host[LEN];
    for (int i = 0; i < LEN; i++) host[i] = value_at(rank, i);
    nam_vec(int) field = nam_vec_from(test_device, int, host, LEN);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_halo_pack(flow, &halo, field);
    assert_ok(nam_flow_end(flow));

    /* An open flow that uses the field would make any host access to it fail. */
    flow = nam_flow_begin(test_device);
    nam_fill(flow, nam_sub(field.slice_mut, 2 * HALO, 2 * HALO + 1), value_at(rank, 2 * HALO));
    assert_int_equal(nam_halo_exchange(&halo, field), 0);
    assert_ok(nam_flow_end(flow));

    assert_ok(nam_read(field, host));
    for (int i = 0; i < LEN; i++) {
        int expected = value_at(rank, i), own = LEN - 2 * HALO;
        if (i < HALO && halo.below != MPI_PROC_NULL) expected = value_at(halo.below, i + own);
        if (i >= LEN - HALO && halo.above != MPI_PROC_NULL) expected = value_at(halo.above, i - own);
        assert_int_equal(host[i], expected);
    }
    nam_halo_free(&halo);
}

static void exchanges_along_a_line(void **state) { check_exchange(false); }
static void exchanges_round_a_ring(void **state) { check_exchange(true); }

static void one_rank_that_fails_hangs_no_other(void **state) {
    nam_halo halo;
    assert_int_equal(nam_halo_init(&halo, rank == 1 ? NULL : test_device, MPI_COMM_WORLD, int, HALO),
                     NAM_ERROR_BAD_ARGUMENT);
    nam_halo_free(&halo);
    assert_int_equal(nam_halo_init(&halo, test_device, MPI_COMM_WORLD, int, 1u << 29), NAM_ERROR_LIMIT);
    nam_halo_free(&halo);

    assert_int_equal(nam_halo_init(&halo, test_device, MPI_COMM_WORLD, int, HALO), 0);
    nam_vec(int) field = nam_vec_new(test_device, int, 3 * HALO - (rank == 1));
    nam_flow *flow = nam_flow_begin(test_device);
    nam_halo_pack(flow, &halo, field);
    assert_int_equal(nam_flow_end(flow), rank == 1 ? NAM_ERROR_RANGE : NAM_OK);
    assert_int_equal(nam_halo_exchange(&halo, field), rank == 1 ? NAM_ERROR_RANGE : NAM_OK);
    nam_halo_free(&halo);
}

static const nam_device_info *odd_ones_are_gpus(size_t index) {
    static const nam_device_info infos[] = {{.is_gpu = false}, {.is_gpu = true}};
    return &infos[index % 2];
}

static void deals_gpus_out_in_turn(void **state) {
    for (size_t turn = 0; turn < 5; turn++)
        assert_int_equal(nam_gpu_in_turn_(turn, 5, odd_ones_are_gpus), turn % 2 ? 3 : 1);
    assert_int_equal(nam_gpu_in_turn_(3, 1, odd_ones_are_gpus), SIZE_MAX);
    nam_device *device = nam_mpi_open(MPI_COMM_WORLD, &(nam_options){.device = "cpu"});
    assert_non_null(device);
    assert_false(nam_info(device)->is_gpu);
    nam_close(device);
}

static const nam_device_info *every_third_is_discrete(size_t index) {
    static const nam_device_info infos[] = {
        {.is_gpu = true, .is_integrated = true}, {.is_gpu = false}, {.is_gpu = true}};
    return &infos[index % 3];
}

static void prefers_discrete_gpus(void **state) {
    for (size_t turn = 0; turn < 4; turn++) {
        assert_int_equal(nam_gpu_in_turn_(turn, 6, every_third_is_discrete), turn % 2 ? 5 : 2);
        assert_int_equal(nam_gpu_in_turn_(turn, 2, every_third_is_discrete), 0);
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exchanges_along_a_line), cmocka_unit_test(exchanges_round_a_ring),
        cmocka_unit_test(one_rank_that_fails_hangs_no_other), cmocka_unit_test(deals_gpus_out_in_turn),
        cmocka_unit_test(prefers_discrete_gpus)};
    int failures = RUN_DEVICE_TESTS(tests);
    MPI_Finalize();
    return failures;
}
