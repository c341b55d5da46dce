"""Builds programs with npusan-cc and runs them under npusan, as a user would."""

import fcntl
import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("NPUSAN_BUILD", ROOT / "build"))
CC = BUILD / "bin/npusan-cc"
# "address" or "thread" if the analyzer and the runtime are to be those of a build that has that sanitizer.
SANITIZER = os.environ.get("NPUSAN_SANITIZE", "")
TESTED_BUILD = Path(os.environ["NPUSAN_SANITIZED_BUILD"]) if SANITIZER else BUILD
NPUSAN = TESTED_BUILD / "bin/npusan"
CASES = ROOT / "tests/cases"
# Our own small library with the hooks and language features of Ascend C.
FIXTURE_LIBRARY = ROOT / "tests/fixture_library"
# The real one, if the user has it. Tests reach it only by asking for it.
ASCEND_C = os.environ.pop("ASCEND_HOME_PATH", None)

needs_ascend_c = pytest.mark.skipif(ASCEND_C is None, reason="ASCEND_HOME_PATH is not set")


def call(*command, timeout=300, **options):
    words = [str(word) for word in command]
    return subprocess.run(words, capture_output=True, text=True, errors="replace", timeout=timeout, **options)


def must(*command, **options):
    """The output of a command that has to succeed, and that may be a whole build."""
    done = call(*command, timeout=1200, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def made_once(folder, make):
    """The folder, which the first worker that asks fills by calling `make` with it."""
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "ready").exists():
            shutil.rmtree(folder, ignore_errors=True)
            make(folder)
            (folder / "ready").touch()
    return folder


def use_tested_runtime(program):
    """Leaves alone what is not a program that links the runtime."""
    if not SANITIZER or call("patchelf", "--print-interpreter", program).returncode != 0:
        return
    if "libnpusan_rt.so" in call("patchelf", "--print-needed", program).stdout.split():
        # A sanitizer's library has to be the first that a program loads.
        for change in (["--replace-needed", "libnpusan_rt.so", TESTED_BUILD / "lib/libnpusan_rt.so"],
                       ["--add-needed", os.environ["NPUSAN_SANITIZER_LIBRARY"]]):
            must("patchelf", *change, program)


@dataclass
class Result:
    status: int
    report: dict
    stdout: str
    stderr: str

    @property
    def findings(self):
        return self.report["findings"]

    @property
    def kinds(self):
        return sorted(finding["kind"] for finding in self.findings)

    def only(self, kind):
        """The single finding, which must be of this kind."""
        assert self.kinds == [kind], self.stderr + self.stdout
        return self.findings[0]

    def assert_clean(self):
        assert (self.status, self.findings, self.report["complete"]) == (0, [], True), (
            self.stderr + self.stdout
        )

    def assert_incomplete(self, cause):
        assert (self.status, self.findings) == (3, []), self.stderr + self.stdout
        assert any(cause in text for text in self.report["incomplete"]), self.report["incomplete"]


def lines_of(site):
    """The (file name, line) of each frame of a finding's site, innermost first. Both may be unknown."""
    return [(Path(frame.get("file", "")).name, frame.get("line")) for frame in site["stack"]]


class Workspace:
    """A temporary folder to build and run in."""

    cache = None

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def write_bytes(self, name, content):
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def compile(self, *arguments):
        done = call(CC, f"-I{CASES}", *arguments, cwd=self.folder)
        if done.returncode == 0 and "-o" in arguments:
            use_tested_runtime(self.folder / arguments[arguments.index("-o") + 1])
        return done

    def build(self, source, *flags, name="program"):
        """`source` is a file, or the text of one, which is then written to kernel.asc."""
        path = source if isinstance(source, Path) else self.write("kernel.asc", source).name
        arguments = [f"-I{CASES}", "--sanitizer", "-fuse-ld=lld", path, *flags]  # lld is quicker
        program = self.folder / name

        def compile_program():
            done = call(CC, *arguments, "-o", name, cwd=self.folder)
            assert done.returncode == 0, done.stderr

        if self.cache:
            self.cache.provide(program, self.folder, arguments, compile_program)
        else:
            compile_program()
        use_tested_runtime(program)
        return program

    def npusan(self, command, *arguments):
        report = self.folder / "report.json"
        report.unlink(missing_ok=True)
        done = call(NPUSAN, command, "--report", f"json:{report}", *arguments, cwd=self.folder)
        content = json.loads(report.read_text()) if report.exists() else {}
        return Result(done.returncode, content, done.stdout, done.stderr)

    def run(self, program, *options, arguments=()):
        return self.npusan("run", *options, "--", program, *arguments)

    def check(self, *dumps_and_options):
        return self.npusan("check", *dumps_and_options)

    def check_bytes(self, content, *options):
        return self.check(self.write_bytes("made.npurec", content).name, *options)

    def sanitize(self, source, *flags, options=()):
        return self.run(self.build(source, *flags), *options)

    def records(self, dump):
        done = call(NPUSAN, "print", dump, "--format", "jsonl", cwd=self.folder)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]


def kernel_program(body, cores="__vector__", blocks=1, before=""):
    """A program whose kernel `k` gets `gm`, 4096 defined floats. The body starts on line 3."""
    return f"""#include "case.h"
{before} __global__ {cores} void k(__gm__ float* gm) {{
{body}
}}
int main() {{
  Device device;
  k<<<{blocks}, nullptr, device.stream>>>(device.zeros(4096));
}}
"""
