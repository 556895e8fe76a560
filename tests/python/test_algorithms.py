"""The algorithms, against NumPy's."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nam


def numbers(dtype, *shape):
    return np.random.default_rng(shape).integers(0, 50, shape).astype(dtype)


@pytest.mark.parametrize("dtype", [np.int32, np.float64])
def test_reductions_and_scans(put, dtype):
    host = numbers(dtype, 300) - 7
    values = put(host)
    assert nam.reduce(values).item() == host.sum()
    assert nam.reduce(values, "min").item() == host.min()
    assert nam.dot(values, values).item() == host @ host
    assert (nam.argmax(values).item(), nam.argmin(values).item()) == (host.argmax(), host.argmin())
    assert_array_equal(nam.scan(values, "max"), np.maximum.accumulate(host))
    assert nam.scan(values, exclusive=True, out=values) is values
    assert_array_equal(values, host.cumsum() - host)


def test_sorting(put):
    keys = numbers(np.float32, 300) - 7
    assert_array_equal(nam.sort(put(keys)), np.sort(keys))
    _, order = nam.sort_pairs(put(keys), put(np.arange(300, dtype=np.int32)))
    assert_array_equal(order, np.argsort(keys, kind="stable"))


def test_strided_arrays():
    keys = numbers(np.float32, 300)
    expected = np.sort(keys[::2])
    nam.sort(keys[::2], out=keys[::2])
    assert_array_equal(keys[::2], expected)


def test_compact_and_histogram(put):
    values = numbers(np.uint32, 300)
    kept, count = nam.compact(put(values), put(values > 20))
    assert_array_equal(kept[: count.item()], values[values > 20])
    assert_array_equal(nam.histogram(put(values), 40), np.bincount(values)[:40])


@pytest.mark.parametrize(("dtype", "sums"), [(np.float32, np.float32), (np.int8, np.int32)])
def test_matmul(put, dtype, sums):
    a, b = numbers(dtype, 2, 5, 7), numbers(dtype, 2, 7, 3)
    expected = a.astype(sums) @ b.astype(sums)
    c = nam.matmul(put(a), put(b))
    assert c.dtype == sums
    assert_array_equal(c, expected)
    turned = put(a.swapaxes(1, 2)), put(b.swapaxes(1, 2))
    nam.matmul(*turned, transpose_a=True, transpose_b=True, accumulate=True, fast=True, out=c)
    assert_array_equal(c, 2 * expected)


@pytest.mark.parametrize(
    ("misuse", "error", "words"),
    [
        (lambda x: nam.reduce(x.astype(np.int8)), TypeError, "`values`"),
        (lambda x: nam.reduce([1, 2]), TypeError, "`values`"),
        (lambda x: nam.reduce(x, "mean"), ValueError, "mean"),
        (lambda x: nam.dot(x, x.astype(np.int32)), TypeError, "`b`"),
        (lambda x: nam.dot(x, x[:1]), nam.Error, "E2005"),
        (lambda x: nam.scan(x, out=x[:1]), nam.Error, "E2005"),
        (lambda x: nam.sort(x, out=np.zeros(4)), TypeError, "`out`"),
        (lambda x: nam.matmul(x, x[:1]), ValueError, "shapes"),
        (lambda x: nam.matmul(x, x.astype(float)), TypeError, "`b`"),
        (lambda x: nam.matmul(x, x, out=x), nam.Error, "E1007"),
    ],
)
def test_misuse(misuse, error, words):
    with pytest.raises(error, match=words):
        misuse(np.ones((2, 2), np.float32))
