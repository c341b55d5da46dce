"""The back end's cache and the end of a process, with stand-ins for PyTorch and the compiler."""

import shutil
import subprocess

import pytest
from tools import BUILD, call, must

TORCH = """
__version__ = "2.9"
class __config__: show = str
compiled_with_cxx11_abi = bool
"""
COMPILER = """#!/bin/sh
for output; do :; done
case $output in *.so) echo >>runs; test ! -e kill || { rm kill; kill -9 $PPID; }; cp made.so "$output" ;; esac
"""
LOAD = """
import sysconfig
sysconfig.get_path = lambda name: "."
from torch_npu import _build
print(_build.load_backend().answer())
"""


class Package:
    def __init__(self, work):
        self.folder = work.folder
        shutil.copytree(BUILD / "share/npusan/python/torch_npu", self.folder / "torch_npu",
                        ignore=shutil.ignore_patterns("*.so", "third_party", "csrc"))
        for name in ("torch_npu/__init__.py", "Python.h", "torch/include/ATen", "torch/lib/libc10.so",
                     "torch/lib/libtorch_cpu.so", "tmp/kept"):
            work.write(name, "")
        work.write("torch/__init__.py", TORCH)
        work.write("compiler", COMPILER).chmod(0o755)
        work.write("torch_npu/backend/compiler.txt", "./compiler")
        must("gcc", "-shared", "-xc", "-", "-o", "made.so", input="int answer() { return 7; }",
             cwd=self.folder)
        self.cache = self.folder / "npusan/torch_npu"

    def start(self, script=LOAD):
        return subprocess.Popen(["/usr/bin/python3", "-BSc", script], cwd=self.folder, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT, text=True,
                                env={"XDG_CACHE_HOME": self.folder, "TMPDIR": self.folder / "tmp"})

    def load(self, at_once=1):
        """How often it has been compiled by now."""
        for process in [self.start() for _ in range(at_once)]:
            self.said = process.communicate(timeout=120)[0]
            assert self.said.endswith("7\n"), self.said
        return len((self.folder / "runs").read_text())


@pytest.fixture
def package(work):
    return Package(work)


def test_it_is_compiled_once_and_again_for_each_change(package):
    assert (package.load(at_once=3), package.load()) == (1, 1)
    for runs, name in enumerate(["torch_npu/_build.py", "torch_npu/include/acl/acl_rt.h",
                                 "torch/lib/libtorch_cpu.so"], 2):
        with open(package.folder / name, "a") as changed:
            changed.write("\n")
        assert package.load() == runs, name


def test_a_killed_builder_and_a_damaged_entry(package):
    (package.folder / "kill").touch()
    package.start().communicate(timeout=120)
    assert package.load() == 2
    library, lock = sorted(package.cache.iterdir())
    library.write_bytes(library.read_bytes()[:5000])
    assert (package.load(), package.load()) == (3, 3)


def test_a_full_disk_costs_only_time(package):
    package.cache.mkdir(parents=True)
    package.cache.parent.chmod(0o700)
    (package.cache / "draft").symlink_to("/dev/full")
    assert package.load() == 1 and "No space left on device" in package.said
    assert [path.name for path in package.cache.iterdir()] == ["lock"]


def test_a_watchdog_thread_does_not_wait_for_the_device(package):
    (package.folder / "torch_npu/_native.py").write_text("def call(name): print(name, flush=True)")
    start = "import os, threading; from torch_npu import _process; _process.finalise_before_quick_exit(); "
    for end, said in [("os._exit(0)", "Finalise\n"), ("threading.Timer(0, os._exit, [0]).start()", "")]:
        assert call("/usr/bin/python3", "-BSc", start + end, cwd=package.folder).stdout == said
