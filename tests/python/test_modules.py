"""Loading, compiling and reloading."""

import ctypes
import shutil

import numpy as np
import pytest

import nam

SETTER = "NAM void set(const nam_space *s, int32_t *out) {{ *out = {}; }}\n"


def result_of(kernel):
    out = np.zeros(1, np.int32)
    kernel(1, out)
    return out[0]


def test_kernels_follow_a_reload(libraries, tmp_path):
    path = shutil.copy(libraries / "effects_1.so", tmp_path / "effects.so")
    module, x = nam.load(path), np.full(1, 10, np.uint32)
    scale = module.scale
    assert not module.reload()
    shutil.copy(libraries / "effects_2.so", path)
    assert module.reload()
    scale(1, x, x, 2)
    assert x[0] == 21
    shutil.copy(libraries / "effects_3.so", path)
    assert module.reload()
    module.scale(1, x, x, 2.0)
    assert x[0] == 42
    with pytest.raises(nam.Error, match=r"E1012.*changed the parameters"):
        scale(1, x, x, 2)
    assert not hasattr(module, "leaves")


def test_wrong_calls(tmp_path, capfd):
    with pytest.raises(nam.Error, match=r"E1015.*No such file"):
        nam.load(tmp_path / "absent\udcff.c")
    with pytest.raises(TypeError, match="list"):
        nam.compile("", "-O2 -g")
    with pytest.raises(TypeError, match=r"nam\.load"):
        nam.compile(tmp_path)
    for call in (lambda: nam.load("a\0b"), lambda: nam.compile("", ["-D\0"])):
        with pytest.raises(ValueError, match="null"):
            call()
    assert capfd.readouterr().err == ""


def test_another_language_needs_only_exported_functions(libraries):
    class Space(ctypes.Structure):
        _fields_ = (("words", ctypes.c_size_t * 15),)

    class View(ctypes.Structure):
        _fields_ = (("ptr", ctypes.c_void_p), ("len", ctypes.c_size_t))

    c, pointer, size = ctypes.CDLL(nam._core.__file__), ctypes.c_void_p, ctypes.c_size_t
    c.nam_open.restype = c.nam_module_load.restype = c.nam_module_find.restype = c.nam_flow_begin.restype = pointer
    c.nam_vec_wrap_.restype = View
    device, module = pointer(c.nam_open(None)), pointer(c.nam_module_load(bytes(libraries / "kernels.so"), None))
    out = (ctypes.c_uint32 * 3)()
    vector = c.nam_vec_wrap_(None, 0, device, size(4), View(ctypes.addressof(out), 12), size(3))
    flow, place = pointer(c.nam_flow_begin(device)), pointer(c.nam_module_find(module, b"place"))
    space = Space((0,) * 9 + (3, 1, 1))
    assert c.nam_launch(flow, place, space, (pointer * 1)(ctypes.addressof(vector)), size(1)) == 0
    assert (c.nam_flow_end(flow), c.nam_wait(device), list(out)) == (0, 0, [0, 1, 2])
    c.nam_close(device)
    c.nam_module_free(module)


@pytest.mark.compiles
def test_an_error_has_the_line_of_the_string(capfd):
    with pytest.raises(nam.Error, match="undeclared identifier 'oops'") as caught:
        nam.compile("\n\n" + SETTER.format("oops"))
    assert (caught.value.code, caught.value.line) == (1015, 3)
    with pytest.raises(nam.Error, match=r"E0012.*\n +1 \| NAM void set"):
        nam.compile(SETTER.format("out[1]"))
    assert capfd.readouterr().err == ""


@pytest.mark.compiles
def test_a_source_reloads(tmp_path):
    path, header = tmp_path / "é source.c", tmp_path / "include" / "value.h"
    header.parent.mkdir()
    header.write_text("#define VALUE 1\n")
    path.write_text('#include <nam.h>\n#include "value.h"\n' + SETTER.format("VALUE + EXTRA"))
    module = nam.load(path, flags=["-I", header.parent, "-DEXTRA=10"])
    kernel = module.set
    header.write_text("#define VALUE (\n")
    with pytest.raises(nam.Error) as caught:
        module.reload()
    assert (caught.value.file, result_of(kernel)) == (str(path), 11)
    header.write_text("#define VALUE 2\n")
    assert module.reload()
    assert result_of(kernel) == 12


@pytest.mark.compiles
def test_unusual_types():
    module = nam.compile("""
        typedef float vec3 __attribute__((ext_vector_type(3)));
        typedef struct __attribute__((packed)) { char tag; union { int32_t i; float f; }; } packed;
        NAM void mix(const nam_space *s, vec3 by, _Float16 half, __int128 wide, const packed *p, const nam_bf16 *b,
                     vec3 *out) {
            *out = by * (float)half + (float)(int)(wide >> 64) + p->f + nam_bf16_to(*b);
        }""")
    records, out = np.zeros(1, module.dtypes["packed"]), np.zeros((1, 4), np.float32)
    records["f"] = 100
    module.mix(1, (1, 2, 3), 0.5, -2 << 64, records, np.array([(0x4120,)], nam.bfloat16), out)
    assert list(out[0, :3]) == [108.5, 109, 109.5]


@pytest.mark.compiles
def test_numpy_keeps_every_layout():
    module = nam.compile("""
        typedef struct { char c; double d; } plain;
        typedef struct __attribute__((packed)) { char c; double d; } packed;
        typedef struct { char c; _Alignas(16) double d; } spread;
        typedef struct { char c; int : 20; packed p; spread s[2]; plain q; unsigned low : 3, : 0, high : 9; } nested;
        typedef union { plain p; bool b; uint64_t bits : 40; } either;
        NAM void f(const nam_space *s, spread *a, const nested *b, const either *c) { a->d = c->bits; }""")
    dtypes = module.dtypes
    assert dtypes["plain"].names == dtypes["packed"].names == ("c", "d")
    for name in ("plain", "packed", "spread", "nested"):
        assert np.concatenate([np.zeros(1, dtypes[name])] * 2).dtype == dtypes[name]

    own = np.zeros(1, {"names": ["c", "d"], "formats": ["i1", "f8"], "offsets": [0, 16], "itemsize": 32})
    unions = np.concatenate([np.frombuffer(bytes(range(2, 18)), dtypes["either"]).copy()] * 2)
    with pytest.raises(TypeError, match="astype"):
        module.f(1, own, np.zeros(1, dtypes["nested"]), unions)
    module.f(1, own, np.zeros(1, dtypes["nested"]), unions.astype(dtypes["either"]))
    assert own["d"] == 0x0605040302


@pytest.mark.compiles
def test_feature_macros_come_before_the_header(tmp_path):
    helper = tmp_path / "helper.c"
    helper.write_text("#define _GNU_SOURCE\n#include <math.h>\nint hundred(void) { return exp10(2); }\n")
    top = """/* Its own
                macros. */
        #ifndef _GNU_SOURCE // as is usual
        #  define _GNU_SOURCE \\
            1
        #endif
        #define len 2
        #include <math.h>
        int hundred(void);
    """
    module = nam.compile(top + SETTER.format("exp10(len + 1) + hundred() + __LINE__"), [helper])
    assert result_of(module.set) == 1110


@pytest.mark.compiles
def test_own_builtins_and_constant_arrays():
    module = nam.compile("""
        typedef int pair[2];
        double round(double x) { return x + 10; }
        NAM void f(const nam_space *s, const pair two, const int m[2][3], int *out) { *out = round(two[1] + m[1][2]); }
    """)
    out, m = np.zeros(1, np.int32), np.arange(6, dtype=np.int32).reshape(2, 3)
    m.flags.writeable = False
    module.f(1, m[0], m, out)
    assert out[0] == 16
    with pytest.raises(nam.Error, match="E1008"):
        module.f(1, m[0], m[:1], out)
