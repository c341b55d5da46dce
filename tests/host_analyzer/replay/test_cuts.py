"""A run that is cut at any point is never clean, and reports only what the whole run also reports.

NPUSAN_CUTS says how often each program is cut.
"""

import contextlib
import json
import os
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest
from tools import NPUSAN

CUTS = int(os.environ.get("NPUSAN_CUTS", 8))
HEADER_BYTES = 16
OPTIONS = {"polite": ["--leak-check"]}
KINDS = {"barriers": {"race"}, "late_block": {"race"}, "late_stream": {"race"}, "polite": {"out-of-bounds"},
         "ranks": {"race"}}


def errors_in(report):
    return {(f["kind"], f["fingerprint"]) for f in report["findings"] if f["severity"] == "error"}


def processes_of(program):
    found = []
    for link in Path("/proc").glob("[0-9]*/exe"):
        with contextlib.suppress(OSError):
            found += [int(link.parent.name)] if link.readlink() == program else []
    return sorted(found)


class Subject:
    """One program, and the ways to cut it. Each gives the status and the report."""

    def __init__(self, work, name, mode):
        self.work, self.options = work, OPTIONS.get(name, [])
        self.program = work.build(Path(__file__).with_name("cuts.asc"), "-pthread")
        self.arguments = [name, mode]
        start = time.monotonic()
        self.whole = work.run(self.program, *self.options, "--dump", "whole.npurec", arguments=self.arguments)
        self.seconds = time.monotonic() - start
        self.dump = (work.folder / "whole.npurec").read_bytes()

    def hold(self, options, interfere):
        report = self.work.folder / "cut.json"
        report.unlink(missing_ok=True)
        command = [NPUSAN, "run", f"--report=json:{report}", *self.options, *options, "--", self.program]
        with subprocess.Popen([*command, *self.arguments], env=os.environ | {"HOLD": "1"},
                              cwd=self.work.folder, stderr=subprocess.DEVNULL, start_new_session=True,
                              preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as run:
            interfere(run)
            return run.wait(timeout=120), json.loads(report.read_text())

    def wait_for_start(self, run, dice):
        while not processes_of(self.program):
            assert run.poll() is None
        time.sleep(dice.random() * self.seconds)

    def by_truncation(self, dice):
        size = dice.randrange(HEADER_BYTES, len(self.dump))
        result = self.work.check_bytes(self.dump[:size], *self.options)
        return result.status, result.report

    def by_time_limit(self, dice):
        return self.hold(["--timeout", str(0.001 + dice.random() * self.seconds)], lambda run: None)

    def by_signal(self, dice):
        def interrupt(run):
            self.wait_for_start(run, dice)
            run.send_signal(dice.choice([signal.SIGINT, signal.SIGTERM, signal.SIGHUP]))

        return self.hold([], interrupt)

    def by_killing_its_processes(self, dice):
        def kill(run):
            self.wait_for_start(run, dice)
            while victims := processes_of(self.program):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(dice.choice(victims), signal.SIGKILL)
                time.sleep(dice.random() * self.seconds)

        return self.hold([], kill)


@pytest.mark.parametrize("mode", ["faulty", "fixed"])
@pytest.mark.parametrize("name", KINDS)
def test_a_cut_invents_nothing(work, name, mode):
    subject = Subject(work, name, mode)
    whole = subject.whole
    expected = (1, KINDS[name]) if mode == "faulty" else (0, set())
    assert (whole.status, set(whole.kinds)) == expected, whole.stderr
    ways = [subject.by_truncation, subject.by_time_limit, subject.by_signal, subject.by_killing_its_processes]
    for seed in range(CUTS):
        cut = ways[seed % len(ways)]
        status, report = cut(random.Random(f"{name} {mode} {seed}"))
        assert status in (1, 3) and not report["complete"], (cut.__name__, seed, report)
        assert errors_in(report) <= errors_in(whole.report), (cut.__name__, seed, report)
