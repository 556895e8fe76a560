"""No misuse crashes the interpreter. What would, or what might hang it, runs in a process of its own."""

import contextlib
import gc
import itertools
import os
import random
import shutil
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nam

ENDLESS = 2**62


def ones(device=None):
    return nam.array(np.ones(4, np.float32), device=device)


def uses_of(k, d):
    def in_flow():
        with nam.flow():
            k.scale(4, d, d, 1)

    return [
        lambda: k.scale(4, d, d, 1),
        lambda: k.scale(4, d, np.ones(4, np.float32), 1),
        lambda: d[1:].numpy(),
        lambda: d.write(np.ones(4, np.float32)),
        lambda: d.fill(1),
        d.numpy,
        d.copy,
        d.address,
        in_flow,
    ]


@pytest.mark.parametrize("words", ["freed", "closed"])
def test_a_dead_array_is_an_error(k, words):
    device = nam.Device()
    whole = nam.array(np.ones(8, np.float32), device=device)
    part = whole[4:]
    for _ in range(2):
        whole.free() if words == "freed" else device.close()
    for use in uses_of(k, part):
        with pytest.raises(nam.Error, match=words):
            use()
    part.free()


def test_launched_work_outlives_its_arrays_and_module(libraries):
    out = ones()
    with nam.flow():
        source = ones()
        nam.load(libraries / "kernels.so").scale(4, source, out, 3)
        source.free()
        gc.collect()
    assert_array_equal(out, [3] * 4)


def test_closing_a_device_inside_a_flow(k):
    device = nam.Device("cpu")
    d = ones(device)
    with nam.record() as replay:
        step = k.scale(4, d, d, 2)

    def close_inside():
        with nam.flow():
            k.scale(4, d, d, 2)
            device.close()

    for use in (close_inside, replay.run, lambda: step.update(d, d, 1), device.wait):
        with pytest.raises(nam.Error, match="closed"):
            use()


def test_closing_raises_a_fault_that_nothing_has(k):
    device = nam.Device("cpu")
    k.insist(1, nam.array([5], np.float32, device))
    with pytest.raises(nam.Error, match="E4001"):
        device.close()
    assert device.closed


def test_any_order_of_collection(libraries):
    for order in itertools.permutations(range(4)):
        module, device = nam.load(libraries / "kernels.so"), nam.Device("cpu")
        d = ones(device)
        with nam.record() as replay:
            module.scale(4, d, d, 2)
        replay.run()
        cycles = [[each] for each in (module, device, d[1:], replay)]
        del module, device, d, replay
        for index in order:
            cycles[index].append(cycles[index])
            cycles[index] = None
            gc.collect(0)
    gc.collect()
    with open("/proc/self/maps") as maps:
        assert len({line.split()[4] for line in maps if "nam module" in line}) <= 2


def test_a_flow_that_is_left_open_ends_with_its_thread(k):
    d = ones()

    def abandon():
        nam.flow().__enter__()
        k.scale(4, d, d, 2)

    thread = threading.Thread(target=abandon)
    thread.start()
    thread.join()
    gc.collect()
    assert_array_equal(d, [1] * 4)


def test_objects_cannot_be_made_half_way(k):
    for kind in (nam.Array, nam.Kernel, nam.Flow, nam.Device):
        with pytest.raises(TypeError):
            object.__new__(kind)
    for kind in (nam.Array, nam.Kernel, nam.Flow):
        with pytest.raises(TypeError):
            kind()


def test_launches_leak_no_references(k):
    x, d, table = np.ones(8, np.float32), ones(), np.zeros(1, k.dtypes["body"])

    def work():
        k.scale(4, x, x, 1)
        k.scale((2, 2), x[::2], d, 1, tile=(1, 2), device=d.device)
        k.weigh(1, {"bodies": table}, d)
        for space, factor in ((9, 1), (4, None)):
            with contextlib.suppress(nam.Error, TypeError):
                k.scale(space, x, d, factor)
        with nam.record():
            k.scale(4, d, d, 1)

    def counts():
        for _ in range(100):
            work()
        gc.collect()
        getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()  # which hold the names of attributes
        return [sys.getrefcount(each) for each in (x, d, table, d.device, k.scale, x.dtype)], sys.getallocatedblocks()

    (references, blocks), (later_references, later_blocks) = counts(), counts()
    assert later_references == references
    assert later_blocks < blocks + 50


def test_threads_share_arrays(k):
    shared = np.arange(1000, dtype=np.float32)

    def work(index):
        out, d = np.zeros(500, np.float32), ones()
        for _ in range(20):
            k.scale(500, shared[index : index + 500], out, 2)
            with nam.flow():
                k.scale(4, d, d, 2)
        return np.array_equal(out, 2 * shared[index : index + 500]) and d[0].item() == 2**20

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(8)))


def test_a_fault_goes_to_the_thread_that_launched(k):
    def faults(value):
        try:
            k.insist(1, np.full(1, value, np.float32))
        except nam.Error:
            return True
        return False

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(faults, [0, 5] * 30)) == [False, True] * 30


@pytest.mark.parametrize("seed", range(3))
def test_threads_free_and_close_under_each_other(k, seed):
    state = {"device": nam.Device("cpu")}
    state["array"] = ones(state["device"])

    def work(index):
        choose, worked = random.Random(4 * seed + index), 0
        for _ in range(300):
            d = state["array"]
            changes = [
                d.free,
                state["device"].close,
                lambda: state.update(device=nam.Device("cpu")),
                *[lambda: state.update(array=ones(state["device"]))] * 3,
            ]
            with contextlib.suppress(nam.Error):
                choose.choice(uses_of(k, d) * 3 + changes)()
                worked += 1
        return worked

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(work, range(4))) > 100


def test_threads_launch_while_parameters_change(libraries, tmp_path):
    path = shutil.copy(libraries / "effects_1.so", tmp_path / "effects.so")
    module, is_over = nam.load(path), threading.Event()

    def launch():
        results = set()
        while not (is_over.is_set() and results):
            x = np.full(1, 10, np.uint32)
            with contextlib.suppress(nam.Error):
                module.scale(1, x, x, 3)
                results.add(x[0])
        return results

    with ThreadPoolExecutor(2) as pool:
        launched = [pool.submit(launch) for _ in range(2)]
        try:
            for version in [3, 1] * 10:
                shutil.copy(libraries / f"effects_{version}.so", path)
                assert module.reload()
        finally:
            is_over.set()
        assert launched[0].result() | launched[1].result() == {30}


def test_a_nam_that_crashes_on_the_cpu_is_a_fault(k):
    """Only x86-64 traps on a division. A crash among atomic updates must leave none of their locks taken."""
    with nam.Device("cpu"):
        for count in (1, 1 << 16):
            indices, bins = np.arange(count), np.zeros(1 << 20, np.float32)
            with pytest.raises(nam.Error, match=r"E4002: `follow` crashed"):
                k.follow(count, np.zeros(count, k.dtypes["reference"]), bins)
            with pytest.raises(nam.Error, match=r"E4002: `bump` crashed"):
                k.bump(count, indices + 2**58, bins)
            with (
                pytest.raises(nam.Error, match="E4001") if os.uname().machine == "x86_64" else contextlib.nullcontext()
            ):
                k.divide(count, indices + 2**60, 0)
            k.bump(count, indices, bins)
            assert bins.sum() == count


def test_a_crash_outside_a_nam_goes_where_it_went(script):
    crash = "import ctypes; nam.Device('cpu'); ctypes.string_at(8)"
    assert "Fatal Python error" in script(crash, -signal.SIGSEGV).stderr
    script("import faulthandler; faulthandler.disable(); " + crash, -signal.SIGSEGV)


def test_a_finalizer_may_launch_at_any_moment(k):
    x, results = np.ones(4, np.float32), []

    def on_collection(phase, info):
        with contextlib.suppress(RuntimeError):
            results.append(k.scale(4, x, x, 1))

    thresholds = gc.get_threshold()
    gc.callbacks.append(on_collection)
    gc.set_threshold(1)
    try:
        for _ in range(5):
            with pytest.raises(nam.Error, match="E1008"):
                k.scale(5, x, x[::-1], 1)
    finally:
        gc.set_threshold(*thresholds)
        gc.callbacks.remove(on_collection)
    assert results


def test_fork(script):
    assert script("""
        import sys, threading, warnings
        warnings.simplefilter("ignore")
        os.environ.pop("NAM_DEVICE", None)  # the child must be free to choose the cpu
        x, d = np.ones(4, np.float32), nam.array(np.ones(4, np.float32))
        is_over = False
        def launch():
            while not is_over:
                nam.load(LIBRARY).scale(4, x, np.ones(4, np.float32), 2)
        thread = threading.Thread(target=launch, daemon=True)
        thread.start()
        for _ in range(5):
            with nam.flow():
                k.scale(4, d, d, 2)
                if not (child := os.fork()):
                    signal.alarm(60)
                    try:
                        k.scale(4, d, d, 2)
                    except nam.Error as error:
                        del d
                        nam._core.scope().clear()
                        nam.load(LIBRARY).scale(4, x, x, 1.5)
                        k.scale(4, x, x, 2)
                        sys.exit(int(error.code != 3004 or x[0] != 3))
                    os._exit(1)
            assert os.waitpid(child, 0)[1] == 0
        is_over = True
        thread.join()
        print(d.numpy()[0])
    """).stdout == "32.0\n"  # fmt: skip


def test_a_wait_lets_other_threads_run_and_answers_ctrl_c(script):
    """The interrupted launch still writes its array, which must stay alive."""
    assert script(f"""
        import gc, threading, weakref
        nam.set_device("cpu")
        x, d = np.ones(1, np.uint32), nam.zeros(1, np.uint32)
        watch = weakref.ref(x)
        def fill_the_queue():
            while True:
                k.churn(1, d, 1)
        for wait in (lambda: k.churn(1, x, {ENDLESS}), lambda: k.churn(1, x, 1), nam.wait, fill_the_queue, d.numpy):
            threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                wait()
            except KeyboardInterrupt:
                print("interrupted")
        del x
        nam.device().close()
        gc.collect()
        print(watch() is not None)
    """).stdout == "interrupted\n" * 5 + "True\n"  # fmt: skip


def test_a_timeout_leaves_the_device_usable(k):
    with nam.Device("cpu", timeout=0.001) as device:
        x, expected = np.ones(1, np.uint32), np.ones(1, np.uint32)
        with pytest.raises(nam.Error, match="E2006"):
            k.churn(1, x, 3 * 10**8)
        while True:
            with contextlib.suppress(nam.Error):
                device.wait()
                break
        k.churn(1, expected, 3 * 10**8, device=nam.Device("cpu"))
        assert x == expected
        assert sys.getrefcount(x) == sys.getrefcount(expected)


def test_a_signal_handler_cannot_deadlock_a_wait(script):
    assert "RuntimeError" in script(f"""
        nam.set_device("cpu")
        x = np.ones(1, np.uint32)
        signal.signal(signal.SIGALRM, lambda *_: k.churn(1, x, 1))
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        k.churn(1, x, {ENDLESS})
    """, status=1).stderr  # fmt: skip


def test_exit_with_work_in_flight(script):
    assert script(f"""
        import threading, time
        d = nam.array(np.ones(1 << 20, np.float32))
        for _ in range(10):
            k.scale(len(d), d, d, 1)
        device = nam.Device("cpu")
        arguments = (1, np.ones(1, np.uint32), {ENDLESS})
        threading.Thread(target=k.churn, args=arguments, kwargs={{"device": device}}, daemon=True).start()
        time.sleep(0.1)
    """).stderr == ""  # fmt: skip
