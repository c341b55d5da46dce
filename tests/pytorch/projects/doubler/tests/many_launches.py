"""Prints the KiB that Python and npusan hold after a fifth of the launches and at the end."""

import os
import re
from pathlib import Path

import torch
from doubler import _C


def resident(process):
    return re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1]


weights = torch.ones(64, device="npu")
for launch in range(1, 10_001):
    tensors = [torch.empty(64 + launch + i, device="npu") for i in range(10)]
    _C.twice(weights, tensors[0])
    tensors[0][:64].add_(weights)
    if launch in (2_000, 10_000):
        print(resident("self"), resident(os.environ["NPUSAN_ANALYZER"]))
