"""How much memory the tensors take. Nothing is cached, so no more than that is reserved."""

from __future__ import annotations

from typing import Any

from torch_npu import _native, _unsupported
from torch_npu.npu.utils import _get_device_index, get_device_properties, synchronize

__getattr__ = _unsupported.refuser_for("torch_npu.npu.memory")


def memory_allocated(device: Any = None) -> int:
    return _native.call("BytesInUse", _get_device_index(device))


def max_memory_allocated(device: Any = None) -> int:
    return _native.call("PeakBytes", _get_device_index(device))


def reset_peak_memory_stats(device: Any = None) -> None:
    _native.call("ResetPeak", _get_device_index(device))


memory_reserved = memory_allocated
max_memory_reserved = max_memory_allocated
reset_max_memory_allocated = reset_peak_memory_stats


def mem_get_info(device: Any = None) -> tuple[int, int]:
    total = get_device_properties(device).total_memory
    return max(total - memory_allocated(device), 0), total


def empty_cache() -> None:
    """The vendor's waits for the device."""
    if _native.call("IsInitialised"):
        synchronize()
