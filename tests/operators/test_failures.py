"""`npusan op` when an operator's code misbehaves, when it is ended early, and when it cannot write."""

import json
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from miniature_operators import PROJECTS
from tools import BUILD, NPUSAN, call

ROW_SCALE = PROJECTS / "repository/norm/row_scale"
# With -DFAULTY, the number of rows of 7 chooses what goes wrong.
ABORTS, PRINTS, SLEEPS, EXITS, FORKS, READS, IS_KILLED, KERNEL_HANGS = ([rows, 7] for rows in range(9, 17))
CRASHES_LATE, OVERRUNS, IS_RIGHT = [17, 7], [1, 71], [4, 7]


def cases(work, *shapes):
    listed = [{"inputs": {"x": shape, "factors": shape[1:]}} for shape in shapes]
    return ["-DFAULTY", "--cases", work.write("cases.json", json.dumps(listed))]


def below(process):
    """The process and all its descendants, each with the file name of its program."""
    children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    name = Path(f"/proc/{process}/cmdline").read_text().split("\0")[0]
    return [(process, Path(name).name), *(each for child in children for each in below(int(child)))]


def test_host_code_that_fails_is_a_finding_and_a_baseline_covers_it(op, work):
    options = cases(work, ABORTS, EXITS, IS_RIGHT)
    result = op("row_scale", *options)
    assert sorted(each["message"] for each in result.findings) == [
        "the host code aborts, or throws an exception", "the host code ends the process"]
    assert result.report["launches"] == 1
    known = work.write("known.json", json.dumps(result.report))
    op("row_scale", *options, "--baseline", known).assert_clean()
    hidden = work.run("sh", arguments=["-c", '"$@"; true', "sh", NPUSAN, "op", ROW_SCALE, *options])
    hidden.assert_incomplete("it found a tiling-fault")


def test_host_code_that_never_returns_is_a_finding(op, work):
    result = op("row_scale", *cases(work, PRINTS, IS_RIGHT))
    assert "does not return" in result.only("tiling-fault")["message"] and result.report["launches"] == 1
    asleep = op("row_scale", *cases(work, SLEEPS), "--timeout", 2).only("tiling-fault")
    assert "does not return" in asleep["message"]
    assert asleep["sites"][0]["stack"][0]["function"] == "misbehave"


def test_guessing_ends_if_host_code_never_returns_for_any_guess(op):
    result = op("row_scale", "-DASLEEP", "--timeout", 1, "--budget", 1)
    assert "does not return" in result.only("tiling-fault")["message"]
    assert result.report["operators"][0]["tilings"] < 10  # the first guesses


def test_host_code_that_never_loads_is_refused(op, copy):
    (copy / "op_host/more.cpp").write_text("#include <unistd.h>\nint never = pause();\n")
    result = op(copy)
    assert result.status == 2 and "has not loaded after 30 s" in result.stderr, result.stderr


@pytest.mark.usefixtures("op")
def test_host_code_may_fork_and_gets_no_input(work):
    silent, held = os.pipe()
    done = call(NPUSAN, "op", ROW_SCALE, *cases(work, FORKS, READS, IS_RIGHT, [30, 7]), stdin=silent)
    os.close(silent), os.close(held)
    assert done.returncode == 0 and "of 4 kernel runs" in done.stderr, done.stderr


def test_a_crash_after_the_host_code_has_returned_does_not_end_the_search(op, work):
    result = op("row_scale", *cases(work, CRASHES_LATE, IS_RIGHT))
    assert "crashes" in result.only("tiling-fault")["message"]
    assert result.report["complete"] and result.report["launches"] == 1


def test_host_code_that_is_killed_is_not_at_fault(op, work):
    op("row_scale", *cases(work, IS_KILLED, IS_RIGHT)).assert_incomplete("host code of RowScale was killed")


def test_a_stated_case_that_hangs_is_ended(op, work):
    op("row_scale", *cases(work, KERNEL_HANGS), "--timeout", 2).assert_incomplete("the --timeout of 2 s in")


@pytest.mark.usefixtures("op")
@pytest.mark.parametrize("program, place, sent, kinds, cause", [
    ("npusan", 0, signal.SIGTERM, ["out-of-bounds"], "interrupted (Terminated), so the search was cut short"),
    ("npusan", 0, signal.SIGKILL, ["out-of-bounds"], "so the search was cut short"),
    ("npusan-op", 0, signal.SIGKILL, [], "the search was killed by signal 9"),
    ("npusan", -1, signal.SIGKILL, [], "a process that ran cases of RowScale was killed")])
def test_whichever_process_is_ended_a_report_is_all_that_is_left(work, program, place, sent, kinds, cause):
    options = [*cases(work, OVERRUNS, KERNEL_HANGS), "-j1", "--report", "json"]
    temporary = work.folder / "tmp"
    temporary.mkdir()
    with subprocess.Popen([NPUSAN, "op", ROW_SCALE, *options], stdout=subprocess.PIPE, cwd=work.folder,
                          stderr=subprocess.STDOUT, env=os.environ | {"TMPDIR": "tmp"}) as running:
        while running.poll() is None and not any(map(os.path.getsize, temporary.glob("*/*.outcomes"))):
            time.sleep(0.02)
        processes = below(running.pid)
        os.kill([process for process, name in processes if name == program][place], sent)
        report = json.loads(running.communicate(timeout=25)[0])
    assert [each["kind"] for each in report["findings"]] == kinds
    assert cause in report["incomplete"][0] and running.returncode in (1 if kinds else 3, -signal.SIGKILL)
    assert not list(temporary.glob("npusan-*"))
    assert {name for process, name in processes if Path(f"/proc/{process}/exe").exists()} <= {"npusan"}


@pytest.mark.usefixtures("op")
def test_a_file_that_cannot_be_written_is_named_and_not_kept(work):
    done = call(NPUSAN, "op", ROW_SCALE, env=os.environ | {"XDG_CACHE_HOME": str(work.folder)},
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300)))
    assert done.returncode == 2 and "File too large" in done.stderr, done.stderr
    assert not list((work.folder / "npusan").iterdir())


def test_any_name_of_a_folder_comes_back_in_the_repeat_command(op, work):
    name = os.fsdecode(b"-it's\n\xff;$a")
    (work.folder / name).symlink_to(ROW_SCALE)
    result = op(*cases(work, OVERRUNS), "--", name)
    assert result.report["complete"], result.stderr
    again = call("bash", "-c", result.only("out-of-bounds")["repeat"], cwd=work.folder,
                 env=os.environ | {"PATH": f"{BUILD}/bin:{os.environ['PATH']}"})
    assert again.returncode == 1 and "[out-of-bounds]" in again.stderr, again.stderr
