"""Precompiled headers save time, and change nothing else."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from tools import CC, FIXTURE_LIBRARY, call

KERNEL = "__global__ __vector__ void kernel() {}\n"


def parsed_by(work, *arguments):
    """The names of the headers that a build has to parse."""
    done = work.compile(*arguments, "-c", "-ftime-trace=trace.json", "-ftime-trace-granularity=0")
    assert done.returncode == 0, done.stderr
    events = json.loads((work.folder / "trace.json").read_text())["traceEvents"]
    return {Path(it["args"]["detail"]).name for it in events if it["name"] == "Source" and "args" in it}


def expecting(work, value, lines, *options):
    source = work.write("k.asc", f"{lines}\nstatic_assert(kValue == {value});\n{KERNEL}")
    return parsed_by(work, source.name, *options)


def test_a_rebuild_parses_only_the_headers_that_are_being_edited(work):
    def build(value):
        return expecting(work, value, '#include "steady.h"\n#include "edited.h"')

    work.write("steady.h", "#pragma once\nconstexpr int kSteady = 1;")
    header = work.write("edited.h", '#include "steady.h"\nconstexpr int kValue = 1;')
    assert build(1) >= {"steady.h", "edited.h"}
    assert build("2 - 1") == set()
    for value, parsed in (2, {"steady.h", "edited.h"}), (3, {"edited.h"}):
        stamp = header.stat()
        header.write_text(f'#include "steady.h"\nconstexpr int kValue = {value};')
        os.utime(header, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
        assert build(value) == parsed
    assert build(3) == {"steady.h", "edited.h"}
    assert build(3) == set()


def test_leading_includes_follow_macros_options_and_new_files(work):
    lines = "#include <value.h>"
    work.write("far/value.h", """
#if __has_include(<other.h>)
constexpr int kValue = 9;
#elif defined(__OPTIMIZE__)
constexpr int kValue = 8;
#else
constexpr int kValue = VALUE;
#endif
#undef VALUE""")
    for value in 1, 2, 1:
        expecting(work, value, f"{lines}\nconstexpr int VALUE = 0;", "-Inear", "-Ifar", f"-DVALUE={value}")
    expecting(work, 3, f"#define VALUE 3\n{lines}", "-Inear", "-Ifar")
    expecting(work, 8, lines, "-Inear", "-Ifar", "-DVALUE=1", "-O1")
    work.write("far/other.h", "")
    expecting(work, 9, lines, "-Inear", "-Ifar", "-DVALUE=1")
    work.write("near/value.h", "constexpr int kValue = 4;")
    expecting(work, 4, lines, "-Inear", "-Ifar", "-DVALUE=1")


@pytest.mark.parametrize(
    "header, rest",
    [
        ('#define V 1\n#pragma push_macro("V")\n#undef V',
         '#pragma pop_macro("V")\nconstexpr int kValue = V;'),
        ("namespace open {", "}\nconstexpr int kValue = 1;"),
        ("void open() {", "}\nconstexpr int kValue = 1;"),
        ("const char* made = __TIME__;", "constexpr int kValue = 1;"),
        ("constexpr int kFirst = __COUNTER__;", "constexpr int kValue = __COUNTER__ > kFirst;"),
        ("#define OLD 1\n#pragma clang deprecated(OLD)", "constexpr int kValue = OLD;"),
        ('#ifndef AGAIN\n#define AGAIN\n#include "k.asc"\n#define BACK\n#endif',
         "#ifndef BACK\nconstexpr int kValue = 1;\n#define kernel inner\n#else\n#undef kernel\n#endif"),
    ],
)
def test_a_header_that_would_lose_something_is_parsed_each_time(work, header, rest):
    work.write("header.h", header + "\n")
    for _ in range(2):
        assert "header.h" in expecting(work, 1, f'#include "header.h"\n{rest}')


@pytest.mark.parametrize("before", ["", "int first;\n"])
def test_variable_arguments_have_one_type_in_cpp20(work, before):
    expecting(work, 1, before + "#include <string>\nconstexpr int kValue = 1;", "-std=c++20")


def test_a_rebuild_has_the_same_code_messages_and_dependencies(work):
    work.write("sub/probed.h", "")
    work.write("sub/header.h", """#pragma once
#include "case.h"
#if __has_include("probed.h")
inline void unused() { 1 == 2; }
#endif
template <int kCount>
__aicore__ void narrows(__gm__ float* x) { copy_gm_to_ubuf(UB(float, 0), x, 0, 1, kCount, 0, 0); 3 == 4; }
__global__ void first(__gm__ float* x) { copy_gm_to_ubuf(UB(float, 0), x, 0, 1, uint16_t(65537), 0, 0); }
#ifndef __NPU_HOST__
__aicore__ inline void onCores() {}
#endif
""")
    work.write("k.asc", """// A comment.
#ifndef ABSENT
#include "sub/header.h"
#endif
__global__ void second(__gm__ float* x) { onCores(); narrows<8>(x); }
""")

    def build(*options):
        done = work.compile("--sanitizer", "-c", "k.asc", "-MMD", "-MP", *options)
        assert done.returncode == 0, done.stderr
        assert call("objcopy", "--strip-debug", "k.o", cwd=work.folder).returncode == 0
        rule, *phony = (work.folder / "k.d").read_text().replace("\\\n", "").splitlines()
        target, source, *headers = rule.split()
        code = call("objdump", "-drs", "k.o", cwd=work.folder).stdout
        messages = [it.removeprefix("./") for it in done.stderr.splitlines() if "included from" not in it]
        assert "k.asc:1:" not in done.stderr
        return messages, target, source, sorted(headers), sorted(phony), code

    whole = build("--serialize-diagnostics", "k.dia")  # which needs a parse of everything
    assert whole[0][-1] == "3 warnings generated." and "sub/probed.h" in whole[3]
    assert build() == whole
    assert build() == whole


def test_a_template_that_a_header_uses_sees_the_rest_of_the_source(work):
    work.write("header.h", """#include <algorithm>
#include <vector>
struct Item { int value; };
template <class T> int pick(T item) { return choose(item, 0); }
inline int choose(Item, long) { return 1; }
inline int picked() { return pick(Item{}); }
inline int swapped() {
  std::vector<int> values{1, 2};
  Item items[] = {{values[0]}, {values[1]}};
  std::iter_swap(items, items + 1);
  return items[0].value;
}""")
    program = work.build("""#include "header.h"
int choose(Item, int) { return 2; }
void swap(Item& item, Item&) { item.value = 3; }
int main() { printf("%d %d", picked(), swapped()); }""")
    assert call(program).stdout == "2 3"


def test_a_precompiled_header_is_not_overwritten(work):
    header = work.write("header.h", "constexpr int kValue = 1;")
    expecting(work, 1, '#include "header.h"')
    done = work.compile("k.asc", "-c", "-o", "header.h")
    assert done.returncode == 2 and "would overwrite the input" in done.stderr
    assert header.read_text() == "constexpr int kValue = 1;"


def test_sources_share_the_library_unless_it_mentions_their_macros(work):
    def parses_library(value, before, *options):
        lines = f'{before}\n#include "kernel_operator.h"'
        return "kernel_operator.h" in expecting(work, value, lines, "--ascendc", "library", *options)

    work.write("library/include/kernel_operator.h", """#pragma once
#ifndef SIZE
#define SIZE 8
#endif
constexpr int kValue = SIZE;
#undef FIXED
#define FIXED 1
""")
    assert parses_library(4, "#ifdef SIZE\n#error too early\n#endif\n#define SIZE HALF\n#define HALF 4")
    assert not parses_library(4, "#define HALF 4\n#define SIZE HALF\n#define OTHER")
    assert parses_library(5, "#define HALF 5\n#define SIZE HALF")
    assert parses_library(8, "")
    assert not parses_library(8, "#define OTHER 1", "-DANOTHER", "-w")
    assert parses_library(2, "", "-DSIZE=2")
    assert parses_library("8 * FIXED", "", "-DFIXED=2")
    assert parses_library("8 * FIXED", "#define FIXED 3")


def test_builds_share_a_cache_and_mend_it(work, monkeypatch):
    def build(number):
        done = work.compile("--ascendc", "library", "-c", "k.asc", "-o", f"{number}.o")
        assert (done.returncode, done.stderr) == (0, "")
        return (work.folder / f"{number}.o").read_bytes()

    monkeypatch.setenv("XDG_CACHE_HOME", str(work.folder / "cache"))
    work.write("library/include/kernel_operator.h", "#pragma once\n__aicore__ inline void call() {}")
    work.write("k.asc", '#include "kernel_operator.h"\n__global__ void kernel() { call(); }')
    with ThreadPoolExecutor() as pool:
        (made,) = set(pool.map(build, range(3)))
    assert len(list(work.folder.glob("cache/npusan/*.pch"))) == 4  # two for each kind of core
    for suffix in "pch", "entry":
        for file in work.folder.glob(f"cache/npusan/*.{suffix}"):
            whole = file.read_bytes()
            file.write_bytes(whole[:-100] + bytes(100))
        assert build(0) == made
    assert parsed_by(work, "--ascendc", "library", "k.asc") == set()


def test_the_cache_drops_what_was_used_longest_ago(work, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(work.folder))
    (work.folder / "npusan").mkdir(mode=0o700)
    files = [work.write(f"npusan/llvmcache-{age}.pch", "") for age in (1, 2)]
    for age, file in enumerate(files, 1):
        os.truncate(file, 600 << 20)
        os.utime(file, (file.stat().st_mtime - 60 * age,) * 2)
    expecting(work, 1, "constexpr int kValue = 1;")
    assert [file.exists() for file in files] == [True, False]


@pytest.mark.skipif(call("unshare", "-rm", "true").returncode != 0, reason="it mounts a disk of its own")
@pytest.mark.parametrize("disk", ["size=4k", "size=64k", "ro"])
def test_a_full_or_read_only_disk_does_not_fail_a_build(work, disk):
    for name in "disk", "tmp":
        (work.folder / name).mkdir(mode=0o700)
    work.write("k.asc", f'#include "kernel_operator.h"\n{KERNEL}')
    script = f'mount -t tmpfs -o mode=700,{disk} none disk && "$@" && find disk -name "llvmcache-*-*"'
    done = subprocess.run(
        ["unshare", "-rm", "sh", "-c", script, "sh", CC, "--ascendc", FIXTURE_LIBRARY, "-c", "k.asc"],
        env=os.environ | {"XDG_CACHE_HOME": str(work.folder / "disk"), "TMPDIR": str(work.folder / "tmp")},
        cwd=work.folder, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert (work.folder / "k.o").exists()


def test_a_limit_on_the_size_of_files_does_not_fail_a_build(work, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(work.folder))
    done = call("prlimit", "--fsize=200000", CC, "-c", work.write("k.asc", KERNEL), cwd=work.folder)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_forced_include_is_read_once(work):
    work.write("forced.h", "constexpr int kValue = 1;")
    assert "forced.h" in expecting(work, 1, "#include <cstdio>", "-include", "forced.h")
    assert expecting(work, 1, "#include <cstdio>", "-include", "forced.h") == set()


def test_the_precompiled_library_cannot_go_stale(work):
    def value(before=""):
        source = f'{before}\n#include "kernel_operator.h"\nint main() {{ __builtin_printf("%d", VALUE); }}'
        return work.run(work.build(source, "--ascendc", "library", "-Imine")).stdout

    (work.folder / "mine").mkdir()
    work.write(
        "library/include/kernel_operator.h", "#pragma once\n#ifndef VALUE\n#include <value.h>\n#endif\n"
    )
    header = work.write("library/include/value.h", "#define VALUE 1\n")
    assert value() == value() == "1"
    cache = work.folder / os.environ["XDG_CACHE_HOME"] / "npusan"
    assert list(cache.glob("*.pch")) and cache.stat().st_mode & 0o077 == 0

    stamp = header.stat()
    header.write_text("#define VALUE 2\n")
    os.utime(header, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert value() == "2"
    work.write("mine/value.h", "#define VALUE 3\n")
    assert value() == "3"
    assert value("#ifndef VALUE\n#define VALUE 4\n#endif") == "4"


@pytest.mark.parametrize(
    "before, between, after, mode, parsed",
    [
        ("", "", "", 1, False),
        ("", "#define ASCENDC_CUBE_ONLY", "", 2, False),
        ("#define ASCENDC_CUBE_ONLY", "", "", 2, False),
        ("", "#define CHOSEN 3", "", 3, True),
        ("#define CHOSEN 3", "", "", 3, False),
        ("", "#ifdef LIBRARY\n#define CHOSEN 4\n#endif", "", 4, True),
        ("", "#if !defined(LIBRARY)", "#else\nconstexpr int kMode = 5;\n#endif", 5, False),
    ],
)
def test_the_matmul_api_is_precompiled_if_that_changes_nothing(work, before, between, after, mode, parsed):
    work.write("library/include/kernel_operator.h", "#pragma once\n#define LIBRARY\n")
    work.write(
        "library/include/adv_api/matmul/matmul_intf.h",
        """#pragma once
#if defined(CHOSEN)
constexpr int kMode = CHOSEN;
#elif defined(ASCENDC_CUBE_ONLY)
constexpr int kMode = 2;
#else
constexpr int kMode = 1;
#endif""",
    )
    lines = [before, '#include "kernel_operator.h"', between, '#include "lib/matmul_intf.h"', after]
    source = work.write("k.asc", "\n".join([*lines, f"static_assert(kMode == {mode});"]))
    done = work.compile("--ascendc", "library", "-H", "-c", source)
    assert done.returncode == 0, done.stderr
    assert ("matmul/matmul_intf.h" in done.stderr) == parsed


def test_sources_share_the_library_unless_their_folders_hold_what_it_looks_for(work):
    def parses_library(value, *folders):
        lines = '#include "kernel_operator.h"'
        return "kernel_operator.h" in expecting(work, value, lines, "--ascendc", "library", *folders)

    work.write("library/include/kernel_operator.h", """#pragma once
#include "beside.h"
#include <deep/first.h>
#if __has_include(<optional.h>)
#undef VALUE
#define VALUE 4
#endif
constexpr int kValue = VALUE;
""")
    work.write("library/include/beside.h", "")
    work.write("library/include/deep/first.h", "#define VALUE 1\n")
    work.write("a/beside.h", "#error the library's own comes first")
    work.write("b/deep/other.h", "")
    assert parses_library(1, "-Ia")
    assert not parses_library(1, "-Ib", "-iquote", "c")
    work.write("b/deep/first.h", "#include <second.h>\n")
    work.write("c/second.h", "#define VALUE 2\n")
    assert parses_library(2, "-Ia", "-Ib", "-Ic")
    assert not parses_library(2, "-Ib", "-Ic", "-Id")
    work.write("d/optional.h", "")
    assert parses_library(4, "-Ib", "-Ic", "-Id")


@pytest.mark.parametrize("option", ["-Werror=unused-macros", "-Wunused-macros"])
def test_a_macro_that_only_a_header_uses_is_not_unused(work, option):
    work.write("library/include/kernel_operator.h", "#pragma once\nconstexpr int kSize = SIZE;\n")
    work.write("own.h", "constexpr int kOwn = OWN;\n")
    work.write("k.asc", '#define SIZE 4\n#define OWN 1\n#define IDLE\n#include "kernel_operator.h"\n'
                        '#include "own.h"\nint rest;\n')
    said = work.compile("--ascendc", "library", "-fsyntax-only", option, "k.asc").stderr
    assert [line.split(": ")[0] for line in said.splitlines() if "is not used" in line] == ["k.asc:3:9"]
