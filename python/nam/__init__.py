"""Nam runs ordinary C functions on a GPU, or on all CPU cores.

kernels = nam.compile('''
NAM void scale(const nam_space *s, const float *in, float *out, float factor) { *out = *in * factor; }
''')
kernels.scale(len(x), x, y, 2.5)
"""

from . import _core
from ._algorithms import argmax, argmin, compact, dot, histogram, matmul, reduce, scan, sort, sort_pairs
from ._array import Array, array, zeros
from ._device import Device, DeviceInfo, device, devices, set_device, wait
from ._errors import Error
from ._flow import Flow, Replay, Step, flow, record
from ._module import Kernel, Module, compile, load
from ._types import Parameter, bfloat16

__version__ = _core.VERSION

__all__ = [
    "Array",
    "Device",
    "DeviceInfo",
    "Error",
    "Flow",
    "Kernel",
    "Module",
    "Parameter",
    "Replay",
    "Step",
    "argmax",
    "argmin",
    "array",
    "bfloat16",
    "compact",
    "compile",
    "device",
    "devices",
    "dot",
    "flow",
    "histogram",
    "load",
    "matmul",
    "record",
    "reduce",
    "scan",
    "set_device",
    "sort",
    "sort_pairs",
    "wait",
    "zeros",
]
