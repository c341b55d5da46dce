"""Building an extension with setuptools."""

from __future__ import annotations

import os
from typing import Any

import setuptools
import torch_npu
from torch.utils import cpp_extension

PYTORCH_NPU_INSTALL_PATH = os.path.dirname(os.path.realpath(torch_npu.__file__))


def NpuExtension(name: str, sources: list[str], *args: Any, **kwargs: Any) -> setuptools.Extension:
    """A C++ extension that sees and links PyTorch and torch_npu."""
    needs = {
        "include_dirs": [os.path.join(PYTORCH_NPU_INSTALL_PATH, "include"), *cpp_extension.include_paths()],
        "library_dirs": [os.path.join(PYTORCH_NPU_INSTALL_PATH, "lib"), *cpp_extension.library_paths()],
        "libraries": ["c10", "torch", "torch_cpu", "torch_python", "torch_npu"],
    }
    for option, values in needs.items():
        kwargs[option] = [*kwargs.get(option, []), *values]
    return setuptools.Extension(name, sources, *args, **{**kwargs, "language": "c++"})
