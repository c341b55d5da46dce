"""A chip is one row of data: no code names it, and the compiler refuses a row that is not whole."""

import re
import shutil

import pytest
from tools import ROOT, call

CHIPS = "recorder/chip/chips.h"
HARDWARE = "recorder/chip/hardware.h"


def test_only_the_rows_name_a_chip():
    enumerators = re.search(r"NPUSAN_ENUM\(Chip, ([^)]*)\)", (ROOT / HARDWARE).read_text())[1]
    names = "|".join(enumerators.replace(",", " ").split())
    naming = re.compile(rf"\bChip::({names})\b|\busing enum (npusan::)?Chip\b")
    products = [folder for folder in ROOT.iterdir() if folder.is_dir() and folder.name != "tests"]
    sources = [
        path
        for folder in products
        if not folder.name.startswith((".", "build"))
        for path in folder.rglob("*")
        if path.suffix in (".h", ".cpp")
    ]
    found = {str(path.relative_to(ROOT)) for path in sources if naming.search(path.read_text())}
    assert found == {CHIPS, "recorder/chip/platform_figures.h"}


@pytest.mark.parametrize(
    "file, pattern, replacement, error",
    [
        (CHIPS, r"\.vectorPipeInOrder = \w+,", "", "missing field 'vectorPipeInOrder'"),
        (CHIPS, r"\.biasTable = \d+,", "", "missing field 'biasTable'"),
        (HARDWARE, r"(NPUSAN_ENUM\(Chip, [^)]*)", r"\1, Ascend999", "one row for each enumerator"),
    ],
    ids=["fact", "size", "row"],
)
def test_a_chip_with_something_left_out_does_not_compile(work, file, pattern, replacement, error):
    shutil.copytree(ROOT / "recorder", work.folder / "recorder")
    work.write(file, re.sub(pattern, replacement, (ROOT / file).read_text(), count=1))
    done = call("clang++-19", "-std=c++17", "-I.", "-fsyntax-only", "-xc++", CHIPS, cwd=work.folder)
    assert done.returncode != 0
    assert error in done.stderr, done.stderr
