"""A finding names the tests that it came from, with no edit to the suite."""

import re
import shutil
import struct
import sys
import zlib
from pathlib import Path

import pytest
from suite_shell import Shell
from tools import BUILD, ROOT, SANITIZER, TESTED_BUILD, Workspace, must, use_tested_runtime

HERE = Path(__file__).parent
ODD = [f"Small/Shapes.OverrunWhenOdd/{index}" for index in (1, 3, 5, 7, 9)]
NAMED = {"overrun": ODD, "underrun": ["Tiles.Underrun"]}
RUN = "npusan run --report json:r.json"
PYTEST_SUITE = """
import ctypes, pytest
kernels = ctypes.CDLL("./libkernels.so")
@pytest.mark.parametrize("shape", ["a (b)", "c"])
def test_overrun(shape): kernels.launchOverrun()
def test_correct(): kernels.launchCorrect()
def test_underrun(): kernels.launchUnderrun()
"""
PYTEST = f"env PYTHONPATH={ROOT}/pytorch/python {sys.executable} -B -m pytest -p no:cacheprovider -q -rA"
PLUGGED_SUITE = """
import ctypes, multiprocessing, os, socket, subprocess, pytest
from unittest import mock
kernels = ctypes.CDLL("./libkernels.so")
def launch(name): getattr(kernels, "launch" + name)(), kernels.aclrtSynchronizeDevice()

@pytest.fixture(scope="module")
def pool():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        yield pool
        pool.close(), pool.join()

def test_good_pool(pool): pool.apply(launch, ["Correct"])
def test_bad_pool(pool): pool.apply(launch, ["Overrun"])
def test_bad_queued(): kernels.launchOverrun()
def test_good_next(): launch("Correct")
def test_bad_googletest(): subprocess.run(["./suite", "--gtest_filter=Small*"])
def test_bad_empty_environment(): subprocess.run(["./suite", "plain"], env={})
def test_bad_own_name():
    with mock.patch.dict(os.environ, NPUSAN_TEST="own"): launch("Underrun")
def test_bad_mocked(monkeypatch): monkeypatch.setattr(socket, "socket", None), launch("Overrun")
@pytest.mark.xfail
def test_bad_expected(): launch("Overrun"), 1 / 0
def test_bad_skipped(): launch("Overrun"), pytest.skip()
def test_dies(): kernels.aclFinalize(), os._exit(0)
"""
# What pytest-forked does.
FORKING = """
import os, pytest
from _pytest.runner import runtestprotocol
def pytest_runtest_protocol(item):
    if os.fork() == 0:
        os._exit(any(report.failed for report in runtestprotocol(item, log=False)))
    print("failed" if os.wait()[1] else "passed", "alone")
    return True
"""
# What pytest-parallel does. Both workers are inside a test before either launches.
WORKERS = """
import ctypes, multiprocessing, os, pytest
both = multiprocessing.Barrier(2)
@pytest.fixture(autouse=True)
def together(): both.wait(), (yield), both.wait()
def pytest_runtest_logreport(report):
    if report.when == "call": os.write(1, f"\\n{report.outcome.upper()} {report.nodeid}\\n".encode())
def pytest_runtestloop(session):
    for share in session.items[::2], session.items[1::2]:
        if os.fork() == 0:
            for item in share: item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
            ctypes.CDLL("./libkernels.so").aclFinalize(), os._exit(0)
    os.wait(), os.wait()
    return True
"""


def build_kernels(folder):
    Workspace(folder).build((HERE / "kernels.asc").read_text(), "-shared", "-fPIC", name="libkernels.so")


def link(folder, compiler, *flags):
    must(compiler, *flags, "-s", "suite.o", "-L.", "-lkernels", f"-L{BUILD}/lib", "-lnpusan_rt",
         "-l:libgtest.a", f"-Wl,-rpath,$ORIGIN:{TESTED_BUILD}/lib", "-o", "suite", cwd=folder)
    use_tested_runtime(folder / "suite")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("named")
    build_kernels(folder)
    must("g++", "-c", f"-I{ROOT}/toolkit/include", HERE / "suite.cc", cwd=folder)
    link(folder, "g++")
    return folder


@pytest.fixture
def sh(built, work):
    shutil.copytree(built, work.folder, dirs_exist_ok=True)
    shell = Shell(work.folder)
    del shell.environment["PYTEST_CURRENT_TEST"]
    return shell


def named(sh, report="r.json"):
    assert sh.report(report)["complete"]
    return {finding["kernel"]: finding.get("tests") for finding in sh.report(report)["findings"]}


@pytest.mark.parametrize("linker", [["g++"], ["clang++-19", "-fuse-ld=lld", "-Wl,--gc-sections"]], ids=str)
def test_googletest_linked_statically_into_a_stripped_program(sh, linker):
    link(sh.folder, *linker)
    sh(f"{RUN} -- ./suite --gtest_brief=1 --gtest_shuffle --gtest_random_seed=7", 1)
    assert named(sh) == NAMED


def test_a_launch_belongs_to_the_test_that_queued_it(sh):
    sh(f"{RUN} --schedule late -- ./suite", 1)
    assert named(sh) == NAMED


def test_every_format_names_them(sh):
    sh("npusan run --dump d.npurec -- ./suite", 1)
    for format in ("text", "sarif", "junit", "github", "markdown"):
        done = sh(f"npusan check d.npurec --report {format}", 1, f"tests: {', '.join(ODD[:3])} and 2 more")
        assert "test: Tiles.Underrun" in done.stdout
    sh("npusan check d.npurec --report html", 1, ODD[-1])


def test_a_baseline_does_not_depend_on_the_test(sh):
    sh("npusan run --report json:b.json -- ./suite --gtest_filter='*/1'", 1)
    sh(f"{RUN} --baseline b.json -- ./suite --gtest_filter='*/3'", 0, "1 in the baseline")
    (old,), (new,) = sh.report("b.json")["findings"], sh.report("r.json")["baselined"]
    assert (old["fingerprint"], old["identity"]) == (new["fingerprint"], new["identity"])
    assert (old["tests"], new["tests"]) == (ODD[:1], ODD[1:2])


@pytest.mark.parametrize("options", ["", "NPUSAN_OPTIONS=--log-file=inner%p.txt"])
def test_ctest(sh, options):
    (sh / "wrap.sh").write_text('#!/bin/sh\n"$1" plain\nexit 0\n')
    (sh / "wrap.sh").chmod(0o755)
    (sh / "CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.20)
        project(suite NONE)
        enable_testing()
        add_subdirectory(inner)""")
    (sh / "inner").mkdir()
    (sh / "inner/CMakeLists.txt").write_text("""set(suite ${CMAKE_SOURCE_DIR}/suite)
        add_test(NAME "tail tile" COMMAND ${suite} plain "a \\"b\\" $c" WORKING_DIRECTORY /)
        add_test(NAME wrapped COMMAND ${CMAKE_SOURCE_DIR}/wrap.sh ${suite})
        add_test(NAME tiles COMMAND ${suite} --gtest_filter=Tiles.*)""")
    sh(f"cmake -B b && {RUN} -- env {options} ctest --test-dir b -j3", 1)
    assert named(sh) == {"overrun": ["tail tile", "wrapped"], "underrun": ["Tiles.Underrun"]}


@pytest.mark.skipif(bool(SANITIZER), reason="a sanitizer's library has to be the first that Python loads")
@pytest.mark.parametrize("options", ["-p no:xdist", "-n2"])
def test_pytest(sh, options):
    (sh / "test_ops.py").write_text(PYTEST_SUITE)
    sh(f"{RUN} -- {sys.executable} -m pytest -q {options} test_ops.py", 1, "4 passed")
    assert named(sh) == {"overrun": ["test_ops.py::test_overrun[a (b)]", "test_ops.py::test_overrun[c]"],
                         "underrun": ["test_ops.py::test_underrun"]}


@pytest.fixture
def plugged(sh):
    """For pytest with npusan's plug-in."""
    if SANITIZER:
        pytest.skip("a sanitizer's library has to be the first that Python loads")
    (sh / "test_ops.py").write_text(PLUGGED_SUITE)
    return sh


def test_each_test_gets_the_findings_of_all_that_it_starts(plugged):
    done = plugged(f"npusan run --schedule late --report json:r.json -- {PYTEST} -k 'not dies'", 1)
    outcomes = {name: word for word, name in re.findall(r"^(\w+) test_ops.py::(\w+)", done.stdout, re.M)}
    assert outcomes == {name: "FAILED" if "bad" in name else "PASSED"
                        for name in re.findall(r"test_(?:good|bad)\w+", PLUGGED_SUITE)}
    assert done.stdout.count("[out-of-bounds]\n  write") == 8 and plugged.report("r.json")["complete"]
    overrun, underrun = (finding["tests"] for finding in plugged.report("r.json")["findings"])
    assert underrun == ["test_ops.py::test_bad_own_name: own"]
    assert "test_ops.py::test_bad_googletest: Small/Shapes.OverrunWhenOdd/1" in overrun
    assert [name for name in overrun if "::test_bad" not in name] == []


def test_a_runner_that_dies_in_a_test_makes_the_check_incomplete(plugged):
    plugged(f"npusan run -- {PYTEST} -k 'next or dies'", 3, "ended in the middle of test_ops.py::test_dies")


def test_a_process_for_each_test(plugged):
    (plugged / "conftest.py").write_text(FORKING)
    done = plugged(f"npusan run --report json:r.json -- {PYTEST} -s -k 'queued or next'", 1)
    assert re.findall(r"(\w+) alone", done.stdout) == ["failed", "passed"]
    assert plugged.report("r.json")["complete"]


def test_forked_workers_that_run_several_tests(plugged):
    (plugged / "conftest.py").write_text(WORKERS)
    done = plugged(f"npusan run --report json:r.json -- {PYTEST} -s -k 'queued or next or own or mocked'", 1)
    assert sorted(re.findall(r"^(\w+) test_ops.py::test_(good|bad)", done.stdout, re.M)) == [
        *[("FAILED", "bad")] * 3, ("PASSED", "good")]
    assert named(plugged) == {"overrun": ["test_ops.py::test_bad_mocked", "test_ops.py::test_bad_queued"],
                              "underrun": ["test_ops.py::test_bad_own_name: own"]}


def test_a_suite_may_mock_the_loading_of_libraries(plugged):
    (plugged / "test_ops.py").write_text("def test(monkeypatch): monkeypatch.setattr('ctypes.CDLL', None)")
    plugged(PYTEST, 0, "1 passed")


def test_outside_a_run_it_says_that_nothing_was_checked(plugged):
    plugged(f"{PYTEST} -k queued", 0, "kernels were not checked")


def test_command_lines_stand_in_if_they_differ(sh):
    sh(f"{RUN} -- ./suite plain 1", 1)
    assert named(sh) == {"overrun": None}
    done = sh(f"""{RUN} --report text -- bash -c "./suite plain 1; ./suite plain $'\\e[2J'; true" """, 1)
    assert named(sh) == {"overrun": ["./suite plain \x1b[2J", "./suite plain 1"]}
    assert "\x1b" not in done.stderr


@pytest.mark.parametrize("options", ["", "NPUSAN_OPTIONS=--log-file=inner%p.txt"])
def test_processes_that_launch_nothing_spoil_nothing(sh, options):
    steps = ["--gtest_list_tests", "probe", "--gtest_filter=*OnTheHost", "--gtest_filter=*Correct"]
    sh(f"{RUN} -- env {options} sh -c '{' && '.join(f'./suite {step}' for step in steps)}'", 0)


def test_a_build_can_ask_for_the_list_of_tests(sh):
    assert sh("./suite --gtest_list_tests", 0, "OverrunWhenOdd/9").stderr == ""


def with_process_id(dump, process):
    changed, start = dump[:16], 16
    while start < len(dump):
        size, tag, own = struct.unpack_from("<3I", dump, start)
        head, payload = struct.pack("<3I", size, tag, own and process), dump[start + 16:start + 16 + size]
        changed += head + struct.pack("<I", zlib.crc32(head + payload)) + payload
        start += 16 + size
    return changed


def test_shards_that_were_built_in_other_folders_and_have_equal_process_ids(sh):
    (sh / "dumps").mkdir()
    for shard in range(2):
        job = sh / f"job{shard}"
        job.mkdir()
        build_kernels(job)
        shutil.copy(sh / "suite", job)
        sh(f"cd {job}; GTEST_TOTAL_SHARDS=3 GTEST_SHARD_INDEX={shard} npusan run --dump d -- ./suite", 1)
        (sh / f"dumps/{shard}.npurec").write_bytes(with_process_id((job / "d").read_bytes(), 7))
        shutil.rmtree(job)
    sh("GTEST_TOTAL_SHARDS=3 GTEST_SHARD_INDEX=2 npusan run --dump dumps/2.npurec -- ./suite", 1)
    sh("npusan check dumps --report json:r.json", 1)
    assert named(sh) == NAMED and len(sh.report("r.json")["findings"]) == 2
