"""What `import torch` calls, so that the npu device needs no import of its own."""

import importlib
import warnings


def load() -> None:
    # A script that stays on the CPU must not fail for this.
    try:
        importlib.import_module("torch_npu")
    except ImportError as error:
        warnings.warn(f"there is no npu device: {error}", stacklevel=2)
