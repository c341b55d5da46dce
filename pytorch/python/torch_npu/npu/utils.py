"""Choosing a device, and asking about it."""

from __future__ import annotations

import ctypes
import dataclasses
from typing import Any

import torch
from torch_npu import _native, _unsupported

__getattr__ = _unsupported.refuser_for("torch_npu.npu.utils")


def device_count() -> int:
    return _native.call("DeviceCount")


def current_device() -> int:
    return _native.call("CurrentDevice")


def _get_device_index(device: Any = None, optional: bool = True, allow_cpu: bool = False) -> int:
    """Of a number, a name such as "npu:1", a torch.device, or None for the current one."""
    if isinstance(device, str):
        device = torch.device(device)
    if isinstance(device, torch.device):
        if device.type != "npu":
            raise ValueError(f"Expected a npu device, but got: {device}")
        device = device.index
    return current_device() if device is None else int(device)


def set_device(device: Any) -> None:
    index = _get_device_index(device)
    if index >= 0:
        _native.call("SetDevice", index)


def synchronize(device: Any = None) -> None:
    _native.call("Synchronise", _get_device_index(device))


class device:
    """Chooses a device within a `with`. A negative number keeps the current one."""

    def __init__(self, device: Any):
        self.idx = _get_device_index(device)
        self.prev_idx = -1

    def __enter__(self) -> None:
        self.prev_idx = current_device()
        set_device(self.idx)

    def __exit__(self, *exception: object) -> None:
        set_device(self.prev_idx)


class device_of(device):
    def __init__(self, obj: Any):
        super().__init__(obj.device if obj.device.type == "npu" else -1)


def get_device_name(device_name: Any = None) -> str:
    return str(_native.runtime.aclrtGetSocName().decode())


def get_soc_version() -> int:
    return _native.call("SocVersion")


@dataclasses.dataclass(frozen=True)
class DeviceProperties:
    name: str
    total_memory: int
    cube_core_num: int
    vector_core_num: int
    L2_cache_size: int


def get_device_properties(device_name: Any = None) -> DeviceProperties:
    index = _get_device_index(device_name)
    if not 0 <= index < device_count():
        raise AssertionError("Invalid device id")
    # Of aclrtDevAttr.
    attributes = {"total_memory": 301, "cube_core_num": 102, "vector_core_num": 201, "L2_cache_size": 302}
    values = {name: ctypes.c_int64() for name in attributes}
    for name, attribute in attributes.items():
        _native.runtime.aclrtGetDeviceInfo(index, attribute, ctypes.byref(values[name]))
    return DeviceProperties(get_device_name(), **{name: value.value for name, value in values.items()})
