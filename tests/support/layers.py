"""The layers of the sources, and what breaks them."""

import graphlib
import os
import posixpath
import re
from collections import Counter, defaultdict

# For each top-level folder: what it may include besides, and its own folders from the lowest up.
# A folder may include those before it. "." is the top-level folder itself.
LAYERS = {
    "recorder": ("", "base chip records ring dump generator"),
    "plugin": ("recorder", "abi decode record table generator"),
    "compiler_pass": (
        "recorder plugin/abi plugin/table",
        "ir marks ascend_c pto instrument threads lower host entry",
    ),
    "driver": ("recorder compiler_pass", "launch sides library command . toolkit"),
    "toolkit": (
        "recorder/dump",
        """include/acl/error_codes include/acl include/hccl include/mstx include/platform
        include/runtime include/base include/toolchain include/graph include/npusan_simt/vendor
        include/npusan_simt
        include/npusan_registers include include/without_ascendc graph op""",
    ),
    "emulator": (
        "recorder plugin",
        "numbers memory execute execute/moves execute/vector execute/registers schedule threads core launch",
    ),
    "runtime": (
        "recorder plugin emulator toolkit",
        """recording standalone ipc streams process acl binaries aclnn framework platform hccl services
        entry""",
    ),
    "host_analyzer": (
        "recorder",
        """base output findings findings/diagnostics trace footprint footprint/moves footprint/vector
        order shadow checkers checkers/tasks checkers/kernel checkers/library checkers/moves
        checkers/registers checkers/threads replay report/known report patch listing timeline
        compare/base compare/msprobe compare confirm run debug commands cli""",
    ),
    "operators": (
        """recorder toolkit driver/command driver/library host_analyzer/base host_analyzer/findings
        host_analyzer/run""",
        "base project tiling build package cases search sweep launcher",
    ),
    "pytorch": ("toolkit", "include/npusan_torch backend"),
}
# These use the product, and may include any of it.
USERS = ("bench", "examples", "tests")
MOST_FILES = 26
SOURCE_SUFFIXES = (".h", ".hpp", ".inc", ".def", ".c", ".cc", ".cpp", ".asc", ".cce")
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*([<"])([^>"]+)', re.MULTILINE)


def read_tree(root):
    """The text of each source by its path from the root, and None for other files."""
    tree = {}
    for folder, children, names in os.walk(root):
        if "CMakeCache.txt" in names:
            children.clear()
            continue
        children[:] = [name for name in children if not name.startswith((".", "__"))]
        for path in (root / folder / name for name in names):
            is_source = path.name.endswith(SOURCE_SUFFIXES)
            tree[path.relative_to(root).as_posix()] = path.read_text(errors="replace") if is_source else None
    return tree


def allowed_includes(layers):
    """For each folder of the table, the folders that it may include."""
    folders = {top: [posixpath.normpath(f"{top}/{name}") for name in own.split()]
               for top, (_, own) in layers.items()}
    allowed = {}
    for top, (others, _) in layers.items():
        outside = {folder for name in others.split() for folder in folders.get(name, [name])}
        for place, folder in enumerate(folders[top]):
            allowed[folder] = outside | set(folders[top][:place])
    return allowed


def includes_between_folders(tree):
    """Yields each file, and a file of another folder that it includes."""
    for path, text in tree.items():
        folder = posixpath.dirname(path)
        for quote, name in INCLUDE.findall(text or ""):
            searched = [folder] * (quote == '"') + ["", "toolkit/include", "pytorch/include"]
            candidates = (posixpath.normpath(posixpath.join(start, name)) for start in searched)
            included = next((candidate for candidate in candidates if candidate in tree), None)
            if included and posixpath.dirname(included) != folder:
                yield path, included


def faults(tree, layers):
    allowed = allowed_includes(layers)
    found = []
    for folder, count in Counter(map(posixpath.dirname, tree)).items():
        if count > MOST_FILES:
            found.append(f"{folder} has {count} files")
    with_sources = {posixpath.dirname(path) for path, text in tree.items() if text is not None}
    for folder in with_sources - allowed.keys():
        if folder.split("/")[0] not in USERS:
            found.append(f"{folder} is not in the table of layers")
    graph = defaultdict(set)
    for path, included in includes_between_folders(tree):
        source, target = posixpath.dirname(path), posixpath.dirname(included)
        graph[source].add(target)
        if source in allowed and target not in allowed[source]:
            found.append(f"{path} may not include {included}")
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        found.append("these include each other: " + ", ".join(sorted(set(error.args[1]))))
    return sorted(found)
