"""The record functions need nothing but their platform header."""

from tools import BUILD, ROOT, call


def test_hooks_and_probes_build_for_a_bare_target(work):
    source = work.write(
        "plugin.cpp",
        '#include "plugin/record/record_functions.h"\n#include "hooks.inc"\n#include "probes.inc"\n',
    )
    target = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-nogpulib", "-nostdlibinc", "-ffreestanding"]
    language = ["-std=c++17", "-fno-exceptions", "-fno-rtti", "-O1", "-Wall", "-Wextra", "-Werror"]
    headers = [f"-I{ROOT}", f"-I{BUILD}/generated", '-DNPUSAN_PLATFORM_HEADER="tests/plugin/bare_platform.h"']
    built = work.folder / "plugin.bc"
    done = call("clang++-19", *target, *language, *headers, "-emit-llvm", "-c", source, "-o", built)
    assert done.returncode == 0, done.stderr

    lines = [line.split()[-2:] for line in call("llvm-nm-19", built).stdout.splitlines()]
    symbols = {name: kind for kind, name in lines if not name.startswith("__oclc_ABI")}
    assert symbols["__sanitizer_report_load"] == symbols["__sanitizer_probe_load"] == "T"
    assert [name for name, kind in symbols.items() if kind == "U"] == []

    ir = call("llvm-dis-19", built, "-o", "-").stdout
    assert [line for line in ir.splitlines() if line.startswith("@") and " global " in line] == []
