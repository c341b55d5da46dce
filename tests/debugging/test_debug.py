"""`npusan debug`, driven through standard input."""

import os
import re
import shutil
from pathlib import Path

import pytest
from miniature_operators import PROJECTS
from tools import FIXTURE_LIBRARY, NPUSAN, call

SOURCE = Path(__file__).with_name("faults.asc")


def place_of(comment):
    (number,) = [i for i, line in enumerate(SOURCE.read_text().splitlines(), 1) if line.endswith(comment)]
    return f"faults.asc:{number}"


def debug(work, *arguments, commands=(), command="debug", **options):
    done = call(NPUSAN, command, *arguments, input="".join(f"{each}\n" for each in commands), cwd=work.folder,
                timeout=120, **options)
    done.values = re.findall(r"\$\d+ = (.*)", done.stdout)
    done.said = done.stdout + done.stderr
    return done


@pytest.fixture
def program(work):
    return work.build(SOURCE, "-g", "-O2")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_it_stops_in_the_38th_iteration_and_at_each_side_of_a_race(work, level):
    program = work.build(SOURCE, "-g", level)
    done = debug(work, "--", program, "overrun", commands=[
        "print whole", "up", "print i", "print block", "print span", "print target == scarce", "print count"])
    span = "{first = 2368, count = 64}"
    assert (done.returncode, done.values) == (1, [span, "37", "5", span, "true", "64"]), done.said
    assert "stopped before finding 1 [out-of-bounds]: write by copy_ubuf_to_gm on aiv5" in done.stdout
    assert place_of("the overrun") in done.stdout and "with -g" not in done.stdout

    done = debug(work, "--", program, "race", commands=["print turn", "continue", "print turn", "continue"])
    assert done.values == ["3", "7"], done.said
    assert done.stdout.index(place_of("the write")) < done.stdout.index(place_of("the read"))
    assert "exited normally" in done.stdout


def test_a_finding_and_a_side_can_be_chosen_under_a_script_with_awkward_names(work, program):
    awkward = shutil.copy(program, work.folder / "a b\"; $(touch made) 'c'\nquit")
    script = ["sh", "-c", '"$0" none && "$0" "$1"', awkward, "overrun race `touch made`"]
    done = debug(work, "--finding", 2, "--side", 1, "--ring-size", 512, "--", *script,
                 commands=["print turn"])
    assert done.values == ["7"] and not (work.folder / "made").exists(), done.said
    for option, message in [("--finding", "there is no finding 3"), ("--side", "has only 2 sides")]:
        done = debug(work, option, 3, "--", program, "race")
        assert done.returncode == 2 and message in done.stderr


def test_it_prints_undefined_lanes_pipes_and_flags(work, program):
    done = debug(work, "--", program, "undefined", commands=[
        "npusan tensor tile, 10", "npusan ub 256 + 28, 2, uint32_t", "npusan tensor gm + 126, 3",
        "npusan pipes", "npusan ub", "npusan memory L0C, 0", "npusan tensor 5", "continue", "npusan pipes"])
    words = " ".join(done.said.split())
    for expected in ["UB [0x100, 0x128): 10 of float, 2 undefined (?) [ 0] 0 1 2 3 4 5 6 7 [ 8] ? ?",
                     "[0] 1088421888 ?", "1 outside the buffer (-) [0] 126 127 -",
                     "flag MTE2→S #0 clear; 1 set", "flag V→MTE3 #1 set; 1 set", "flag MTE3→MTE2 #2 awaited",
                     f"{place_of('holds its pipe up')}, with 1 instruction behind it",
                     "Usage: npusan ub ADDRESS", "aiv0 has no L0C", "is no tensor", "the program has ended"]:
        assert expected in words, done.said


def test_it_prints_the_librarys_tensors_at_a_breakpoint_too(work):
    program = work.build(Path(__file__).with_name("tensors.asc"), "-g", "-O2", "--ascendc", FIXTURE_LIBRARY)
    done = debug(work, "--", program, commands=["npusan tensor local", "npusan tensor global, 2",
                                                "break tensors.asc:19", "continue", "npusan tensor local"])
    words = " ".join(done.said.split())
    assert "16 of float, 8 undefined (?) [ 0] 0 1 2 3 4 5 6 7 [ 8] ? ? ? ? ? ? ? ?" in words, done.said
    assert "2 of float, 0 undefined (?) [0] 0 1" in words and "16 of float, 0 undefined" in words, done.said


def test_it_says_what_is_missing(work, program):
    plain = debug(work, "--", work.build(SOURCE, "-O0", name="plain"), "overrun")
    assert place_of("the overrun") in plain.stdout and "compile it with -g" in plain.stdout, plain.said
    for argument, status in [("none", 0), ("host", 1)]:
        done = debug(work, "--", program, argument)
        assert done.returncode == status and "gdb was not started" in done.stderr
    done = debug(work, "--", program, "race", env=os.environ | {"PATH": str(work.folder)})
    assert done.returncode == 2 and "apt-get install gdb" in done.stderr
    # Version 11 lacks this event.
    work.write("gdb", '#!/bin/sh\ncase "$*" in *events.gdb_exiting*) exit 1 ;; esac\n').chmod(0o755)
    done = debug(work, "--", program, "race", env=os.environ | {"PATH": str(work.folder)})
    assert done.returncode == 2 and "the gdb on the PATH is older" in done.stderr


def test_the_users_gdbinit_and_python_do_not_get_in_the_way(work, program):
    work.write(".gdbinit", "".join(f"{line}\n" for line in [
        "python memory = 'their own'", "set script-extension off", "set auto-solib-add off",
        "set backtrace limit 2", "set may-call-functions off", "set input-radix 16", "set language ada"]))
    done = debug(work, "--", program, "undefined",
                 commands=["npusan tensor (void*) tile + 2, 0x12", "python print(memory)"],
                 env=os.environ | {"HOME": str(work.folder), "PYTHONHOME": str(work.folder)})
    words = " ".join(done.said.split())
    assert "18 of unsigned char, 0 undefined (?) [ 0] 0 0 0 0 128 63 0 0 0 64" in words, done.said
    assert "their own" in words and "not on this stack" not in words, done.said


def test_a_second_run_that_differs(work, program):
    def second_run(command, *options):
        (work.folder / "ran").unlink(missing_ok=True)
        script = f'test -e ran && {{ {command}; exit; }}; touch ran; "$0" race'
        done = debug(work, *options, "--", "sh", "-c", script, program)
        assert done.returncode == 1, done.said
        return done.said

    assert "did not come to the finding's launch; the program has to" in second_run("true")
    assert "has ended before that instruction" in second_run('SHORT=1 "$0" race')
    assert "before it was interrupted" in second_run(
        "sleep 0.5; kill -INT $(cut -d' ' -f4 /proc/$PPID/stat); sleep 100")
    assert "within the --timeout" in second_run("sleep 100", "--timeout", 3)


def test_it_stops_in_an_operators_kernel(work, with_toolkit):
    case = [PROJECTS / "repository/norm/row_scale", "-DFAULTY", "--input", "x=float32:3x71",
            "--input", "factors=float32:71"]
    commands = ["up", "print row", "print data.columns", "backtrace"]
    for done in (debug(work, "--debug", *case, command="op", commands=commands),
                 debug(work, "--", NPUSAN, "op", *case, commands=commands)):
        assert (done.returncode, done.values) == (1, ["2", "71"]), done.said
        assert "Cannot access" not in done.stdout and "RingSet" not in done.stdout
