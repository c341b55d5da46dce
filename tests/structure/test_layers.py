"""The folders are layers. To add a folder, give it its place in the table in tests/support/layers.py."""

import pytest
from layers import LAYERS, MOST_FILES, faults, includes_between_folders, read_tree
from tools import ROOT

SMALL_LAYERS = {"low": ("", "a b"), "high": ("low/a", "c")}
SMALL_TREE = {
    "low/a/a.h": "#include <vector>",
    "low/b/b.h": '#include "low/a/a.h"',
    "high/c/c.h": '#include "low/a/a.h"',
    "tests/x/x.h": '#include "high/c/c.h"',
    "tests/y/y.h": '#include "tests/x/x.h"',
}


def test_the_sources_keep_to_their_layers():
    tree = read_tree(ROOT)
    assert {path.split("/")[0] for path, _ in includes_between_folders(tree)} >= LAYERS.keys()
    assert faults(tree, LAYERS) == []


@pytest.mark.parametrize("change, expected", [
    ({}, []),
    ({"high/c/d.cpp": '#include "low/b/b.h"'}, ["high/c/d.cpp may not include low/b/b.h"]),
    ({"high/c/d.cpp": "  #  include <low/b/b.h>"}, ["high/c/d.cpp may not include low/b/b.h"]),
    ({"low/b/d.h": '#include "../../high/c/c.h"'}, ["low/b/d.h may not include high/c/c.h"]),
    ({"low/a/d.h": '#include "low/b/b.h"'},
     ["low/a/d.h may not include low/b/b.h", "these include each other: low/a, low/b"]),
    ({"tests/x/d.h": '#include "tests/y/y.h"'}, ["these include each other: tests/x, tests/y"]),
    ({"low/a/new/d.h": ""}, ["low/a/new is not in the table of layers"]),
    ({"new/d.cpp": ""}, ["new is not in the table of layers"]),
    ({f"low/a/{n}.txt": "" for n in range(MOST_FILES - 1)}, []),
    ({f"low/a/{n}.txt": "" for n in range(MOST_FILES)}, [f"low/a has {MOST_FILES + 1} files"]),
])
def test_each_kind_of_fault_is_found(work, change, expected):
    for name, text in (SMALL_TREE | change).items():
        work.write(name, text)
    assert faults(read_tree(work.folder), SMALL_LAYERS) == expected
