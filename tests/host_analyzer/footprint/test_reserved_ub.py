"""The 950 keeps the top 8 KiB of its UB from kernels, unless options of the compiler free them."""

import pytest
from tools import kernel_program

LIBRARY, SPILLS = "--cce-disable-asc-reserved-ubuf", "--cce-disable-vf-stack-reserved-ubuf"


@pytest.mark.parametrize("options, kib", [([], 248), ([SPILLS], 254), ([LIBRARY, SPILLS], 256)])
def test_the_last_usable_word_and_the_next(work, options, kib):
    body = f"*UB(int, {kib} * 1024 - 4) = 1;\n*UB(int, {kib} * 1024) = 1;"
    finding = work.sanitize(kernel_program(body), "--npu-arch=dav-3510", *options).only("out-of-bounds")
    assert (finding["address"], finding["count"]) == (kib * 1024, 1)
