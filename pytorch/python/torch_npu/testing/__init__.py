from torch_npu import _unsupported

__getattr__ = _unsupported.refuser_for("torch_npu.testing")
