from tools import BUILD, ROOT, call


def test_instruction_page_is_current(work):
    fresh = work.folder / "instructions.md"
    assert call(BUILD / "bin/npusan-tablegen", "docs", fresh).returncode == 0
    page = ROOT / "docs/instructions.md"
    assert page.read_text() == fresh.read_text(), "run: cmake --build build --target docs"
