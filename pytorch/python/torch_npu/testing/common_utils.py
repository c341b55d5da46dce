"""Helpers that tests import beside TestCase."""

from __future__ import annotations

import functools
import os
import unittest
from typing import Any, Callable, Sequence

import torch
import torch_npu
from torch_npu import _unsupported

__getattr__ = _unsupported.refuser_for("torch_npu.testing.common_utils")


def get_npu_device() -> str:
    return "npu:" + os.environ.get("SET_NPU_DEVICE", "0")


def set_npu_device() -> str:
    torch_npu.npu.set_device(get_npu_device())
    return get_npu_device()


def create_common_tensor(item: Sequence[Any], minValue: float, maxValue: float,
                         device: Any = None) -> tuple[torch.Tensor, torch.Tensor]:
    """The same random values on the CPU and the npu. `item` is a NumPy type, a format or -1, and a shape."""
    import numpy

    dtype, storage_format, shape = item[:3]
    on_cpu = torch.from_numpy(numpy.random.uniform(minValue, maxValue, shape).astype(dtype))
    on_npu = on_cpu.to(get_npu_device() if device is None else device)
    return on_cpu, on_npu if storage_format == -1 else torch_npu.npu_format_cast(on_npu, storage_format)


class SupportedDevices:
    """Skips a test unless the chip is of a family such as "Ascend910B"."""

    def __init__(self, supported_devices: Sequence[str]):
        self.families = tuple(supported_devices)

    def __call__(self, test: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(test)
        def on_supported_chip(*args: Any, **kwargs: Any) -> Any:
            chip = torch_npu.npu.get_device_name()
            if not chip.startswith(self.families):
                raise unittest.SkipTest(f"it needs one of {', '.join(self.families)}, and this is an {chip}")
            return test(*args, **kwargs)

        return on_supported_chip
