"""Streams and events."""

from __future__ import annotations

import ctypes
from typing import Any

import torch
from torch_npu import _native, _unsupported
from torch_npu.npu import utils

__getattr__ = _unsupported.refuser_for("torch_npu.npu.streams")

PRIVATE_USE_1 = int(torch._C._autograd.DeviceType.PrivateUse1)


class Stream(torch.Stream):  # type: ignore[misc]
    def __new__(cls, device: Any = None, priority: int = 0, **identity: int) -> Stream:
        if "stream_id" not in identity:
            pooled = torch.Stream(torch.device("npu", utils._get_device_index(device)), priority=priority)
            identity = {"stream_id": pooled.stream_id, "device_index": pooled.device_index}
        own: Stream = super().__new__(cls, stream_id=identity["stream_id"],
                                      device_index=identity["device_index"], device_type=PRIVATE_USE_1)
        return own

    @property
    def npu_stream(self) -> int:
        """The aclrtStream."""
        return _native.call("HandleOfStream", self.device_index, self.stream_id)

    @property
    def _as_parameter_(self) -> ctypes.c_void_p:
        return ctypes.c_void_p(self.npu_stream)

    def record_event(self, event: Event | None = None) -> Event:
        event = Event() if event is None else event
        event.record(self)
        return event

    def wait_event(self, event: Event) -> None:
        event.wait(self)

    def wait_stream(self, stream: Stream) -> None:
        self.wait_event(stream.record_event())

    def __repr__(self) -> str:
        return f"<torch_npu.npu.Stream device={self.device} npu_stream={self.npu_stream:#x}>"


class ExternalStream(Stream):
    def __new__(cls, stream_ptr: int, device: Any = None) -> Any:
        index = utils._get_device_index(device)
        return super().__new__(cls, stream_id=_native.call("StreamOfHandle", index, stream_ptr),
                               device_index=index)


class Event(torch.Event):  # type: ignore[misc]
    def __new__(cls, enable_timing: bool = False, blocking: bool = False,
                interprocess: bool = False) -> Event:
        if interprocess:
            raise NotImplementedError("torch_npu.npu.Event(interprocess=True) is not supported by npusan")
        own: Event = super().__new__(cls, "npu", enable_timing=enable_timing)
        return own

    def record(self, stream: Stream | None = None) -> None:
        super().record(current_stream() if stream is None else stream)

    def wait(self, stream: Stream | None = None) -> None:
        super().wait(current_stream() if stream is None else stream)

    def elapsed_time(self, end_event: Event) -> float:
        """In milliseconds of the model's work. PyTorch's own method refuses a subclass."""
        if not (self.npu_event and end_event.npu_event):
            raise RuntimeError("Both events must be recorded before calculating elapsed time.")
        self.synchronize()
        end_event.synchronize()
        milliseconds = ctypes.c_float()
        _native.runtime.aclrtEventElapsedTime(ctypes.byref(milliseconds), self, end_event)
        return milliseconds.value

    @property
    def npu_event(self) -> int:
        """The aclrtEvent, once it has been recorded."""
        return int(self.event_id)

    @property
    def _as_parameter_(self) -> ctypes.c_void_p:
        return ctypes.c_void_p(self.npu_event)


def current_stream(device: Any = None) -> Stream:
    index = utils._get_device_index(device)
    return Stream(stream_id=_native.call("CurrentStream", index), device_index=index)


def default_stream(device: Any = None) -> Stream:
    return Stream(stream_id=0, device_index=utils._get_device_index(device))


def set_stream(stream: Stream | None) -> None:
    """Its device becomes the current one too."""
    if stream is not None:
        utils.set_device(stream.device_index)
        _native.call("SetStream", stream.device_index, stream.stream_id)


class StreamContext:
    def __init__(self, stream: Stream | None):
        self.stream = stream
        self.earlier: list[tuple[Stream, Stream]] = []

    def __enter__(self) -> None:
        if self.stream is not None:
            self.earlier.append((current_stream(self.stream.device_index), current_stream()))
            set_stream(self.stream)

    def __exit__(self, *exception: object) -> None:
        if self.stream is not None:
            for earlier in self.earlier.pop():
                set_stream(earlier)


def stream(stream: Stream | None) -> StreamContext:
    return StreamContext(stream)
