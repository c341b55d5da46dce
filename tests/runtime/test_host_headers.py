"""Hosts that other compilers build against the toolkit's headers, with no prelude."""

from pathlib import Path

import pytest
from tools import BUILD, ROOT, call, must, use_tested_runtime

INCLUDE = ROOT / "toolkit/include"
PATTERNS = ["acl/**/*.h", "hccl/*.h", "runtime/*.h", "base/*.h", "toolchain/*.h", "securec.h"]
HEADERS = [path for pattern in PATTERNS for path in INCLUDE.glob(pattern)]
STRICT = ["-Wall", "-Wextra", "-Werror", f"-I{INCLUDE}"]


@pytest.mark.parametrize("compiler, standard", [("gcc", "c99"), ("g++", "c++11")])
def test_each_header_compiles_alone(work, compiler, standard):
    sources = [work.write(f"{index}.c", f"#include <{path.relative_to(INCLUDE)}>\n")
               for index, path in enumerate(HEADERS)]
    must(compiler, f"-std={standard}", "-fsyntax-only", *STRICT, *sources)


def test_the_small_libraries_serve_a_host_in_c(work):
    program = work.folder / "services"
    must("gcc", *STRICT, Path(__file__).parent / "services.c", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib",
         "-lnpusan_rt", "-o", program)
    use_tested_runtime(program)
    done = call(program)
    assert (done.returncode, done.stdout) == (0, "")
    assert done.stderr.startswith("[ERROR] [") and done.stderr.endswith("]shown\n")
