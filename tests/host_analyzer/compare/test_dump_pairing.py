"""`npusan diff` pairs the operations of dumps, whatever order the ranks and streams ran in."""

import json
import zlib

import pytest
from synthetic_dump import GM, chunk, dump, launch
from tools import NPUSAN, call

ALL_REDUCE, SEND, RECV = 1, 12, 13
NO_RANK = 2**32 - 1
WITH_CHECKSUMS = chunk(1, b"program", [(b"store", 0, 0xFF, 1)], 4, 1)


def checksums(stream, read, written):
    return chunk(32, stream, *([(GM, 256, zlib.crc32(content.encode()))] for content in (read, written)))


def kernel(name, read, written, stream=1):
    begin = chunk(8, name.encode(), (b"Ascend910B1", 1, 24, 48), (1, 0, 1), stream, 1, 0, [], 0)
    return [begin, *launch(b"")[1:], checksums(stream, read, written)]


def communication(name, op, group, rank, partner, read, written):
    call = chunk(27, name, 0, op, group, rank, 1, 1, 64, 4, 0, partner, 0, [], [], [])
    return [call, checksums(1, read, written)]


def diff(folder, target, golden):
    """Each run is a list with the chunks of each dump."""
    for name, run in ("target", target), ("golden", golden):
        (folder / name).mkdir()
        for index, chunks in enumerate(run):
            (folder / name / f"{index}.npurec").write_bytes(
                dump(*chunks, begin=WITH_CHECKSUMS, version=(1, 1))
            )
    done = call(NPUSAN, "diff", folder / "target", folder / "golden", "--format", "json")
    assert done.returncode == 1, done.stdout + done.stderr
    return json.loads(done.stdout)


def test_streams_may_swap_their_numbers_and_their_order(tmp_path):
    target = (
        kernel("a", "0", "1") + kernel("b", "5", "6", 2) + kernel("a", "1", "2") + kernel("b", "6", "t", 2)
    )
    golden = (
        kernel("b", "5", "6") + kernel("b", "6", "g") + kernel("a", "0", "1", 2) + kernel("a", "1", "2", 2)
    )
    report = diff(tmp_path, [target], [golden])
    (culprit,) = report["culprits"]
    assert (report["differing"], culprit["name"], culprit["stream"], culprit["launch"]) == (1, "b", 2, 3)


def test_another_kernel_in_the_same_place_is_not_blamed(tmp_path):
    report = diff(tmp_path, [kernel("a", "0", "1")], [kernel("b", "0", "2")])
    assert (report["culprits"], report["first_difference"]["reason"]) == (
        [],
        "the golden run has b in its place",
    )


@pytest.mark.parametrize(
    "faulty, dumped, expected",
    [
        ("kernel", 3, [("k", 1)]),
        ("collective", 3, [("HcclAllReduce", rank) for rank in range(3)]),
        ("collective", 2, []),
        ("transfer", 3, [("HcclRecv", 2)]),
    ],
)
def test_ranks_are_judged_together(tmp_path, faulty, dumped, expected):
    def rank_of(x, rank):
        group = ord(x)
        made = x if (faulty, rank) == ("kernel", 1) else "made"
        total = "total" if faulty == "transfer" else x
        chunks = [chunk(26, group, 0, rank, 3, 0, []), *kernel("k", "in", made)]
        chunks += communication(b"HcclAllReduce", ALL_REDUCE, group, rank, NO_RANK, made, total)
        if rank == 0:
            chunks += communication(b"HcclSend", SEND, group, rank, 2, total, "")
        if rank == 2:
            chunks += communication(b"HcclRecv", RECV, group, rank, 0, "", x)
        return chunks

    ranks = range(dumped)
    report = diff(
        tmp_path, [rank_of("t", rank) for rank in ranks], [rank_of("g", rank) for rank in ranks[::-1]]
    )
    assert [(culprit["name"], culprit["rank"]) for culprit in report["culprits"]] == expected
