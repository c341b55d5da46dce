"""Whatever goes wrong in a run, it ends with the findings so far and a cause, and leaves nothing behind."""

import contextlib
import fcntl
import json
import os
import resource
import signal
import subprocess
import sys
import termios
from pathlib import Path

import pytest
import synthetic_dump as made
from tools import NPUSAN, Result, Workspace

OVERRUN = ["out-of-bounds"]


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("endings")).build(Path(__file__).with_name("endings.asc"))


def processes_in(folder):
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with contextlib.suppress(OSError):
            found += [int(link.parent.name)] if link.readlink() == folder else []
    return found


class Run(subprocess.Popen):
    """`npusan run` in a session of its own, with its temporary files in its working folder."""

    def __init__(self, work, *arguments, report="report.json", prepare=lambda: None, prefix=(),
                 stdin=subprocess.PIPE):
        def start():
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            prepare()

        self.folder, self.report = work.folder, work.folder / report
        super().__init__(
            [*prefix, NPUSAN, "run", f"--report=json:{report}", *map(str, arguments)], cwd=work.folder,
            env=os.environ | {"TMPDIR": str(work.folder)}, start_new_session=True, preexec_fn=start,
            text=True, stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def running(self):
        assert self.stdout.readline() == "running\n"
        return self

    def result(self):
        stdout, stderr = self.communicate(timeout=120)
        report = json.loads(self.report.read_text()) if self.report.exists() else {}
        return Result(self.returncode, report, stdout, stderr)


@pytest.fixture(autouse=True)
def nothing_is_left(work):
    yield
    stray = processes_in(work.folder)
    for process in stray:
        os.kill(process, signal.SIGKILL)
    assert stray == [] and [path.name for path in work.folder.rglob("*npusan*")] == []


def assert_found_so_far(result, cause):
    assert (result.status, result.kinds, result.report["complete"]) == (1, OVERRUN, False), result.stderr
    assert cause in result.stderr


@pytest.mark.parametrize("ending, cause", [
    ("kill", "signal 9"), ("abort", "signal 6"), ("_exit", "stop before its end"), ("wipe-ring", "signal 6")])
def test_a_kernel_that_ends_its_process(work, program, ending, cause):
    Run(work, program, ending).result().assert_incomplete(cause)
    assert_found_so_far(Run(work, program, "faulty", "return", ending).result(), cause)
    # Not even a wrapper that ignores the death hides it.
    wrapped = Run(work, "sh", "-c", f"$0 {ending}; $0 return", program)
    wrapped.result().assert_incomplete("stop before its end")


def test_a_kernel_cannot_store_over_its_ring(work, program):
    result = Run(work, program, "store-ring").result()
    assert (result.kinds, result.report["complete"]) == (OVERRUN * 2, True)
    assert [finding["count"] for finding in result.findings] == [4096, 1]


@pytest.mark.parametrize("steps", [["fork"], ["detach", "setsid", "nap"]], ids=" ".join)
def test_a_forked_child_is_checked(work, program, steps):
    result = Run(work, program, "return", *steps, "faulty", "return").result()
    assert (result.kinds, result.report["complete"], result.report["launches"]) == (OVERRUN, True, 2)


def test_a_background_job_is_checked(work, program):
    script = "$0 return; (while kill -0 $$ 2>/dev/null; do sleep 0.1; done; $0 faulty return) &"
    assert Run(work, "sh", "-c", script, program).result().kinds == OVERRUN


def test_a_daemon_is_named_and_left_alone(work, program):
    script = "(cd /; exec sleep 60) >/dev/null 2>&1 & echo $!; $0 return"
    result = Run(work, "sh", "-c", script, program).result()
    os.kill(int(result.stdout), signal.SIGKILL)
    result.assert_clean()
    assert "left sleep running" in result.report["warnings"][0]


@pytest.mark.parametrize("steps", [["loop"], ["busy"], ["fork", "setsid", "loop"]], ids=" ".join)
def test_an_interrupt_keeps_what_the_running_kernel_has_recorded(work, program, steps):
    run = Run(work, program, "faulty", *steps).running()
    run.terminate()
    assert_found_so_far(run.result(), "was interrupted")


@pytest.mark.parametrize("steps", [["loop"], ["busy"], ["fork", "setsid", "deaf", "sleep"]], ids=" ".join)
def test_timeout(work, program, steps):
    run = Run(work, "--timeout", 1, "--dump", "d.npurec", program, *steps)
    run.result().assert_incomplete("--timeout of 1 s")
    assert work.check("d.npurec").status == 3


def test_a_timeout_that_is_not_reached_changes_nothing(work, program):
    Run(work, "--timeout", 1e30, program, "return").result().assert_clean()


@pytest.mark.parametrize("option", ["--timeout", "--idle-limit", "--progress"])
def test_a_time_that_is_no_number_is_refused(work, option):
    result = Run(work, option, "nan", "echo", "ran").result()
    assert (result.status, result.stdout) == (2, "") and "'nan' is not a number" in result.stderr


def test_ctrl_c_is_not_clean_even_if_the_program_exits_with_0(work, program):
    keyboard, terminal = os.openpty()
    run = Run(work, "--dump", "d.npurec", program, "return", "polite", "sleep", stdin=terminal,
              prepare=lambda: fcntl.ioctl(0, termios.TIOCSCTTY)).running()
    os.write(keyboard, b"\x03")
    run.result().assert_incomplete("was interrupted (Interrupt)")
    assert work.check("d.npurec").status == 3
    os.close(keyboard), os.close(terminal)


def test_ignored_signals_stay_harmless(work, program):
    def ignore():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    run = Run(work, program, "read", "return", prepare=ignore).running()
    os.killpg(run.pid, signal.SIGHUP)
    run.result().assert_clean()


def test_the_analyzer_dies(work, program):
    work.write_bytes("d.npurec", made.dump(*made.CLEAN))
    result = Run(work, "--dump", "d.npurec", "sh", "-c", "setsid sleep 600 & kill -9 $PPID; wait").result()
    assert (result.status, result.report) == (3, {})
    assert "the analyzer was killed by signal 9" in result.stderr
    # The dump of an earlier run does not stand in for this one's.
    work.check("d.npurec").assert_incomplete("truncated")


def test_npusan_is_killed(work, program):
    run = Run(work, program, "faulty", "return", "deaf", "sleep").running()
    run.kill()
    result = run.result()
    assert (result.status, result.kinds, result.report["complete"]) == (-signal.SIGKILL, OVERRUN, False)


def test_the_disk_fills_under_the_dump(work, program):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))

    result = Run(work, "--dump", "d.npurec", program, "faulty", "return", prepare=small_disk).result()
    assert (result.status, result.kinds) == (2, OVERRUN) and "error: cannot write d.npurec" in result.stderr
    assert not work.check("d.npurec").report["complete"]


@pytest.mark.parametrize("option", ["--report=sarif:/dev/full", "--log-file=/dev/full"])
def test_the_disk_fills_under_a_report(work, program, option):
    result = Run(work, option, "--report=junit:later.xml", program, "faulty", "return").result()
    assert result.status == 2 and "No space left" in result.stderr and "[out-of-bounds]" in result.stderr
    assert "out-of-bounds" in (work.folder / "later.xml").read_text()


@pytest.mark.parametrize("option", ["--dump=out/d.npurec", "--report=html:out/r.html"])
def test_a_read_only_folder_is_refused_before_the_run(work, option):
    (work.folder / "out").mkdir(0o555)
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    result = Run(work, option, "echo", "ran", prefix=unprivileged).result()
    assert (result.status, result.stdout, result.report) == (2, "", {})
    assert "Permission denied" in result.stderr


def test_two_runs_in_one_folder(work, program):
    shared = ["--dump=d.npurec", "--report=html:r.html"]
    first = Run(work, *shared, program, "faulty", "return", "read", "return", report="first.json").running()
    second = Run(work, *shared, program, "return", "read", report="second.json").running()
    assert first.result().only("out-of-bounds")["count"] == 2
    second.result().assert_clean()
    work.check("d.npurec").assert_clean()


def sender(content, then=""):
    """A program that sends these bytes as its records."""
    return [sys.executable, "-c", "import os, socket, time\nlink = socket.socket(socket.AF_UNIX)\n"
            f"link.connect(os.environ['NPUSAN_SOCKET'])\nlink.sendall({content!r})\n{then}"]


@pytest.mark.parametrize("content, cause", [
    (b"", "stop before its end"),
    (made.process_begin() + made.chunk(2, 0)[:-1] + b"?", "fails its checksum"),
    (made.process_begin() + made.allocate(size=0), "cannot be checked any further"),
])
def test_a_process_whose_records_are_lost_spoils_a_clean_run(work, program, content, cause):
    Run(work, "sh", "-c", '$0 return; "$@"', program, *sender(content)).result().assert_incomplete(cause)


STUCK = made.process_begin() + made.chunk(31, b"HcclBarrier")


def test_a_rank_that_sleeps_after_a_wait_was_given_up_is_ended(work):
    result = Run(work, *sender(STUCK, "time.sleep(600)")).result()
    assert not result.report["complete"] and "then nothing happened for 5 s" in result.stderr


def test_a_rank_that_computes_after_a_wait_was_given_up_goes_on(work):
    spin = "end = time.time() + 6\nwhile time.time() < end: pass\nprint('done')"
    assert Run(work, *sender(STUCK, spin)).result().stdout == "done\n"
