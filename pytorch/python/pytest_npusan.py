"""A pytest plug-in that fails the test in which a finding arose. It does nothing outside `npusan run`."""

from __future__ import annotations

import os
import socket
import sys
from typing import Any, Generator

import pytest

# Tests may change the environment.
RECORDS = os.environ.get("NPUSAN_SOCKET", "")
# Only tests that use PyTorch have imported it.
DEVICE = "torch_npu._process"


def ask_about(test: str) -> tuple[bool, str]:
    """Whether the test's findings since the last question fail it, and their text."""
    with socket.socket(socket.AF_UNIX) as link:
        try:
            link.connect(os.path.join(os.path.dirname(RECORDS), "tests"))
            link.sendall(os.fsencode(test))
            link.shutdown(socket.SHUT_WR)
            answer = b"".join(iter(lambda: link.recv(1 << 16), b""))
        except OSError:
            return False, ""  # npusan's own report and status still count
    outcome, _, findings = answer.decode(errors="replace").partition("\n")
    return outcome == "failed", findings.rstrip()


def pytest_sessionstart() -> None:
    if RECORDS:
        ask_about("")  # npusan keeps each test's own findings from the first question on


@pytest.hookimpl(trylast=True)  # type: ignore[misc]
def pytest_sessionfinish(session: pytest.Session) -> None:
    # pytest-xdist kills a worker that is slow to exit.
    if hasattr(session.config, "workerinput") and DEVICE in sys.modules:
        sys.modules[DEVICE].finalise()


@pytest.hookimpl(hookwrapper=True, tryfirst=True)  # type: ignore[misc]
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if not RECORDS:
        return
    if DEVICE in sys.modules:
        sys.modules[DEVICE].run_queued_tasks()
    fails, findings = ask_about(os.environ.get("NPUSAN_TEST") or item.nodeid)
    if not findings:
        return
    if fails and not report.failed:
        report.outcome = "failed"
        report.longrepr = findings
        vars(report).pop("wasxfail", None)
    elif hasattr(report.longrepr, "addsection"):
        report.longrepr.addsection("npusan", findings)
    else:
        report.sections.append(("npusan", findings))
