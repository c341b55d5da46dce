"""Status 0 means that everything was checked, whatever a script does to hide a process or its failure."""

import os
import signal
import sys

import pytest
from tools import NPUSAN, SANITIZER, call

FOUND = "[out-of-bounds]"
NOBODY = "setpriv --reuid=65534 --regid=65534 --clear-groups"


def suite(script, options=""):
    return f"npusan run {options} -- sh -c './prog; {script}; true'"


@pytest.mark.parametrize("hidden", [
    "env -i ./prog", "NPUSAN_SOCKET= ./prog", "NPUSAN_SOCKET=/dev/null ./prog", "rm -r tmp/*; ./prog",
    "env -i $0 run ./prog", "setsid -f env -i ./prog"])
@pytest.mark.parametrize("step, status", [("good", 0), ("bad", 1)])
def test_a_process_that_has_lost_its_way_is_checked(sh, hidden, step, status):
    script = f"./prog; {hidden} $1; true"
    sh(f"mkdir tmp; TMPDIR=tmp npusan run --report json:r -- sh -c '{script}' {NPUSAN} {step}", status)
    assert (sh.report("r")["launches"], sh.report("r")["complete"]) == (3, True)


@pytest.mark.parametrize("start", ["env -i", "NPUSAN_OPTIONS=--leak-check"])
def test_it_gets_the_settings_of_the_run(sh, start):
    assert sh(suite(f"{start} ./prog soc", "--soc Ascend910B4"), 0).stdout == "Ascend910B4\n"


@pytest.mark.skipif(bool(SANITIZER), reason="another user cannot write the sanitizer's log")
def test_a_child_of_another_user_is_checked(sh):
    if call(*NOBODY.split(), "test", "-x", NPUSAN).returncode != 0:
        pytest.skip("this needs root, and a build that other users can read")
    sh(suite(f"{NOBODY} /proc/self/fd/3 bad 3<prog"), 1, FOUND)
    sh(suite(f"{NOBODY} /proc/self/fd/3 good 3<prog"), 0, "3 kernel runs")


def test_a_process_that_cannot_reach_the_run_spoils_it(sh):
    sh(suite("./prog no-descriptors", "--dump d.npurec"), 3, "could not reach npusan")
    sh("npusan check d.npurec", 3, "could not reach npusan")


def test_so_does_one_with_no_environment_and_another_network(sh):
    if call("unshare", "-n", "true").returncode != 0:
        pytest.skip("this needs a network namespace")
    sh(suite("unshare -n env -i ./prog bad"), 3, "could not reach npusan")


@pytest.mark.parametrize("socket", ["", "/gone/records"])
def test_a_program_whose_run_is_not_there_checks_itself(sh, socket):
    sh(f"NPUSAN_SOCKET={socket} ./prog bad", 1, FOUND)


@pytest.mark.parametrize("inner, cause", [
    ("npusan run --timeout 0.5 -- ./prog sleep bad", "inner run of ./prog: the --timeout of 0.5 s"),
    ("npusan run npusan run --timeout 0.5 -- ./prog sleep bad", "the --timeout of 0.5 s"),
    ("npusan run -- ./typo", "cannot run ./typo"),
    ("npusan run -- true", "inner run of true: no instrumented kernel ran"),
    ("npusan run --kernel-name typo -- ./prog", "no launch matches --kernel-name typo"),
    ("NPUSAN_OPTIONS=--nosuch ./prog bad", "--nosuch"),
    ("NPUSAN_OPTIONS=--leak-check ./prog leak", "errors with --leak-check, which the outer run lacks"),
    ('npusan run -- sh -c "./prog; kill -9 \\$PPID"', "did not get to its end"),
])
def test_an_inner_runs_gaps_reach_the_outer_run_and_its_dump(sh, inner, cause):
    sh(suite(inner, "--dump d.npurec --report json:live"), 3)
    sh("npusan check d.npurec --report json:replayed", 3, cause)
    assert sh.report("live") == sh.report("replayed")


def test_a_timeout_excuses_only_the_processes_that_it_ends(sh):
    ended = "npusan run --leak-check --timeout 0.5 -- ./prog leak sleep"
    sh(ended, 3, "0 errors")
    sh(suite(ended, "--leak-check"), 3)
    sh(suite(f"{ended}; ./prog leak", "--leak-check --report json:r"), 1)
    assert [finding["count"] for finding in sh.report("r")["findings"]] == [1]


def test_a_complete_inner_run_leaves_no_gap(sh):
    sh(suite("npusan run --confirm ./prog; npusan run --help; npusan check good.npurec"), 0, "2 kernel runs")


def test_a_job_that_launches_after_the_program_has_ended_is_checked(sh):
    """It sleeps past the quarter of the limit after which a daemon is left."""
    job = 'setsid sh -c "sleep 1.3; cd bld; ./t1 bad" &'
    sh(f"mkdir bld; cp prog bld/t1; npusan run --idle-limit 4 -- sh -c './prog; {job}'", 1, FOUND)


def left_behind(sh, command, status, says, ready=""):
    """The command waits for the end of the pipe `stay`."""
    os.mkfifo(sh / "stay")
    stay = os.open(sh / "stay", os.O_RDWR)
    (sh / "suite.sh").write_text(f"{command} < stay > /dev/null 2>&1 &\necho $! > pid\n{ready}\n./prog\n")
    try:
        sh("npusan run --idle-limit 0.6 --fail-on warning --dump d.npurec -- sh suite.sh", status, says)
        sh("npusan check d.npurec", status)
        os.kill(int((sh / "pid").read_text()), signal.SIGCONT)  # it has been left alone
    finally:
        os.close(stay)


@pytest.mark.parametrize("job", ["(read line && ./prog bad)", "setsid sh -c 'read line'"])
def test_a_job_that_is_still_to_launch_leaves_the_check_incomplete(sh, job):
    left_behind(sh, job, 3, "may yet launch a kernel")


def test_a_server_does_not_fail_a_suite(sh):
    server = "import socket; s = socket.socket(1); s.bind('server'); s.listen(); open('up', 'w'); input()"
    os.mkfifo(sh / "up")
    left_behind(sh, f'({sys.executable} -c "{server}"; true)', 0, "the program left", ready="exec 3< up")


def test_nor_does_a_wrapper_around_a_harmless_program(sh):
    left_behind(sh, "timeout 60 cat", 0, "the program left")


@pytest.mark.parametrize("limit, first, status, says", [
    ("-n", "good", 3, "raise `ulimit -n`"), ("-n", "bad", 1, FOUND), ("-Sn", "good", 0, "42 kernel runs")])
def test_more_processes_than_descriptors(sh, limit, first, status, says):
    # Each says that it runs or has ended. Their input ends only when npusan has taken enough of their
    # connections, for it needs few descriptors to read processes that have ended.
    start = "for n in $(seq 40); do (./prog read <&3 || echo) & done"
    taken = "for n in $(seq 600); do grep -q turned.away d && break; sleep 0.05; done;" * (limit == "-n")
    script = f"./prog {first}; mkfifo go; ({start}) 3<go | (exec 4>go; head -n 40; {taken} exec 4>&-; cat)"
    sh(f"ulimit {limit} 32; npusan run --dump d -- sh -c '{script}'", status, says)


def test_a_program_started_through_a_link_keeps_that_name(sh):
    for start in ("", "npusan run --"):
        assert sh(f"ln -sf prog avlink; {start} ./avlink name", 0).stdout == "./avlink\n"
