"""Compiler caches and makefiles judge by -E and -M whether an object is out of date."""

import os
import shutil

import pytest
from tools import CC, call, must

SOURCE = """#if defined(__DAV_CUBE__)
#include "cube.h"
__global__ __cube__ void k(__gm__ int* gm) { *gm = kCube + OPTION; }
#elif defined(__NPU_HOST__)
#include "host.h"
__global__ __cube__ void k(__gm__ int* gm) {}
#endif
"""


@pytest.fixture
def source(work):
    work.write("cube.h", "constexpr int kCube = 1;\n")
    work.write("host.h", "")
    return work.write("k.cpp", SOURCE)


def test_the_dependencies_are_those_of_all_sides(work, source):
    words = must(CC, "-MM", "-MP", source.name, cwd=work.folder).split()
    assert [word for word in words if word[0] not in "/\\"] == [
        "k.o:", "k.cpp", "cube.h", "host.h", "cube.h:", "host.h:"]


def test_the_text_changes_with_any_side_and_names_its_headers(work, source):
    def text(option):
        return must(CC, "-E", f"-DOPTION={option}", source.name, cwd=work.folder)

    first = text(1)
    assert '# 1 "cube.h"' in first and '# 1 "host.h"' in first and text(2) != first
    work.write("host.h", "int onHost;\n")
    assert text(1) != first


@pytest.mark.skipif(not shutil.which("ccache"), reason="it needs ccache")
def test_ccache_does_not_give_a_stale_object(work, source):
    def build():
        done = call("ccache", CC, "-c", "-DOPTION=1", source.name, cwd=work.folder,
                    env=os.environ | {"CCACHE_DIR": str(work.folder / "ccache")})
        assert done.returncode == 0, done.stderr
        return (work.folder / "k.o").read_bytes()

    first = build()
    work.write("cube.h", "constexpr int kCube = 2;\n")
    assert build() != first
