from tools import BUILD, ROOT, call


def test_instruction_page_is_current(work):
    fresh = work.folder / "instructions.md"
    assert call(BUILD / "bin/npusan-tablegen", "docs", fresh).returncode == 0
    page = ROOT / "docs/instructions.md"
    assert page.read_text() == fresh.read_text(), "run: cmake --build build --target docs"


def test_only_the_compilers_hooks_are_listed_as_our_own():
    lines = (ROOT / "docs/instructions.md").read_text().splitlines()
    own = "".join(line for line in lines if line.endswith("| npusan's own |"))
    assert all(f"`{hook}`" in own for hook in ("load", "store", "call", "local_tensor", "queue"))
    assert "`ld_dev`" not in own
