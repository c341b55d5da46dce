"""The device computes what the CPU does, and has the calls that tests use."""

import copy
import ctypes
import io
import os
import threading

import acl
import pytest
import torch
import torch.nn.functional as F
import torch_npu
from doubler import _C, STYLES
from torch_npu.testing.testcase import TestCase


def assign(x):
    x[1, ::2] = 7
    x[x > 0.5] = 0
    x[[0, 2], 1] += 1
    return x


def gradient(x):
    x.requires_grad_()
    F.gelu(x @ x.t()).sum().backward()
    return x.grad


def saved(x):
    file = io.BytesIO()
    torch.save(x, file)
    return torch.load(io.BytesIO(file.getvalue()), weights_only=True)


OPERATORS = {
    "views": lambda x: x.t()[1:, ::2].unfold(0, 2, 1).unsqueeze(0).expand(2, -1, -1, -1).reshape(-1),
    "types": lambda x: (x.bfloat16() * 3).to(torch.int8).view(torch.uint8),
    "broadcast": lambda x: x / x.amax(1, keepdim=True) + torch.tensor(2.0),
    "matmul": lambda x: torch.einsum("ab,cb->ac", x, x).softmax(-1),
    "lists": lambda x: torch.cat([*x.split(2, 1), torch.stack([x[:, 0]] * 2, 1)], 1),
    "several results": lambda x: torch.cat([part.float() for part in x.topk(2)]),
    "shape from data": lambda x: torch.cat([x.gt(0).nonzero().flatten(), x.long().unique()]),
    "resized out": lambda x: torch.cumsum(torch.linspace(0, 1, 5, out=x.new_empty(0)), 0, out=x.new_empty(0)),
    "resize": lambda x: x.resize_(100)[:24],
    "assignment": assign,
    "complex": lambda x: torch.view_as_real(torch.view_as_complex(x.view(4, 3, 2)).conj() * 1j),
    "convolution": lambda x: F.conv2d(x[None, None], x[None, None, :2, :2]),
    "norms": lambda x: F.layer_norm(x, [6]) + F.normalize(x),
    "attention": lambda x: F.scaled_dot_product_attention(*[x[None, None]] * 3, is_causal=True),
    "nothing": lambda x: x[:0].sum(0) + x.new_zeros(0).sum(),
    "gradient": gradient,
    "join": lambda x: torch.cat([x.long(), x.t().t()[:, :2], x[:, :0]], 1),
    "copies": lambda x: saved(copy.deepcopy(x)),
}


def test_a_bare_storage_takes_the_shape_of_its_first_tensor():
    x = copy.deepcopy(torch.ones(4, 6, device="npu"))
    borrowed = _C.stored_elements(x)
    assert _C.stored_elements(borrowed).shape == (4, 6)


@pytest.mark.parametrize("operator", OPERATORS.values(), ids=OPERATORS.keys())
def test_operator(operator):
    x = torch.randn(4, 6)
    result = operator(x.npu())
    assert result.is_npu
    torch.testing.assert_close(result.cpu(), operator(x))


def test_copies_with_the_host():
    x = torch.arange(12.0).view(3, 4)
    assert torch.equal(x.t().npu()[::2].to("cpu", torch.int32), x.t()[::2].int())
    back = x.pin_memory().to("npu", non_blocking=True).to("cpu", non_blocking=True)
    torch.npu.synchronize()
    assert torch.equal(back, x) and back.is_pinned() and not x.is_pinned()
    assert repr(x.npu()[0]) == "tensor([0., 1., 2., 3.], device='npu:0')"


@pytest.mark.parametrize("operator", [torch.mm, torch.equal, torch.add, lambda a, b: a.gather(0, b.long())])
@pytest.mark.parametrize("devices", [("npu", "cpu"), ("cpu", "npu"), ("npu:0", "npu:1")])
def test_tensors_of_two_devices_are_refused(operator, devices):
    with pytest.raises(RuntimeError, match="Expected all tensors to be on the same device"):
        operator(*(torch.zeros(2, 2, device=device) for device in devices))


def test_random_numbers():
    def draw(generator=None):
        return torch.randn(4, device="npu", generator=generator).tolist()

    torch.manual_seed(1)
    state = torch.get_rng_state()
    first = draw()
    assert first != draw() and torch.equal(state, torch.get_rng_state())
    torch.npu.manual_seed(1)
    assert first == draw() == draw(torch.Generator("npu").manual_seed(1))


def test_blocked_format():
    x = torch.arange(20 * 40).view(20, 40).half()
    blocked = torch_npu.npu_format_cast(x.npu(), 29)
    assert torch_npu.get_npu_format(blocked) == torch_npu.Format.FRACTAL_NZ
    stored = _C.stored_elements(blocked).cpu()
    assert stored.shape == (3, 2, 16, 16) and stored[2, 1, 3, 5] == x[19, 37] and stored[2, 1, 4, 0] == 0
    assert torch.equal(blocked.add_(1).t().cpu(), (x + 1).t())


def test_devices():
    assert acl.get_soc_name() == torch.npu.get_device_name() == "Ascend910B1"
    assert (torch.npu.device_count(), torch.npu.get_soc_version()) == (8, 220)
    assert torch.npu.get_device_properties(0).vector_core_num == 48
    x = torch.ones(8, device="npu:1")
    STYLES["operator"](x, x)
    with torch.npu.device("npu:2"):
        assert x.to("npu").device.index == 2
    assert (x.to("npu:0").sum(), torch.npu.current_device()) == (16, 0)
    with pytest.raises(RuntimeError, match="no device npu:8"):
        torch.npu.set_device(8)


def test_streams_and_events():
    side = torch.npu.Stream()
    start, end = torch.npu.Event(enable_timing=True), torch.npu.Event(enable_timing=True)
    start.record()
    with torch.npu.stream(side):
        assert torch.npu.current_stream() == side == torch.npu.ExternalStream(side.npu_stream)
        x = torch.ones(8, device="npu")
        end.record()
    assert torch.npu.current_stream() == torch.npu.default_stream() != side
    end.wait()
    assert x.sum() == 8 and start.elapsed_time(end) >= 0 and end.query() and side.query()


def test_memory_figures():
    before = torch.npu.memory_allocated()
    torch.npu.reset_peak_memory_stats()
    torch.empty(1000, device="npu")
    assert (torch.npu.memory_allocated(), torch.npu.max_memory_allocated()) == (before, before + 4000)


def test_a_module_need_not_link_torch_python():
    assert ctypes.c_void_p.in_dll(ctypes.CDLL(None), "THPVariableClass").value == id(torch.Tensor)


def test_threads():
    sums = []

    def work():
        for _ in range(20):
            sums.append(_C.four_times(torch.ones(8, device="npu")).sum().item())

    threads = [threading.Thread(target=work) for _ in range(3)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert sums == [32] * 60


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_cannot_use_the_parents_device():
    x = torch.ones(8, device="npu")
    if os.fork() == 0:
        try:
            del x
            torch.ones(1, device="npu")
        except RuntimeError as error:
            os._exit("forked subprocess" not in str(error))
        os._exit(1)
    assert os.wait()[1] == 0 and x.sum() == 8


@pytest.mark.parametrize("name, call", [
    ("torch_npu.npu_rms_norm", lambda: torch_npu.npu_rms_norm),
    ("npu.NPUGraph", lambda: torch.npu.NPUGraph),
    ("acl.rt", lambda: acl.rt),
    ("format 3", lambda: torch_npu.npu_format_cast(torch.ones(1, 1, 1, 1).npu(), 3)),
    ("autocast", lambda: torch.autocast("npu")(torch.mm)(*torch.ones(2, 1, 1, device="npu"))),
    ("OpCommand::Run of Add", _C.graph_operator),
])
def test_what_is_not_supported_is_named(name, call):
    with pytest.raises(Exception, match=name + ".* npusan"):
        call()


class TestTolerances(TestCase):
    def test_close(self):
        x = torch.ones(2000, dtype=torch.half)
        self.assertRtolEqual(x.npu(), x + 0.0009)
        self.assertRtolEqual(x.numpy(), x.index_fill(0, torch.arange(2), 5).numpy())
        self.assertEqual({"a": [x.npu()[0], 2.0]}, {"a": [1, 2.000001]})
        self.assertNotEqual(2**40, 2**40 + 1)

    def test_far(self):
        x = torch.ones(2000, dtype=torch.half)
        for other in (x + 0.01, x.float(), x[1:], x.index_fill(0, torch.arange(3), 5),
                      x.index_fill(0, torch.arange(1), torch.nan)):
            self.assertRaises(AssertionError, self.assertRtolEqual, x.npu(), other)
