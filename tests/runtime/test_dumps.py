"""Jobs with one process and one dump for each rank."""

import json
import shutil
import subprocess

import pytest
from tools import NPUSAN
from traces import Trace


def rank_table(ids):
    return json.dumps({"server_list": [{"device": [{"rank_id": rank} for rank in ids]}]})


def run_job(work, program, name, mode="fixed"):
    """Returns the dumps, and what each rank's own checker said."""
    table = work.write("table.json", rank_table(["0", "1", 2]))
    dumps = [work.folder / name / f"{rank}.npurec" for rank in range(3)]
    command = ["--", program("processes"), "_rank", mode, table]
    ranks = [
        subprocess.Popen([NPUSAN, "run", "--dump", dump, *command, str(rank)],
                         stderr=subprocess.PIPE, text=True)
        for rank, dump in enumerate(dumps)
    ]
    return dumps, [(rank.communicate(timeout=300)[1], rank.returncode) for rank in ranks]


def test_the_dumps_of_one_run_are_joined_and_no_others(work, program):
    first, alone = run_job(work, program, "first")
    second, _ = run_job(work, program, "second")
    assert alone[0][1] == 3 and "ranks 1 and 2 of group_0 are missing" in alone[0][0]
    work.check("first").assert_clean()
    work.check(*reversed(first), "second").assert_clean()
    drawn = Trace(work, "first")
    assert len(drawn.links("notify")) == len(drawn.named("Notify_Wait")) and len(drawn.notes) == 1
    assert len({(record.label, wait.label) for record, wait in drawn.links("notify")}) == 3 * 2

    def incomplete(*dumps):
        result = work.check(*dumps)
        assert (result.status, result.findings) == (3, []), result.stdout
        return result.stdout

    assert "rank 1 of group_0 are missing" in incomplete(first[0], first[2])
    assert "different runs" in incomplete(*first[:2], second[2])
    assert "twice" in incomplete(*first, shutil.copy(first[1], work.folder / "copy.npurec"))
    first[1].write_bytes(first[1].read_bytes()[:100000])
    assert "1.npurec is truncated" in incomplete(*first)


def test_ranks_in_inner_runs_are_joined_by_the_outer_run(work, program):
    table = work.write("table.json", rank_table([0, 1, 2]))
    rank = f"{NPUSAN} run $0 _rank fixed {table}"
    script = f"{rank} 0 & first=$!; {rank} 1 & {rank} 2 && wait $first && wait $!"
    work.run("sh", arguments=["-c", script, program("processes")]).assert_clean()


def test_a_mismatch_shows_when_the_dumps_are_joined(work, program):
    dumps, _ = run_job(work, program, "job", "faulty")
    assert work.check(*dumps).only("collective-mismatch")["count"] >= 600


@pytest.mark.parametrize("table, cause", [
    (rank_table([0, 2]), "has 2 ranks, and no rank_id 1"),
    ("{}", "has no rank_id"),
    ('{"server_list": [', "is not JSON"),
    (rank_table(range(257)), "limit is 256 ranks"),
    ("\ufeff" + rank_table([0, 1]), "waits for rank 1, which never makes"),
], ids=["gap", "empty", "cut", "large", "absent rank"])
def test_a_job_that_cannot_start_says_why(work, program, table, cause):
    result = work.run(program("processes"), "--idle-limit", 0.3,
                      arguments=["_rank", "fixed", work.write("table.json", table), 0])
    assert result.status in (1, 3) and cause in result.stderr
