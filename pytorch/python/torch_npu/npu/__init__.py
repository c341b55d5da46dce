"""torch.npu"""

from __future__ import annotations

import types
from typing import Any

import torch
from torch_npu import _native, _unsupported
from torch_npu.npu import memory, random, streams, utils
from torch_npu.npu.memory import (empty_cache, max_memory_allocated, max_memory_reserved, mem_get_info,
                                  memory_allocated, memory_reserved, reset_max_memory_allocated,
                                  reset_peak_memory_stats)
from torch_npu.npu.random import (get_rng_state, initial_seed, manual_seed, manual_seed_all, seed, seed_all,
                                  set_rng_state)
from torch_npu.npu.streams import (Event, ExternalStream, Stream, StreamContext, current_stream,
                                   default_stream, set_stream, stream)
from torch_npu.npu.utils import (current_device, device, device_count, device_of, get_device_name,
                                 get_device_properties, get_soc_version, set_device, synchronize)

__all__ = [
    "Event", "ExternalStream", "Stream", "StreamContext", "current_device", "current_stream",
    "default_stream", "device", "device_count", "device_of", "empty_cache", "get_device_name",
    "get_device_properties", "get_rng_state", "get_soc_version", "initial_seed", "manual_seed",
    "manual_seed_all", "max_memory_allocated", "max_memory_reserved", "mem_get_info", "memory",
    "memory_allocated", "memory_reserved", "random", "reset_max_memory_allocated", "reset_peak_memory_stats",
    "seed", "seed_all", "set_device", "set_rng_state", "set_stream", "stream", "streams", "synchronize",
    "utils",
]
__getattr__ = _unsupported.refuser_for("torch_npu.npu")

_utils = utils
default_generators = (random.generator,)
# These steer the vendor's built-in operators, and PyTorch's CPU kernels stand in for those.
config = types.SimpleNamespace(allow_internal_format=False)
matmul = types.SimpleNamespace(allow_hf32=False)
conv = types.SimpleNamespace(allow_hf32=True)


def set_compile_mode(jit_compile: bool = False) -> None:
    pass


def set_option(option: dict[str, Any]) -> None:
    pass


def is_available() -> bool:
    return device_count() > 0


def is_initialized() -> bool:
    return bool(_native.call("IsInitialised"))


def init() -> None:
    set_device(current_device())


def is_bf16_supported(including_emulation: bool = False) -> bool:
    return not get_device_name().startswith("Ascend310")


def is_current_stream_capturing() -> bool:
    return False


def get_amp_supported_dtype() -> list[torch.dtype]:
    return [torch.float16, torch.bfloat16]


def _lazy_init() -> None:
    """PyTorch calls this. The back end starts each thread's device by itself."""


def _is_in_bad_fork() -> bool:
    return bool(_native.call("IsInBadFork"))
