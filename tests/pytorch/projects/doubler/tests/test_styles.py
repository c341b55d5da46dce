"""Each fault and its fix, in each style. The outer test finds the lines by their comments."""

import pytest
import torch
from doubler import STYLES

pytestmark = pytest.mark.parametrize("twice", STYLES.values(), ids=STYLES.keys())
forms = pytest.mark.parametrize("fixed", [False, True], ids=["faulty", "fixed"])


@forms
def test_overrun(twice, fixed):
    x = torch.ones(256).npu()
    y = torch.empty(256 if fixed else 248, device="npu")  # the short tensor
    twice(x, y)  # overruns
    assert y.cpu().eq(2).all()


@forms
def test_empty(twice, fixed):
    x = (torch.zeros if fixed else torch.empty)(4, 64, device="npu")  # the empty tensor
    y = torch.empty_like(x)
    twice(x, y)  # reads the empty tensor
    assert y.cpu().shape == (4, 64)


@forms
def test_other_stream(twice, fixed):
    x = torch.ones(256, device="npu")  # the lent tensor
    side = torch.npu.Stream()
    side.wait_stream(torch.npu.current_stream())
    with torch.npu.stream(side):
        y = torch.empty_like(x)
        twice(x, y)  # borrows
    if fixed:
        x.record_stream(side)
    del x  # ends
    torch.npu.synchronize()
    assert y.cpu().eq(2).all()
