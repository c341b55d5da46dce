"""npusan-cc never writes over a file that it reads."""

import os

import pytest
from tools import kernel_program

FILES = {
    "k.asc": '#include "k.h"\nint main() {}\n',
    "k.h": "// a header\n",
    "c.c": '#include "c.h"\n',
    "c.h": "// a header of C\n",
    "forced.h": "// forced in\n",
    "flags.rsp": "-O1\n",
    "exports.map": "{ global: *; };\n",
    "libmine.a": "!<arch>\n",
    "library/include/kernel_operator.h": "// Ascend C\n",
}


@pytest.mark.parametrize(
    "arguments",
    [
        "k.asc -o k.asc",
        "-c k.asc -o ./library/../k.asc",
        "-c k.asc -o hard",
        "-E k.asc -o k.h",
        "-S k.asc -o soft",
        "-c k.asc -MD -MF k.asc",
        "-c k.asc -Wp,-MD,k.h",
        "-c k.asc -MJ k.asc",
        "-c k.asc --serialize-diagnostics k.h",
        "-c k.asc -ftime-trace=k.asc",
        "k.asc -o k.h",
        "-c -xc c.c -o c.h",
        "-c k.asc -include forced.h -o forced.h",
        "-c k.asc @flags.rsp -o flags.rsp",
        "k.asc -Wl,-Map=k.asc",
        "k.asc -Wl,--version-script,exports.map -o exports.map",
        "k.asc -L. -lmine -o libmine.a",
        "-c k.asc --ascendc library -o library/include/kernel_operator.h",
    ],
)
def test_an_output_that_is_an_input_is_refused(work, monkeypatch, arguments):
    for name, text in FILES.items():
        work.write(name, text)
    os.link(work.folder / "k.asc", work.folder / "hard")
    os.symlink("k.asc", work.folder / "soft")
    (work.folder / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(work.folder / "tmp"))
    before = set(work.folder.rglob("*"))
    done = work.compile("--sanitizer", *arguments.split())
    assert done.returncode == 2 and "would overwrite the input" in done.stderr, done.stderr
    assert {name: (work.folder / name).read_text() for name in FILES} == FILES
    assert set(work.folder.rglob("*")) == before


def test_an_earlier_output_is_replaced(work):
    work.write("k.asc", "int main() {}")
    for name in "main", "main.d":
        work.write(name, "old")
    done = work.compile("k.asc", "-MD", "-MF", "main.d", "-Wl,-u,main,-soname=main", "-o", "main")
    assert done.returncode == 0, done.stderr
    assert (work.folder / "main").read_bytes().startswith(b"\x7fELF")
    assert work.compile("-c", "-xc++", "/dev/null", "-o", "/dev/null").returncode == 0


def test_saved_temporaries_give_the_same_program(work):
    body = "#ifdef __DAV_CUBE__\ngm[4096] = 1;\n#endif"
    finding = work.sanitize(kernel_program(body, "__mix__(1, 2)"), "-save-temps").only("out-of-bounds")
    assert finding["sites"][0]["core"] == "aic0"
    assert all((work.folder / f"kernel.{kind}").stat().st_size > 0 for kind in ["ii", "bc", "s", "o"])
    done = work.compile("--sanitizer", "-c", "kernel.ii")
    assert done.returncode == 2 and "'kernel.ii' is preprocessed; give its source" in done.stderr
