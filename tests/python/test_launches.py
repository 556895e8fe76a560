"""Spaces, and each kind of argument."""

import array
import pickle
from collections import namedtuple
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nam


def floats(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


def raises_code(code, words):
    return pytest.raises(nam.Error, match=f"(?s)^E{code}: .*{words}")


def test_scale(k, put):
    x, y = put(floats(4)), put(floats(4))
    assert k.scale(len(x), x, y, 2.5) is None
    k.scale(np.int64(4), y, y, factor=np.float32(2))
    k.scale(0, x[:0], y[:0], 7)
    assert_array_equal(y, [0, 5, 10, 15])


def test_host_and_device_arrays_mix(k):
    out = np.zeros(3, np.float32)
    k.gather(3, nam.array(floats(5))[1:3], np.array([1, 0, 2], np.int32), out)
    assert_array_equal(out, [2, 1, -1])


def test_a_space_is_a_shape_in_numpys_order(k, put):
    out = put(np.zeros((2, 3, 4), np.uint32))
    k.place(out.shape, out)
    z, y, x = np.indices(out.shape)
    assert_array_equal(out, x + 100 * y + 10000 * z)


@pytest.mark.parametrize(
    ("space", "error"),
    [(-1, ValueError), ((1, 1, 1, 1), ValueError), (2.0, TypeError), (floats(1), TypeError), (2**70, nam.Error)],
)
def test_bad_spaces(k, space, error):
    with pytest.raises(error, match="space"):
        k.place(space, np.zeros(4, np.uint32))


def test_tiles(k, put):
    values, sums = put(np.arange(16, dtype=np.int32)), put(np.zeros(2, np.int32))
    k.tile_sums((2, 8), values, sums, tile=(2, 4))
    assert_array_equal(sums, [44, 76])
    with raises_code(1013, "tile="):
        k.tile_sums(16, values, sums)
    with raises_code(1008, "`sum`"):
        k.tile_sums(16, values, sums[:1], tile=8)
    with pytest.raises(ValueError, match="empty"):
        k.tile_sums(16, values, sums, tile=0)


def test_shared_writes_need_unchecked(k, put):
    out = put(floats(3))
    with raises_code(1009, "unchecked=True"):
        k.scatter(3, out)
    k.scatter(3, out, unchecked=True)
    assert_array_equal(out, [2, 1, 0])


def test_arrays_of_variable_length(k, put):
    out = put(floats(3, 2))
    k.transpose(3, 2, 3, put(floats(2, 3)), out)
    assert_array_equal(out, floats(2, 3).T)
    with raises_code(1008, "`from`"):
        k.transpose(3, 2, 3, put(floats(2, 3))[:1], out)


def test_a_short_array_is_an_error_even_inside_a_longer_one(k, put):
    x = put(floats(8))
    for arguments in ((x, put(floats(7))), (x, x[:7]), (x[:7], x)):
        with raises_code(1008, "has 7 elements"):
            k.scale(8, *arguments, 2)
    assert_array_equal(x, floats(8))


def test_overlap(k, put):
    x = put(floats(8))
    with raises_code(1007, "overlap"):
        k.scale(4, x[:4], x[1:5], 2)
    k.scale(4, x[:4], x[4:], 2)
    assert_array_equal(x[4:], [0, 2, 4, 6])


def test_numbers_keep_their_values(k):
    out = np.zeros((1, 6), np.int64)
    k.integers(1, -128, 65535, -(2**63), 2**64 - 1, True, 1, out)
    assert_array_equal(out, [[-128, 65535, -(2**63), -1, 1, 1]])
    k.integers(1, np.int64(127), np.uint8(3), True, 0, np.False_, 0, out)
    assert_array_equal(out, [[127, 3, 1, 0, 0, 0]])
    result = np.zeros(1, np.complex128)
    k.reals(1, 1, 2.0**-40, 2 + 3j, result)
    assert result[0] == 3 + 2.0**-40 + 3j


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("small", 128, OverflowError),
        ("small", -129, OverflowError),
        ("medium", -1, OverflowError),
        ("large", 2**63, OverflowError),
        ("huge", 2**64, OverflowError),
        ("flag", 2, OverflowError),
        ("large", 1.0, TypeError),
        ("large", "1", TypeError),
        ("large", None, TypeError),
        ("out", np.zeros(6, np.int64).reshape(2, 3), TypeError),
    ],
)
def test_numbers_are_not_converted_silently(k, name, value, error):
    given = {"small": 0, "medium": 0, "large": 0, "huge": 0, "flag": False, "tint": 0, "out": np.zeros(6, np.int64)}
    with pytest.raises(error, match=f"`{name}`"):
        k.integers(1, *(given | {name: value}).values())


@pytest.mark.parametrize(
    "wrong",
    [
        np.zeros(4),
        np.zeros(4, np.int32),
        np.zeros(4, ">f4"),
        np.zeros(4, object),
        np.ma.zeros(4, np.float32),
        [0.0] * 4,
        None,
        bytes(16),
        np.broadcast_to(np.float32(0), 4),
        np.frombuffer(bytes(16), np.float32),
    ],
)
def test_a_wrong_output_names_its_parameter(k, wrong):
    with pytest.raises(TypeError, match="`out` of `scale`"):
        k.scale(4, floats(4), wrong, 1)


def test_wrong_calls(k):
    x = floats(4)
    with pytest.raises(TypeError, match=r"`in`.*float32, not float64"):
        k.scale(4, nam.zeros(4), x, 1)
    with pytest.raises(OverflowError, match="`factor`"):
        k.scale(4, x, x, 1e39)
    with pytest.raises(TypeError, match=r"3 arguments \(in, out, factor\)"):
        k.scale(x, x, 1)
    with pytest.raises(TypeError, match="no parameter `tiles`"):
        k.scale(4, x, x, 1, tiles=4)
    with pytest.raises(TypeError, match="its space"):
        k.scale()
    with pytest.raises(AttributeError, match="no nam `scael`; it has scale, "):
        k.scael  # noqa: B018


@pytest.mark.parametrize("seed", range(20))
def test_any_layout_gives_what_a_dense_copy_does(k, seed):
    random = np.random.default_rng(seed)

    def scattered():
        memory = np.zeros(4 * 8**3 + 1, np.uint8)[random.integers(2) :][: 4 * 8**3]
        whole = memory.view(np.float32).reshape(8, 8, 8)
        whole[...] = random.random(whole.shape)
        steps = tuple(slice(None, None, step) for step in random.choice([1, 1, 2, -1, -2], 3))
        return whole, whole.transpose(random.permutation(3))[steps][:4, :3, :2]

    (_, x), (whole, y) = scattered(), scattered()
    expected, untouched = x * np.float32(3), whole.sum(dtype=float) - y.sum(dtype=float)
    k.scale(x.shape, x, y, 3)
    assert_array_equal(y, expected)
    k.scale(y.shape, y, y, 2)
    assert_array_equal(y, 2 * expected)
    assert whole.sum(dtype=float) - y.sum(dtype=float) == pytest.approx(untouched)


def test_strided_outputs_may_interleave_but_not_overlap(k):
    v = np.arange(6, dtype=np.int32)
    k.exchange(3, v[::2], v[1::2])
    assert_array_equal(v, [1, 0, 3, 2, 5, 4])
    with raises_code(1007, "`a`.*`b`"):
        k.exchange(3, v[::2], v[:3])


def test_buffers(k):
    total = array.array("I", [0])
    k.count(6, b"banana", total)
    k.count(2, memoryview(bytearray(b"abab"))[::2], total)
    assert total[0] == 5


class Tensor:
    """It has nothing but the first version of DLPack."""

    def __init__(self, values):
        self.values = values

    def __dlpack__(self, stream=None):
        return self.values.__dlpack__()

    def __dlpack_device__(self):
        return self.values.__dlpack_device__()


def test_dlpack(k):
    y = floats(2, 3)
    k.scale(6, Tensor(floats(3, 2)), Tensor(y.T), 2)
    assert_array_equal(y.T, 2 * floats(3, 2))
    y.flags.writeable = False
    with pytest.raises(TypeError, match="`out`"):
        k.scale(6, floats(6), Tensor(y), 2)


def test_pytorch(k):
    torch = pytest.importorskip("torch")
    x, y = torch.arange(6.0), torch.zeros(3, 2)
    k.scale(6, x, y.T, 2)
    assert torch.equal(y.T.flatten(), 2 * x)
    with pytest.raises(TypeError, match=r"`in`.*detach"):
        k.scale(6, x.clone().requires_grad_(), y, 2)


def test_structs(k):
    body = k.dtypes["body"]
    assert (body.names, body.itemsize, body.fields["spin"][1]) == (("at", "spin", "charge", "bits@34"), 40, 16)
    bodies = np.zeros(4, body)
    k.push(4, bodies, {"at": (1, 2, 3), "spin": np.array([4.0, 5.0]), "kind": -7})
    k.push(2, bodies[::2], bodies[1])  # a copy must keep the bit-fields
    k.push(1, bodies, namedtuple("Partly", "spin at")([0, 1], {"y": 1}))
    assert_array_equal(bodies["at"]["y"], [5, 2, 4, 2])
    assert_array_equal(bodies["spin"][:, 1], [11, 5, 10, 5])
    assert_array_equal(bodies["charge"], [-14, 0, -7, 0])


@pytest.mark.parametrize(
    "copy", [np.copy, np.sort, lambda a: a[[0, 1]], lambda a: a[a["charge"] == 0], lambda a: np.concatenate([a, a])]
)
def test_numpy_copies_bit_fields(k, copy):
    bodies = np.zeros(2, k.dtypes["body"])
    k.push(2, bodies, {"kind": -7})
    bodies = copy(bodies)
    k.push(2, bodies, {})
    assert_array_equal(bodies["charge"][:2], [-7, -7])


@pytest.mark.parametrize(
    ("by", "words"),
    [
        ({"mass": 1}, "no field 'mass'"),
        ({"at": (1, 2)}, "`by.at`"),
        ({"spin": [1, "2"]}, r"`by.spin\[1\]`"),
        (1, "`by`"),
    ],
)
def test_wrong_structs(k, by, words):
    with pytest.raises(TypeError, match=words):
        k.push(1, np.zeros(1, k.dtypes["body"]), by)


def test_structs_hold_arrays(k, put):
    bodies, out = np.zeros(3, k.dtypes["body"]), put(floats(3))
    bodies["at"]["y"] = [1, 2, 3]
    k.weigh(3, {"bodies": put(bodies), "weight": 2}, out)
    assert_array_equal(out, [6, 4, 2])
    k.weigh(3, (put(bodies), put(floats(2))[1:], 1), out)
    assert_array_equal(out, [4, 3, 2])
    with pytest.raises(TypeError, match="`w`"):
        k.weigh(3, np.ones(1, k.dtypes["world"])[0], out)


def test_arrays_hold_addresses(k):
    values, out = nam.array(floats(4)), floats(2)
    k.follow(2, np.array([(values[3].address(),), (values[1].address(),)], k.dtypes["reference"]), out)
    assert_array_equal(out, [3, 1])


def test_reflection(k):
    assert list(k)[:2] == ["scale", "exchange"]
    assert "gather" in dir(k)
    assert [(p.name, p.kind, p.dtype, p.is_read_only) for p in k["gather"].parameters] == [
        ("table", "slice", np.float32, True),
        ("index", "cell", np.int32, True),
        ("out", "cell", np.float32, False),
    ]


def test_a_fault_names_its_line_and_is_raised_once(k, put):
    x = put(floats(4))

    def run():
        k.insist(4, x)
        np.asarray(x)

    with raises_code(4001, r"cell \(3, 0, 0\)") as caught:
        run()
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.code == 4001
    assert "assert(" in Path(__file__).with_name(Path(error.file).name).read_text().splitlines()[error.line - 1]
    k.scale(4, x, x, 2)
    assert_array_equal(x, 2 * floats(4))
