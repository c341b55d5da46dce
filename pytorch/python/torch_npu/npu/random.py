"""Random numbers. One generator serves all devices, apart from the CPU's own."""

from __future__ import annotations

from typing import Any

import torch
from torch_npu import _native, _unsupported

__getattr__ = _unsupported.refuser_for("torch_npu.npu.random")

generator = torch.Generator()
_native.call("SetGenerator", generator._cdata)


def manual_seed(seed: int) -> None:
    generator.manual_seed(int(seed))


def seed() -> None:
    generator.seed()


manual_seed_all = manual_seed
seed_all = seed


def initial_seed() -> int:
    return int(generator.initial_seed())


def get_rng_state(device: Any = "npu") -> torch.Tensor:
    return generator.get_state()


def set_rng_state(new_state: torch.Tensor, device: Any = "npu") -> None:
    generator.set_state(new_state)
