"""Storage formats."""

from __future__ import annotations

import enum
from typing import Any, Sequence

import torch


class Format(enum.IntEnum):
    UNDEFINED = -1
    NCHW = 0
    NHWC = 1
    ND = 2
    NC1HWC0 = 3
    FRACTAL_Z = 4
    NDHWC = 27
    FRACTAL_NZ = 29
    NCDHW = 30
    NDC1HWC0 = 32
    FRACTAL_Z_3D = 33


def get_npu_format(tensor: torch.Tensor) -> Format:
    return Format(torch.ops.npu.get_npu_format(tensor))


def npu_format_cast(tensor: torch.Tensor, acl_format: int | torch.Tensor) -> torch.Tensor:
    """The format may also be that of another tensor."""
    if isinstance(acl_format, torch.Tensor):
        acl_format = get_npu_format(acl_format)
    return torch.ops.npu.npu_format_cast(tensor, int(acl_format))


def empty_with_format(size: Sequence[int], *, dtype: torch.dtype | None = None, device: Any = "npu",
                      acl_format: int = Format.ND) -> torch.Tensor:
    like = torch.empty(0, dtype=dtype, device=device)
    return torch.ops.npu._new_empty_with_format(like, size, int(acl_format))
