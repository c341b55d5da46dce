"""npusan's stand-in for torch_npu: an `npu` device for PyTorch, whose kernels run on a CPU model."""

import re

try:
    import torch
except ModuleNotFoundError as error:
    if error.name != "torch":
        raise
    raise ModuleNotFoundError("torch_npu needs PyTorch 2.5 or later, and this Python has none; a CPU build "
                              "is enough", name="torch") from None

if [int(part) for part in re.findall(r"\d+", torch.__version__)[:2]] < [2, 5]:
    raise ImportError(f"torch_npu needs PyTorch 2.5 or later, and this Python has {torch.__version__}")

from torch_npu import _C, _process, _unsupported, npu, utils  # noqa: E402
from torch_npu._formats import Format, empty_with_format, get_npu_format, npu_format_cast  # noqa: E402

__all__ = ["_C", "Format", "empty_with_format", "get_npu_format", "npu", "npu_format_cast", "utils"]
# The vendor's package has the version of the PyTorch that it is for.
__version__ = torch.__version__.partition("+")[0]
__getattr__ = _unsupported.refuser_for("torch_npu")

torch.utils.rename_privateuse1_backend("npu")
torch._register_device_module("npu", npu)
torch.utils.generate_methods_for_privateuse1_backend(for_storage=True)
_process.finalise_before_quick_exit()
