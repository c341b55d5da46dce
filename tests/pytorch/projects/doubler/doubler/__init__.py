import ctypes
from pathlib import Path

import torch
import torch_npu

from doubler import _C

KERNELS = ctypes.CDLL(str(Path(__file__).parent / "libkernels.so"))


def through_ctypes(x, y):
    KERNELS.launch_twice(ctypes.c_void_p(x.data_ptr()), ctypes.c_void_p(y.data_ptr()), x.numel(),
                         ctypes.c_void_p(torch_npu.npu.current_stream().npu_stream))


STYLES = {"operator": torch.ops.doubler.twice, "pybind": _C.twice, "ctypes": through_ctypes}
