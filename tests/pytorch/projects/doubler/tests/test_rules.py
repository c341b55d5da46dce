"""A test whose name begins with test_finds has the one finding in its docstring. The others have none."""

import contextlib
import ctypes

import pytest
import torch
import torch.nn.functional as F
from doubler import _C, KERNELS


def half_written():
    """Rows 0 and 1 of 4."""
    y = torch.empty(4, 64, device="npu")
    _C.twice(torch.ones(2, 64, device="npu"), y)
    return y


def launch_on(address):
    y = torch.empty(64, device="npu")
    KERNELS.launch_twice(ctypes.c_void_p(address), ctypes.c_void_p(y.data_ptr()), 64,
                         torch.npu.current_stream())


def on_two_streams(first, second):
    """Each gets the same 8 x 4 tensor, and every other one of its rows as indices."""
    x = torch.ones(8, 4, device="npu")
    even, odd = torch.tensor([[6, 0, 2, 2], [1, 7, 5, 3]], device="npu")
    torch.npu.synchronize()
    with torch.npu.stream(torch.npu.Stream()):
        first(x, even)
    second(x, odd)
    torch.npu.synchronize()


INDEXERS = [
    lambda x, rows: x.index_select(0, rows),
    lambda x, rows: x[rows - 8, 1:],
    lambda x, rows: x.t()[:, rows.cpu()],
    lambda x, rows: x[(torch.arange(8, device="npu")[:, None] == rows).any(1)],
    lambda x, rows: x.gather(0, rows[None]),
    lambda x, rows: x.t().take(rows + 16),
    lambda x, rows: F.embedding(rows.int().view(2, 2), x),
    lambda x, rows: F.embedding_bag(rows[None], x),
    lambda x, rows: x.index_put_((rows, rows % 4), x.new_ones(4), accumulate=True),
    lambda x, rows: x.index_copy_(0, rows, x.new_ones(4, 4)),
    lambda x, rows: x.t().index_add_(-1, rows, x.new_ones(4, 4)),
    lambda x, rows: x.index_fill_(0, rows, 2),
    lambda x, rows: x.scatter_(0, rows.view(2, 2), 2),
    lambda x, rows: x.t().scatter_add_(1, rows[None], x.new_ones(1, 4)),
    lambda x, rows: x.put_(rows * 4, x.new_ones(4)),
]


@contextlib.contextmanager
def behind_a_waiting_kernel():
    """The kernel that it waits for is launched only at the end."""
    def meet(own, other, stream):
        KERNELS.launch_meet(ctypes.c_void_p(own.data_ptr()), ctypes.c_void_p(other.data_ptr()), stream)

    flags = torch.zeros(2, 64, dtype=torch.int32, device="npu")
    torch.npu.synchronize()
    meet(flags[0], flags[1], torch.npu.current_stream())
    yield
    meet(flags[1], flags[0], torch.npu.Stream())
    torch.npu.synchronize()


def test_finds_a_read_of_padding():
    """warning: .* only into the padding that PyTorch adds"""
    _C.twice(torch.ones(60, device="npu"), torch.empty(64, device="npu"))


def test_finds_the_same_line_past_the_padding():
    """error: .* past the end of its 480-byte allocation"""
    x = torch.ones(120, device="npu")
    y = torch.empty(256, device="npu")
    KERNELS.launch_twice(ctypes.c_void_p(x.data_ptr()), ctypes.c_void_p(y.data_ptr()), 136,
                         torch.npu.current_stream())


def test_finds_an_address_that_has_outlived_its_tensor():
    """error: .* of a tensor that has ended, and whose memory a later one may have"""
    x = torch.ones(64, device="npu")
    torch.npu.synchronize()
    address = x.data_ptr()
    del x
    launch_on(address)


def test_finds_a_race_with_a_builtin_operator():
    """error: (?=.*aten::fill_ on stream)(?=.*twice on stream).*nothing orders the two(?s:.*)wait_stream"""
    x, y = torch.zeros(2, 64, device="npu")
    torch.npu.synchronize()
    x.fill_(1)
    with torch.npu.stream(torch.npu.Stream()):
        _C.twice(x, y)
    torch.npu.synchronize()


def test_finds_a_race_on_one_indexed_row():
    """error: (?=.*aten::index_select on stream)(?=.*aten::index_copy on stream).*nothing orders the two"""
    on_two_streams(lambda x, even: x.index_select(0, even.clamp(max=5)),
                   lambda x, odd: x.index_copy_(0, odd, x.new_ones(4, 4)))


def test_finds_a_race_with_the_copy_that_is_indexed():
    """error: (?=.*aten::scatter on stream)(?=.*aten::fill_ on stream).*nothing orders the two"""
    on_two_streams(lambda x, even: x.scatter(0, even[None], 2), lambda x, odd: x[1].fill_(2))


def test_finds_a_race_with_a_write_that_clears_its_own_mask():
    """error: (?=.*aten::_index_put_impl_ on stream)(?=.*aten::any on stream).*nothing orders the two"""
    flags = torch.ones(8, 4, dtype=torch.bool, device="npu")
    on_two_streams(lambda x, even: flags.index_put_((flags[:, 0],), flags.new_zeros(4)),
                   lambda x, odd: flags[1].any())


def test_finds_rows_that_no_index_has_written():
    """error: .* that aten::sum read from a float32 tensor of shape .4, 2."""
    torch.empty(4, 2, device="npu").index_fill_(0, torch.tensor([0, 1, 3], device="npu"), 1).sum().item()


def test_finds_an_empty_tensor_that_is_added_to_by_index():
    """error: .* that aten::index_add read from a float32 tensor of shape .5."""
    index = torch.tensor([0, 3, 4], device="npu")
    torch.empty(5, device="npu").index_add_(0, index, torch.ones(3, device="npu"))[4].item()


def test_finds_unwritten_output_through_indices():
    """error: .* that aten::index read from a float32 tensor of shape .4, 64."""
    half_written()[[2, 3], [0, 9]].cpu()


def test_finds_a_builtin_operator_without_record_stream():
    """error: aten::mul on stream .* ends too early"""
    x = torch.ones(64).npu()
    with torch.npu.stream(torch.npu.Stream()):
        x * 2
    del x
    torch.npu.synchronize()


def test_finds_unwritten_output_through_a_comparison():
    """error: .* that aten::eq read from a float32 tensor of shape .4, 64."""
    torch.allclose(half_written(), torch.full((4, 64), 2.0, device="npu"))


def test_finds_unwritten_output_through_views():
    """error: .* that aten::add read from a float16 tensor of shape .64, 4."""
    (half_written().t().contiguous().half() + 1)[:, 2].cpu()


def test_finds_unwritten_output_through_a_join():
    """error: .* that aten::add read from a float32 tensor of shape .8, 64."""
    (torch.stack([half_written(), torch.ones(4, 64, device="npu")]) + 1).sum().item()


def test_finds_unwritten_output_through_a_count():
    """error: .* that aten::ne read from a float32 tensor of shape .4, 64."""
    torch.count_nonzero(half_written() != 2).item()


def test_finds_an_empty_factor():
    """error: .* that aten::mm read from a float16 tensor of shape .2, 2."""
    torch.ones(2, 2).half().npu().mm(torch.empty(2, 2, dtype=torch.half, device="npu")).cpu()


def test_finds_a_download_of_an_empty_tensor():
    """warning: .* which nothing has written(?s:.*)an int64 tensor of shape .3."""
    torch.empty(3, dtype=torch.int64, device="npu").cpu()


def test_finds_its_own_lines_after_an_exception():
    r"""(?s)error: (?!.*throw).* past the end of its 32-byte allocation.*kernels.asc:21"""
    with pytest.raises(ValueError, match="too many"):
        _C.twice(torch.ones(2048, device="npu"), torch.empty(2048, device="npu"))
    _C.twice(torch.ones(64, device="npu"), torch.empty(8, device="npu"))


def test_unwritten_elements_that_are_left_out():
    y = half_written()
    written = torch.arange(4, device="npu")[:, None] < 2
    assert y[:2].sum() == 256
    assert (y + 1).t().contiguous()[:, :2].eq(3).all()
    assert y.sum(1)[:2].tolist() == [128, 128]
    assert torch.where(written, y, 0).sum() == y.masked_fill(~written, 0).sum() == 256
    assert ((y == 2) | ~written).all()
    assert y[[0, 1]].max() == y.flip(0)[[0, 3]][1].max() == y[[0, 3]][0].max() == 2
    ones = torch.ones(2, 2, device="npu")
    assert torch.addmm(torch.empty_like(ones), ones, ones, beta=0).sum() == 8


def test_empty_tensors_that_are_filled_by_index_or_only_pad():
    order = torch.tensor([2, 0, 1], device="npu")
    assert torch.empty_like(order).scatter_(0, order, torch.arange(3, device="npu")).tolist() == [1, 2, 0]
    assert torch.empty_like(order).index_copy_(0, order, order).tolist() == [0, 1, 2]
    padded = torch.cat([order[None], torch.empty(0, device="npu").long(), torch.empty_like(order)[None]], -1)
    assert padded.shape == (1, 6) and padded[0, :3].sum() == 3


def test_streams_that_share_a_tensor_by_columns():
    x = torch.empty(8, 2, device="npu")
    with torch.npu.stream(torch.npu.Stream()):
        x[:, 0].fill_(1)
    x[:, 1].fill_(2)
    torch.npu.synchronize()
    assert x.sum() == 24


def test_streams_that_share_a_tensor_by_indices():
    for indexer in INDEXERS:
        on_two_streams(indexer, lambda x, odd: x[1::2].fill_(3))
        on_two_streams(lambda x, even: x[::2].fill_(3), indexer)


def test_operators_behind_a_kernel_that_waits_for_a_later_one():
    x, factor = torch.ones(8, 8, device="npu"), torch.tensor(3.0)
    with behind_a_waiting_kernel():
        y = torch.zeros_like(x)
        _C.twice(x, y)
        total = torch.cat([(y @ x).half() * factor + 0.5, x.half()]).sum(0)
        factor.zero_()
    assert total.dtype == torch.half and total.tolist() == [8 * 49.5] * 8


def test_indices_and_random_numbers_behind_such_a_kernel():
    def work(x, rows):
        torch.manual_seed(1)
        rows += 1
        drawn = [torch.rand_like(x), torch.randn(40, device="npu"), torch.randperm(5, device="npu")]
        return [x, *drawn, *(indexer(x, rows) for indexer in [*INDEXERS[:2], *INDEXERS[4:7], *INDEXERS[8:]])]

    late, prompt = ([torch.arange(32.0).view(8, 4).npu(), torch.tensor([5, 0, 2, 3]).npu()] for _ in range(2))
    with behind_a_waiting_kernel():
        results = work(*late)
    assert [each.tolist() for each in results] == [each.tolist() for each in work(*prompt)]


def test_operators_that_size_their_own_results_behind_such_a_kernel():
    def work(x, weight, rows):
        x += 1
        rows += 1
        image = F.conv2d(x.view(1, 2, 4, 4).contiguous(memory_format=torch.channels_last), weight, padding=1)
        return [image, *torch.autograd.grad(image, weight, image), F.layer_norm(x, [4]), x.median(),
                F.embedding_bag(rows, x[:, ::2], rows[:2] * 2 - 2, mode="sum"), 7 // rows, rows // rows,
                (9 - x).abs(), torch.arange(4, device="npu"), *x.cummax(0), x.logsumexp(0), x[:0] + 1,
                torch.ops.aten.adaptive_avg_pool2d.out(image.detach(), [2, 2], out=x.new_empty(0))]

    late, prompt = ([torch.arange(32.0).view(8, 4).npu(), torch.ones(3, 2, 3, 3).npu().requires_grad_(),
                     torch.tensor([0, 1, 6, 3]).npu()] for _ in range(2))
    with behind_a_waiting_kernel():
        results = work(*late)
    assert [(each.tolist(), each.stride()) for each in results] == [
        (each.tolist(), each.stride()) for each in work(*prompt)]


def test_tensors_that_end_on_their_own_stream():
    assert _C.four_times(torch.ones(64, device="npu") + 1).eq(8).all()


def test_a_tensor_whose_stream_has_waited_for_its_borrower():
    assert _C.on_side_stream(torch.ones(64, device="npu")).eq(2).all()
