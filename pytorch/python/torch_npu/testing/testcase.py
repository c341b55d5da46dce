"""The base class of tests that are written for torch_npu, with the same tolerances."""

from __future__ import annotations

import os
import random
import unittest
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch_npu import _unsupported
from torch_npu.testing.common_utils import set_npu_device

__getattr__ = _unsupported.refuser_for("torch_npu.testing.testcase")


def run_tests() -> None:
    unittest.main()


def is_list(value: object) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, (str, bytes))


def is_numeric(value: object) -> bool:
    return isinstance(value, (int, float, complex)) or hasattr(value, "dtype")


def on_cpu(x: Any, y: Any) -> tuple[torch.Tensor, torch.Tensor]:
    """Plain numbers take the type of the other side."""
    def convert(value: Any, dtype: torch.dtype | None = None) -> torch.Tensor:
        if isinstance(value, torch.Tensor):
            return value.detach().cpu()
        if hasattr(value, "dtype"):
            return torch.as_tensor(value.copy(), device="cpu")
        return torch.tensor(value, dtype=dtype, device="cpu")

    if hasattr(y, "dtype") and not hasattr(x, "dtype"):
        return on_cpu(y, x)[::-1]
    first = convert(x, torch.complex128 if complex in (type(x), type(y)) else torch.float64)
    return first, convert(y, first.dtype)


def differences(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    """Equal infinities and two NaNs do not differ, and one NaN differs without bound."""
    wide = torch.complex128 if x.is_complex() or y.is_complex() else torch.float64
    x, y = x.to(wide), y.to(wide)
    alike = (x == y) | (x.isnan() & y.isnan())
    return (x - y).abs().nan_to_num(nan=torch.inf, posinf=torch.inf).masked_fill(alike, 0)


class TestCase(unittest.TestCase):
    precision = 1e-5
    exact_dtype = False
    maxDiff = None
    npu_device: str

    @classmethod
    def setUpClass(cls) -> None:
        cls.npu_device = set_npu_device()

    def setUp(self) -> None:
        seed = int(os.environ.get("SEED", 666))
        torch.manual_seed(seed)
        random.seed(seed)

    def assertRtolEqual(self, x: Any, y: Any, prec: float = 1e-4, prec16: float = 1e-3,
                        auto_trans_dtype: bool = False, message: str | None = None) -> None:
        """Fails if more than a share `prec` of the elements is off by more than `prec`, both absolutely and
        relatively. Types of 16 bits take `prec16`, and bfloat16 may have no such element."""
        if is_list(x) and is_list(y):
            for pair in zip(x, y):
                self.assertRtolEqual(pair[0], pair[1], prec, prec16, auto_trans_dtype, message)
            return
        x, y = on_cpu(x, y)
        x = x.to(y.dtype) if auto_trans_dtype else x
        super().assertEqual((x.shape, x.dtype), (y.shape, y.dtype), message)
        limit = prec16 if x.dtype in (torch.float16, torch.bfloat16) else prec
        gaps = differences(x, y)
        if x.dtype == torch.bool:
            close = torch.equal(x, y)
        elif x.dtype == torch.bfloat16:
            close = torch.allclose(x, y, rtol=limit, atol=limit)
        else:
            size = torch.maximum(x.double().abs(), y.double().abs()).nan_to_num()
            wrong = min(int((gaps > limit).sum()), int((gaps > limit * size).sum()))
            close = wrong <= limit * x.numel() and torch.equal(x.isnan(), y.isnan())
        if not close:
            self.fail(message or f"result error: the values differ by up to {float(gaps.max())}")

    def assertEqual(self, x: Any, y: Any, prec: Any = None, message: str = "",  # type: ignore[override]
                    allow_inf: bool = False, exact_dtype: bool | None = None, msg: Any = None) -> None:
        """Numbers and tensors may differ by `prec`, also inside lists and mappings."""
        message = msg or message
        if isinstance(prec, str):
            prec, message = None, prec
        if isinstance(x, Mapping) and isinstance(y, Mapping):
            super().assertEqual(set(x), set(y), message)
            x, y = [x[key] for key in x], [y[key] for key in x]
        if is_list(x) and is_list(y):
            super().assertEqual(len(x), len(y), message)
            for pair in zip(x, y):
                self.assertEqual(pair[0], pair[1], prec, message, allow_inf, exact_dtype)
        elif all(is_numeric(side) or is_list(side) for side in (x, y)):
            self._assert_close(*on_cpu(x, y), self.precision if prec is None else prec, message,
                               self.exact_dtype if exact_dtype is None else exact_dtype)
        else:
            super().assertEqual(x, y, message)

    def _assert_close(self, x: torch.Tensor, y: torch.Tensor, prec: float, message: str, exact: bool) -> None:
        if x.numel() != 1 or y.numel() != 1:
            super().assertEqual(x.shape, y.shape, message)
        if exact:
            super().assertEqual(x.dtype, y.dtype, message)
        if x.numel() > 0:
            self.assertLessEqual(float(differences(x, y).max()), prec, message)

    def assertNotEqual(self, x: Any, y: Any, prec: Any = None, message: str = "",  # type: ignore[override]
                       msg: Any = None) -> None:
        try:
            self.assertEqual(x, y, prec)
        except self.failureException:
            return
        self.fail(msg or message or f"{x!r} equals {y!r}")
