"""An output is this run's and whole, or its failure is told."""

import json
import re
import stat

import pytest
from tools import NPUSAN, call

OVERRUN = ["out-of-bounds"]
FORMATS = call(NPUSAN, "--complete", "check", "--report", "").stdout.split()
EVERY_REPORT = " ".join(f"--report {format}:out/{format}" for format in FORMATS)


def test_every_output_replaces_its_own_kind_and_leaves_nothing_else(sh):
    for steps, status in [("bad", 1), ("", 0), ("bad", 1)]:
        sh(f"npusan run {EVERY_REPORT} --dump out/dump -- ./prog {steps}", status)
        sh("npusan timeline out/dump -o out/timeline", 0)
    assert sorted(path.name for path in (sh / "out").iterdir()) == sorted([*FORMATS, "dump", "timeline"])
    assert sh.kinds("out/json") == OVERRUN


def test_a_replaced_file_keeps_its_links_and_mode(sh):
    sh("ln -s b.json link.json; ln -s good.npurec link.npurec; chmod 600 b.json; chmod 664 good.npurec", 0)
    sh("umask 022; npusan run --report json:link.json --dump link.npurec -- ./prog bad", 1)
    assert (sh / "link.json").is_symlink() and (sh / "link.npurec").is_symlink()
    assert [stat.S_IMODE((sh / name).stat().st_mode) for name in ("b.json", "good.npurec")] == [0o600, 0o664]
    assert sh.kinds("b.json") == OVERRUN
    sh("npusan check good.npurec", 1)


@pytest.mark.parametrize("name", ["-", "/dev/stdout", "/proc/self/fd/1"])
@pytest.mark.parametrize("command", ["check bad.npurec --report json:{}", "run --report json:{} ./prog bad"])
def test_standard_output_is_appended_to(sh, command, name):
    sh(f"echo earlier > log; npusan {command.format(name)} >> log", 1)
    first, rest = (sh / "log").read_text().split("\n", 1)
    assert first == "earlier" and len(json.loads(rest)["findings"]) == 1 and not (sh / "-").exists()


def test_a_dump_on_standard_output_is_free_of_what_the_program_prints(sh):
    done = sh("npusan run --dump - -- ./prog name good 2>log | npusan check /dev/stdin", 0)
    assert "2 kernel runs" in done.stdout and (sh / "log").read_text().startswith("./prog\n")


def test_a_log_file_that_is_also_standard_error_keeps_both(sh):
    sh("npusan run --log-file log -- sh -c 'echo mine >&2; ./prog bad' 2> log", 1)
    assert re.match(r"mine\n.*\[out-of-bounds\]", (sh / "log").read_text())


def test_closed_standard_streams_spoil_no_file(sh):
    sh("npusan run --dump c.npurec -- ./prog bad 2>&-", 1)
    sh("npusan check c.npurec --report json:c.json >&-", 1)
    assert (sh.kinds("c.json"), sh.report("c.json")["complete"]) == (OVERRUN, True)
    sh("npusan run -- ./prog name good name >&-", 0)
    sh("npusan run -- sh -c './prog name good name >&- <&-'", 0)
    sh("./prog name good name <&- >&- 2>&-", 0)


@pytest.mark.parametrize("command", [
    "run -- ./prog 2>/dev/full", "run --progress 1e-9 --report json:r -- ./prog 2>/dev/full",
    "run --padding 1 --report json:- -- ./prog 2>/dev/full", "timeline good.npurec -o t 2>/dev/full",
    "check absent 2>/dev/full", "check good.npurec --report json >&-", "print good.npurec >&-",
    "timeline good.npurec -o /dev/full", "run --dump /dev/full -- ./prog",
    *(f"{command} >/dev/full" for command in (
        "check good.npurec", "print good.npurec", "info good.npurec", "diff good.npurec bad.npurec",
        "explain", "--help", "--version"))])
def test_no_output_fails_silently(sh, command):
    done = sh(f"npusan {command}", 2)
    assert "2>" in command or "cannot write" in done.stderr


def test_a_pipe_without_a_reader_costs_no_other_report(sh):
    sh("exec 3> >(true); wait $!; npusan run --dump /dev/fd/3 -- ./prog", 2, "Broken pipe")
    sh("exec 3> >(true); wait $!; npusan check bad.npurec --report json:r >&3", 2, "Broken pipe")
    assert sh.kinds("r") == OVERRUN


@pytest.mark.parametrize("rest, status", [
    ("-- ./typo", 2), ("--baseline absent.json -- ./prog", 2), ("--nosuch -- ./prog", 2),
    ("--dump prog -- ./prog", 2), ("-- sh -c 'kill -9 $PPID; sleep 600'", 3)])
def test_no_earlier_report_passes_for_this_one_and_no_baseline_is_lost(sh, rest, status):
    sh(f"npusan run {EVERY_REPORT} -- ./prog bad", 1)
    baseline = (sh / "out/json").read_text()
    sh(f"npusan run {EVERY_REPORT} {rest}", status)
    assert sorted(path.name for path in (sh / "out").iterdir()) == ["json.previous", "suppressions.previous"]
    assert (sh / "out/json.previous").read_text() == baseline


def test_a_check_that_finds_no_dump_leaves_no_earlier_report(sh):
    sh("mkdir empty; npusan check empty --report json:b.json", 2, "kept as b.json.previous")
    assert not (sh / "b.json").exists()


def test_a_failed_output_does_not_withdraw_this_runs_others(sh):
    sh("npusan check bad.npurec --report json:b.json --report sarif:/dev/full", 2, "No space left")
    assert sh.kinds("b.json") == OVERRUN


@pytest.mark.parametrize("cleaning", ["rm -rf out; mkdir out", "rm -rf out", "mv out gone"])
def test_outputs_survive_a_script_that_cleans_their_folder(sh, cleaning):
    outputs = "--dump out/d.npurec --report json:out/r.json --report html:out/r.html"
    sh(f"npusan run {outputs} -- sh -c './prog bad; {cleaning}; ./prog'", 1)
    sh("npusan check out/d.npurec --report json:again.json", 1)
    assert sh.report("again.json") == sh.report("out/r.json") and sh.report("again.json")["launches"] == 3


@pytest.mark.parametrize("how", [">", ">>"])
def test_a_dump_that_the_program_overwrites_is_told(sh, how):
    sh(f"npusan run --dump d.npurec -- sh -c './prog; echo oops {how} d.npurec'", 2, "was overwritten")


def test_each_process_can_have_its_own_files(sh):
    options = "--dump out/%p.npurec --report json:out/%p.json"
    sh(f"NPUSAN_OPTIONS='{options}' sh -c './prog bad; ./prog; ./prog'", 0)
    assert sorted(sh.kinds(path) for path in sh.folder.glob("out/[0-9]*.json")) == [[], [], OVERRUN]
    sh("npusan check out", 1, "from 3 dumps")


@pytest.mark.parametrize("suite", ["./prog bad; ./prog", "./prog bad & ./prog & wait"])
def test_two_programs_with_one_name_keep_both_files(sh, suite):
    options = "--dump out/o.npurec --report json:out/o.json"
    sh(f"export NPUSAN_OPTIONS='{options}'; {suite}", 0, "put %p in the name")
    assert sorted(sh.kinds(path) for path in sh.folder.glob("out/*.json")) == [[], OVERRUN]
    sh("npusan check out", 1, "from 2 dumps")


def test_a_run_that_overlaps_another_keeps_its_files(sh):
    run = "npusan run --dump out/d.npurec --report json:out/r.json --"
    first = f"rm -f go up; mkfifo go up; {run} ./prog bad read < go > up & exec 3> go; read < up"
    for _ in range(3):
        sh(f"{first}; {run} ./prog; exec 3>&-; wait", 0)
        assert sorted(sh.kinds(path) for path in sh.folder.glob("out/*.json")) == [[], OVERRUN]
        sh("npusan check out", 1, "from 2 dumps")


def test_the_command_line_wins_over_the_environment(sh):
    sh("NPUSAN_OPTIONS='--dump a --report json:r' npusan run --dump b --report json:r -- ./prog", 0)
    assert [(sh / name).exists() for name in ("a", "b", "r")] == [False, True, True]


@pytest.mark.parametrize("format, option", [("json", "--baseline"), ("suppressions", "--suppressions")])
def test_the_program_can_read_the_file_that_its_run_regenerates(sh, format, option):
    sh(f"npusan run --report {format}:known -- ./prog bad", 1)
    before = sh.files()
    done = sh(f"npusan run --report {format}:known -- sh -c 'npusan run {option} known ./prog bad'", 1)
    assert "cannot read" not in done.stderr and sh.files().keys() == before.keys()
    sh(f"npusan run {option} known ./prog bad", 0)


def test_a_log_that_starts_like_a_source_is_replaced(sh):
    sh("npusan check bad.npurec --log-file log; sed -i '1s/^[^:]*/template <1>.asc/' log", 0)
    sh("npusan check bad.npurec --log-file log", 1)


def test_a_report_on_standard_output_is_free_of_what_the_program_prints(sh):
    done = sh("npusan run --report json:- ./prog name", 0, "./prog\n")
    assert json.loads(done.stdout)["complete"]


def test_one_withdrawn_file_is_kept_until_the_next_success(sh):
    for _ in range(2):
        sh("cp b.json r; npusan run --report json:r ./typo", 2, "kept as r.previous\n")
    sh("npusan run --baseline r.previous --report json:r ./prog && test -e r.previous", 0)
    sh("npusan run --report json:r ./prog", 0)
    assert not list(sh.folder.glob("r.*"))
    sh("mv r r.previous; npusan run --report json:r ./prog && test -e r.previous", 0)


def test_a_refused_command_withdraws_a_report_behind_a_link_or_named_twice(sh):
    sh("ln -s real.xml link.xml; npusan check good.npurec --report junit:link.xml --report json:r", 0)
    sh("npusan check good.npurec --report junit:link.xml --report json:r --report sarif:r", 2, "r ")
    assert [(sh / name).exists() for name in ("real.xml", "r", "r.previous")] == [False, False, True]


def test_inner_runs_leave_the_files_of_the_environment_to_the_outer_run(sh):
    inner = 'npusan run ./prog bad; NPUSAN_OPTIONS="$NPUSAN_OPTIONS --report json:own" ./prog'
    sh(f"NPUSAN_OPTIONS='--dump out/d.npurec --report=json:out/%p.json' npusan run -- sh -c '{inner}'", 1)
    assert len(list(sh.folder.glob("out/*"))) == 2 and sh.kinds("own") == []
    sh("npusan check out", 1, "3 kernel runs from 1 dump")
