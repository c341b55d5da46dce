"""msSanitizer's options, and the comforts of a terminal."""

import os
import pty
import re
import subprocess

import pytest
from tools import BUILD, NPUSAN, ROOT, call, kernel_program

NEEDLESS = ["--cache-size 200", "--padding=64", "--max-debuglog-size 10", "--demangle simple",
            "--trace-non-default-spr-reg vector", "--check-dcci yes", "--check-cross-npu-races yes"]


def test_mssanitizer_command_line(faults, tmp_path):
    log = tmp_path / "log"
    options = f"-t racecheck --tool=memcheck --log-file {log} --log-level error --full-backtrace no"
    done = call(NPUSAN, *options.split(), *" ".join(NEEDLESS).split(), faults.program)
    *notes, summary = done.stderr.splitlines()
    explained = [re.fullmatch(r"npusan: note: (\S+) is not needed: .+", note)[1] for note in notes]
    assert sorted(explained) == sorted(re.split("[ =]", option)[0] for option in NEEDLESS)
    assert done.returncode == 1 and summary.startswith("npusan: 2 errors, 1 warning")
    assert re.findall(r"\[([a-z-]+)\]$", log.read_text(), re.M) == ["race", "out-of-bounds"]


def test_leak_and_unused_memory_switches(work):
    leak = "Device device; void* lost; aclrtMalloc(&lost, 512, ACL_MEM_MALLOC_HUGE_FIRST);"
    program = work.build(kernel_program("").replace("Device device;", leak))
    for option, kind in [("--leak-check", "leak"), ("--check-unused-memory", "unused-memory"),
                         ("--check-device-heap", "leak"), ("--check-cann-heap", "leak")]:
        for value in ("", "=yes", " yes", "=no", " no"):
            report = call(NPUSAN, *(option + value).split(), program).stderr
            assert (f"[{kind}]" in report) == ("no" not in value)


def test_each_spelling_of_version():
    printed = {call(NPUSAN, *words, option).stdout
               for words in ([], ["run"]) for option in ("-V", "-v", "--version")}
    assert len(printed) == 1 and printed.pop().startswith("npusan ")


def test_the_programs_own_arguments_are_untouched():
    arguments = ["--leak-check", "yes", "--", "-t", "--help"]
    for start in (["echo", "x"], ["--leak-check", "echo", "x"], ["run", "--", "echo", "x"]):
        assert call(NPUSAN, *start, *arguments).stdout.split() == ["x", *arguments]


def test_options_from_the_environment(faults):
    done = call(faults.program, env=os.environ | {"NPUSAN_OPTIONS": "--kernel-name clean --leak-check no"})
    assert done.returncode == 0 and "0 errors" in done.stderr


@pytest.mark.parametrize("words, cause", [
    ("--frobnicate true", "--frobnicate"),
    ("--block-id -1 true", "'-1' is not a whole number"),
    ("--leak-check=maybe true", "maybe"),
    ("--tool memchek true", "memchek"),
    ("--report pdf true", "not 'pdf'"),
    ("--report json: true", "needs a file"),
    ("--report json:/dev/null/x true", "cannot write /dev/null/x"),
    ("--tool memcheck", "no program"),
    ("explain rase", "unknown kind 'rase'"),
])
def test_bad_usage(words, cause):
    done = call(NPUSAN, *words.split())
    assert done.returncode == 2 and cause in done.stderr


def test_version_and_help():
    assert re.fullmatch(r"npusan \d+\.\d+\.\d+\n", call(NPUSAN, "-v").stdout)
    assert "Examples:" in call(NPUSAN, "--help").stdout


def test_explain():
    kinds = [line.split()[0] for line in call(NPUSAN, "explain").stdout.splitlines()]
    assert "race" in kinds
    for kind in kinds:
        text = call(NPUSAN, "explain", kind).stdout
        assert text.startswith(f"{kind}: ") and "fix: " in text


def on_terminal(*command, **environment):
    reader, writer = pty.openpty()
    subprocess.run(command, stdout=writer, env=os.environ | {"TERM": "xterm"} | environment, timeout=60)
    text = os.read(reader, 4096).decode()
    os.close(reader)
    os.close(writer)
    return text


def test_colour_is_for_terminals_only(faults, tmp_path):
    command = [NPUSAN, "check", faults.dump, "--print-limit=1", "--report", f"text:{tmp_path}/file"]
    assert "\x1b[" in on_terminal(*command)
    assert "\x1b" not in (tmp_path / "file").read_text()
    assert "\x1b" not in on_terminal(*command, NO_COLOR="1") + call(*command).stdout
    assert "\x1b[" in call(*command, "--color=always").stdout


def test_progress(faults):
    assert "npusan: checking: " in call(NPUSAN, "check", faults.dump, "--progress=1e-12").stderr
    assert call(NPUSAN, "check", faults.dump, "--progress=0").stderr == ""


@pytest.mark.parametrize("typed, offered", [
    ("ch", ["check"]),
    ("check --sup", ["--suppressions"]),
    ("--tool r", ["racecheck"]),
    ("run --fail-on =", ["error", "warning"]),
    ("run --report = s", ["sarif", "suppressions"]),
    ("explain inv", ["invalid-operand", "invalid-free"]),
    ("run ./program --", []),
    ("check --baseline ''", []),
])
def test_bash_completion(typed, offered):
    script = f"""source scripts/completion.bash
        COMP_WORDS=(npusan {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _npusan {BUILD}/bin/npusan; echo "${{COMPREPLY[@]}}" """
    assert call("bash", "-c", script, cwd=ROOT).stdout.split() == offered
