import os
import shutil
from pathlib import Path

import pytest
from tools import NPUSAN, Workspace, call

FAULTS = Path(__file__).with_name("faults.asc")

# Quotes, markup, escapes and separators of every format.
AWKWARD = "<script>alert(1)</script> \"q\" 'q' & %0A ::x, `t` [a](b) {0} 核函数"


class Checkout(Workspace):
    """A repository with one program, which was built in build/ and has left run.npurec."""

    def __init__(self, folder, source, name="src/faults.asc"):
        super().__init__(folder)
        for part in (".git", "build", Path(name).parent):
            (folder / part).mkdir(parents=True)
        (folder / name).write_bytes(source)
        self.program = Workspace(folder / "build").build(folder / name, "-O2")
        self.dump = folder / "run.npurec"
        self.run(self.program, "--dump", self.dump)

    def render(self, format, *options):
        return call(NPUSAN, "check", self.dump, "--report", format, *options, cwd=self.folder).stdout


@pytest.fixture(autouse=True)
def outside_ci(monkeypatch):
    for name in ("GITHUB_STEP_SUMMARY", "NO_COLOR", "NPUSAN_OPTIONS"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def new_checkout(tmp_path_factory):
    return lambda *arguments: Checkout(tmp_path_factory.mktemp("checkout"), *arguments)


@pytest.fixture(scope="session")
def faults(new_checkout):
    return new_checkout(FAULTS.read_bytes())


@pytest.fixture(scope="session")
def awkward(new_checkout):
    """AWKWARD is in the path, a kernel's name and a source line. Lines end in CRLF, and one is in GBK."""
    symbol = AWKWARD.replace('"', '\\"')
    source = FAULTS.read_text().replace("  vector_dup", f"  /* {AWKWARD} ]]> \x1b[2J \uffff */ vector_dup")
    source = source.replace("__global__ __vector__ void overrun()",
                            f'__global__ __vector__ void overrun() asm("{symbol}");\n'
                            "__global__ __vector__ void overrun()")
    raw = source.replace("\n", "\r\n").encode().replace(b"0xFF);", "0xFF);  // 掩码没有恢复".encode("gbk"))
    checkout = new_checkout(raw, f"{AWKWARD}.asc")
    checkout.name = AWKWARD
    return checkout


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync", "window-size=1440,900",
                 f"user-data-dir={tmp_path_factory.mktemp('chromium')}",
                 *(["no-sandbox"] if os.geteuid() == 0 else [])):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver
