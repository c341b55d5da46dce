"""A built-in operator that fails only when its turn comes."""

import torch
from test_rules import behind_a_waiting_kernel

x = torch.zeros(4, dtype=torch.int64, device="npu")
with behind_a_waiting_kernel():
    x.floor_divide_(x)
