"""Loads npusan's runtime and the back end, which registers the device with PyTorch."""

import ctypes

from torch_npu import _build

runtime = ctypes.CDLL(str(_build.RUNTIME))
runtime.aclrtGetSocName.restype = ctypes.c_char_p

# The vendor's libtorch_npu.so needs this library, so modules that link the former often do not name it.
ctypes.CDLL(str(_build.PYTORCH / "lib/libtorch_python.so"), ctypes.RTLD_GLOBAL)

try:
    _backend = _build.load_backend()
except OSError as error:
    raise ImportError(f"torch_npu cannot load its back end: {error}") from None
_backend.npusanTorchFailure.restype = ctypes.c_char_p


def call(name: str, *numbers: int) -> int:
    """One of the functions of backend/exports.cpp."""
    function = getattr(_backend, "npusanTorch" + name)
    function.restype = ctypes.c_int64
    result: int = function(*map(ctypes.c_int64, numbers))
    failure = _backend.npusanTorchFailure()
    if failure:
        raise RuntimeError(failure.decode(errors="replace"))
    return result
