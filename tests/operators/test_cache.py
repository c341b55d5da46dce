"""What `npusan op` keeps of its builds."""

import os

PICK = ["--name", "pick_items", "--input", "table=10", "--input", "indices=3"]
# While it is loaded, the objects come to look as if nobody had used them for decades.
HOST_SOURCE = r"""#include <chosen.h>
#include <cstdlib>
#if __has_include("late.h")
#error has seen late.h
#endif
int aged = std::system("touch -a -d @1 \"$XDG_CACHE_HOME\"/npusan/*.o && touch \"$CPATH/aged\"");
"""


def test_a_build_is_kept_while_in_use_and_only_for_the_same_headers(op, work, copy, monkeypatch):
    cache = work.folder / "with,comma"
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    monkeypatch.setenv("CPATH", str(work.write("first/chosen.h", "").parent))
    (copy / "op_host/more.cpp").write_text(HOST_SOURCE)
    op(copy, *PICK).assert_clean()
    assert (work.folder / "first/aged").exists()
    assert min(map(os.path.getatime, cache.glob("npusan/*.o"))) > 1

    (copy / "op_host/late.h").touch()
    assert "has seen late.h" in op(copy, *PICK).stderr
    (copy / "op_host/late.h").unlink()

    monkeypatch.setenv("CPATH", str(work.write("second/chosen.h", "#error has the second").parent))
    assert "has the second" in op(copy, *PICK).stderr
