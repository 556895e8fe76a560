"""Arrays on a device, flows and replays."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nam


def ones(count=4):
    return nam.array(np.ones(count, np.float32))


def test_round_trips():
    for host in (np.arange(12.0).reshape(3, 4).T, np.float32(2), np.zeros((0, 3), np.int8), [[1, 2]], [True]):
        d = nam.array(host)
        assert (d.shape, d.dtype) == (np.shape(host), np.asarray(host).dtype)
        assert_array_equal(d.numpy(), host)
        assert_array_equal(nam.array(d.copy()), host)
    assert_array_equal(nam.zeros((2, 1), ("i2", 3)), np.zeros((2, 1, 3)))


def test_views_share_memory():
    d = nam.zeros((3, 2), np.int32)
    d[0] = [1, 2]
    d[-1] = 7
    d.reshape(-1)[2:4] = d[0]
    assert_array_equal(d, [[1, 2], [1, 2], [7, 7]])
    assert (d[2][1].item(), d[5:].shape, d[2:1].shape) == (7, (0, 2), (0, 2))


def test_views_may_overlap_in_an_assignment():
    d = nam.array(np.arange(4))
    d[1:] = d[:-1]
    assert_array_equal(d, [0, 0, 1, 2])
    with nam.flow():
        d[:-1] = d[1:]
        d[:] = d
    assert_array_equal(d, [0, 1, 2, 2])


@pytest.mark.parametrize(
    ("misuse", "error"),
    [
        (lambda: nam.array([object()]), TypeError),
        (lambda: nam.zeros(1, ">f4"), TypeError),
        (lambda: nam.zeros((-1, -1)), ValueError),
        (lambda: nam.zeros(2**50), nam.Error),
        (lambda: nam.zeros((2**40, 2**40)), OverflowError),
        (lambda: nam.zeros(1, device="cpu"), TypeError),
        (lambda: ones()[4], IndexError),
        (lambda: ones()[::2], IndexError),
        (lambda: ones().reshape(5), ValueError),
        (lambda: ones().write(np.ones(4)), TypeError),
        (lambda: ones().write(np.ones(3, np.float32)), ValueError),
        (lambda: nam.zeros(1, np.uint8).fill(256), ValueError),
        (lambda: nam.Device("no such device"), nam.Error),
    ],
)
def test_misuse(misuse, error):
    with pytest.raises(error):
        misuse()


def test_devices(k):
    assert nam.device().name in [info.name for info in nam.devices()]
    outer = ones()
    with nam.Device("cpu") as cpu:
        inner = ones()
        assert (nam.device(), inner.device, cpu.info.is_gpu) == (cpu, cpu, False)
        k.scale(4, outer, outer, 3)
        with pytest.raises(nam.Error, match="another device"):
            k.scale(4, outer, inner, 1)
        inner.write(outer)
        assert_array_equal(inner, [3] * 4)
    assert cpu.closed
    assert nam.device() is outer.device


def test_a_flow_runs_at_its_end(k):
    d = ones()
    with nam.flow():
        k.scale(4, d, d, 2)
        with nam.flow():
            k.scale(4, d, d, 3)
        with pytest.raises(nam.Error, match="E2001"):
            d.numpy()
    assert_array_equal(d, [6] * 4)


def test_host_arrays_in_a_flow_have_their_results_on_return(k):
    d, x = ones(), np.ones(4, np.float32)
    with nam.flow():
        k.scale(4, d, d, 2)
        k.scale(4, d, x, 3)
        assert_array_equal(x, [6] * 4)
        k.scale(2, x[1:], d, 2)
        k.scale(4, d, d, 2)
    assert_array_equal(d, [24, 24, 4, 4])


def test_an_exception_discards_a_flow(k):
    d = ones()

    def run(mistake):
        with nam.flow():
            k.scale(4, d, d, 2)
            mistake()

    def catch_a_bad_launch():
        with pytest.raises(nam.Error, match="4 elements"):
            k.scale(5, d, d, 2)

    with pytest.raises(ZeroDivisionError):
        run(lambda: 1 / 0)
    with pytest.raises(nam.Error, match="E1008: an earlier launch"):
        run(catch_a_bad_launch)
    assert_array_equal(d, [1] * 4)


def test_replays(k):
    d = ones()
    with nam.record() as replay:
        step = k.scale(4, d, d, 2)
        total = nam.reduce(d)
        k.scale(4, ones(), ones(), 1)  # only the replay holds these
        with pytest.raises(TypeError, match=r"nam\.array"):
            k.scale(4, np.ones(4, np.float32), d, 1)
    assert_array_equal(d, [1] * 4)
    replay.run()
    step.update(d, d, factor=5)
    replay.run()
    assert total.item() == 40
    with pytest.raises(nam.Error, match="not the one that was recorded"):
        step.update(d, ones(), 1)
    d.free()
    with pytest.raises(nam.Error, match="freed"):
        replay.run()


def test_a_replay_records_writes(k):
    d = ones()
    with nam.record() as replay:
        d[1:] = d[:-1]
        d[:1].write([3])
        k.scale(4, d, d, 2)
        with pytest.raises(TypeError, match=r"nam\.array"):
            d.write(np.ones(4, np.float32))
    assert_array_equal(d, [1] * 4)
    replay.run()
    replay.run()
    assert_array_equal(d, [6, 12, 4, 4])
