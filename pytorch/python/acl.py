"""npusan's stand-in for the toolkit's Python interface to ACL, of which tests use only the chip's name."""

import ctypes
from pathlib import Path


def get_soc_name() -> str:
    runtime = ctypes.CDLL(str((Path(__file__).resolve().parent / "torch_npu/lib/libtorch_npu.so").resolve()))
    runtime.aclrtGetSocName.restype = ctypes.c_char_p
    return str(runtime.aclrtGetSocName().decode())


def __getattr__(name: str) -> object:
    raise AttributeError(f"acl.{name} is not supported by npusan")
