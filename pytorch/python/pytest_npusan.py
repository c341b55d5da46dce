"""A pytest plug-in that fails the test in which a finding arose. See host_analyzer/run/collector.h and
recorder/dump/test_notice.h.

Tests may replace parts of `ctypes`, `os` and `socket`, so what is needed later is imported by name."""

from __future__ import annotations

import contextlib
import os
import sys
from ctypes import CDLL, c_char_p
from os import getpid, pwrite
from socket import AF_UNIX, SHUT_WR, socket
from typing import Any, Generator

import pytest

NOTICE_BYTES = 1 << 16
# Only tests that use PyTorch have imported it.
DEVICE = "torch_npu._process"
LIBC = CDLL(None)
LIBC.getenv.restype = c_char_p


class Run:
    """The `npusan run` that this process is under."""

    def __init__(self, folder: bytes, runner: int):
        self.folder = folder
        self.questions = os.path.join(folder, b"tests")
        self.notice = None
        # Without it, processes go by their environment.
        with contextlib.suppress(OSError):
            notice = os.open(os.path.join(folder, b"test-%d" % runner), os.O_WRONLY | os.O_CREAT, 0o600)
            pwrite(notice, bytes(NOTICE_BYTES), 0)
            self.notice = notice
        self.ask_about(b"")  # npusan keeps each test's own findings from the first question on

    def announce(self, test: bytes) -> None:
        if self.notice is not None:
            with contextlib.suppress(OSError):
                pwrite(self.notice, test + b"\0", 0)

    def ask_about(self, test: bytes) -> tuple[bool, str]:
        """Whether the test's findings since the last question fail it, and their text."""
        try:
            with socket(AF_UNIX) as link:
                link.settimeout(None)
                link.connect(self.questions)
                link.sendall(test)
                link.shutdown(SHUT_WR)
                answer = b"".join(iter(lambda: link.recv(1 << 16), b""))
        except OSError:
            return False, ""  # npusan's own report and status still count
        outcome, _, findings = answer.decode(errors="replace").partition("\n")
        return outcome == "failed", findings.rstrip()


class Surroundings:
    """Both can turn up late: a test loads the runtime, which puts back an environment that was emptied."""

    def __init__(self) -> None:
        self.runner = getpid()
        self.run: Run | None = None
        self.runtime: CDLL | None = None
        self.look()

    def look(self) -> None:
        if self.runtime is None:
            with contextlib.suppress(OSError):
                self.runtime = CDLL("libnpusan_rt.so", os.RTLD_NOLOAD)
        if self.run is None and (records := LIBC.getenv(b"NPUSAN_SOCKET")):
            self.run = Run(os.path.dirname(records), self.runner)

    def follow_fork(self) -> None:
        """A worker that was forked between tests has tests of its own."""
        if self.runner != getpid():
            self.runner = getpid()
            self.run = self.run and Run(self.run.folder, self.runner)


# A conftest.py may use the device before any hook is called.
around = Surroundings()


def name_of(item: pytest.Item) -> bytes:
    """As pytest spells it in PYTEST_CURRENT_TEST."""
    name: bytes = item.nodeid.replace("\0", "(null)").encode(errors="surrogateescape")
    return name[:NOTICE_BYTES - 1]


def add_findings(report: Any, fails: bool, findings: str) -> None:
    if fails and not report.failed:
        report.outcome = "failed"
        report.longrepr = findings
        vars(report).pop("wasxfail", None)
    elif hasattr(report.longrepr, "addsection"):
        report.longrepr.addsection("npusan", findings)
    else:
        report.sections.append(("npusan", findings))


@pytest.hookimpl(hookwrapper=True, tryfirst=True)  # type: ignore[misc]
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, Any, None]:
    around.follow_fork()
    around.look()
    if run := around.run:
        run.announce(name_of(item))
    yield
    if run:
        run.announce(b"")


@pytest.hookimpl(hookwrapper=True, tryfirst=True)  # type: ignore[misc]
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    report = (yield).get_result()
    around.look()
    if around.run is None:
        if around.runtime is not None:
            report.npusan_unchecked = True  # a report also reaches the terminal from a worker
        return
    if around.runtime is not None:
        around.runtime.npusanRunQueuedTasks()  # under a late schedule, a test may end before its kernels run
        # pytest-forked ends the test's process with os._exit, which torch_npu sees to.
        if report.when == "teardown" and getpid() != around.runner and DEVICE not in sys.modules:
            around.runtime.aclFinalize()
    fails, findings = around.run.ask_about(name_of(item))
    if findings:
        add_findings(report, fails, findings)


@pytest.hookimpl(trylast=True)  # type: ignore[misc]
def pytest_sessionfinish(session: pytest.Session) -> None:
    # pytest-xdist kills a worker that is slow to exit.
    if hasattr(session.config, "workerinput") and DEVICE in sys.modules:
        sys.modules[DEVICE].finalise()


def pytest_terminal_summary(terminalreporter: Any) -> None:
    """pytest swallows the runtime's own note."""
    if any(hasattr(report, "npusan_unchecked") for reports in terminalreporter.stats.values()
           for report in reports):
        terminalreporter.write_line("npusan: warning: these tests' kernels were not checked; start them "
                                    "with `npusan run -- pytest`", yellow=True)
