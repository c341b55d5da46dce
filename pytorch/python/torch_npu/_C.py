"""The private calls with which launchers get a stream's handle."""

from torch_npu import _native, _unsupported

__getattr__ = _unsupported.refuser_for("torch_npu._C")


def _npu_getCurrentRawStream(device: int) -> int:
    return _native.call("HandleOfStream", device, _native.call("CurrentStream", device))


_npu_getCurrentRawStreamNoWait = _npu_getCurrentRawStream
