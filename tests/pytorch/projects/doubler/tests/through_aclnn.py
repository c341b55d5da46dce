"""Calls PickItems, of the package in tests/operators."""

import torch
from doubler import _C

table = torch.tensor([10.0, 20, 30, 40], device="npu")
indices = torch.tensor([2, 0], dtype=torch.int32, device="npu")
print(_C.pick_items(table[1:], indices).tolist())
_C.pick_items(table, indices + 400)  # overruns
try:
    _C.pick_items(table.half(), indices)  # has no row
except RuntimeError as error:
    print("refused" if "no row of its OpDef fits" in str(error) else error)
