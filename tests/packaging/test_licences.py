"""What the package owes to the libraries in it. The linker and the compiler say which those are."""

import re
import shlex
from pathlib import Path

import pytest
from tools import BUILD, ROOT, must

# Start-up code that is in every program, under an exception to the GPL or LGPL that is made for this.
START_UP_CODE = re.compile(r"S?crt\w+\.o|libc_nonshared\.a")


def system_files(names):
    paths = {(BUILD / name).resolve() for name in set(names)}
    return {path for path in paths if not {ROOT, BUILD.resolve()} & set(path.parents)}


def linked_in(target, scratch):
    """Links the target once more, and gives the objects and archives from which the linker took code."""
    (link,) = [part for part in must("ninja", "-C", BUILD, "-t", "commands", "-s", target).split("&&")
               if " -o " in part]
    loaded = must(*shlex.split(link), "-Wl,--trace", "-o", scratch, cwd=BUILD).splitlines()
    names = (re.sub(r"\(.*\)$", "", name) for name in loaded)
    return system_files(name for name in names if name.endswith((".a", ".o")))


def included_in(target):
    inputs = must("ninja", "-C", BUILD, "-t", "inputs", target).split()
    objects = [name for name in inputs if name.endswith(".o")]
    lines = must("ninja", "-C", BUILD, "-t", "deps", *objects).splitlines()
    return system_files(line.strip() for line in lines if line.startswith(" "))


def own_notice(path):
    """GCC's package holds libraries that its notice leaves out. Each states its licence in its header."""
    header = path.parent / f"include/{path.stem.removeprefix('lib')}.h"
    return header if path.suffix == ".a" and header.exists() else None


def notices_of(paths):
    """The notice that covers each file."""
    lines = must("dpkg-query", "--search", *paths).splitlines()
    owners = {Path(line.rsplit(": ", 1)[1]): re.match(r"[^:,]+", line)[0] for line in lines}
    return {path: own_notice(path) or Path("/usr/share/doc", owners[path], "copyright") for path in paths}


def is_copyleft(notice):
    """Goes by the licence of the whole library if the notice names one, and else by all its text."""
    text = notice.read_text()
    whole = re.search(r"^Files: \*\n(?:.+\n)*?License: (.*)", text, re.MULTILINE)
    return bool(re.search(r"GPL|General Public License", whole[1] if whole else text))


@pytest.fixture(scope="module")
def binaries(package):
    files = [path for path in package.prefix.rglob("*") if path.is_file() and not path.is_symlink()]
    names = [path.relative_to(package.prefix) for path in files if path.read_bytes().startswith(b"\x7fELF")]
    assert Path("bin/npusan") in names
    return names


@pytest.fixture(scope="module")
def linked(binaries, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("link") / "output"
    return set().union(*(linked_in(name, scratch) for name in binaries))


def test_nothing_is_linked_statically_whose_licence_forbids_it(linked):
    libraries = notices_of([path for path in linked if not START_UP_CODE.fullmatch(path.name)])
    assert libraries and [str(path) for path, notice in libraries.items() if is_copyleft(notice)] == []


def test_the_package_carries_the_notice_of_every_library_in_it(package, binaries, linked):
    # The search is slow. A library's own folder of headers belongs to one package, unlike the system's.
    shared = re.compile(r"/usr/include(/[^/]+-linux-gnu)?")
    everything = sorted(set().union(*map(included_in, binaries)))
    samples = {path if shared.fullmatch(str(path.parent)) else path.parent: path for path in everything}
    headers = set(samples.values())
    assert headers and linked
    documents = (package.prefix / "share/doc/npusan").rglob("*")
    carried = {path.read_bytes() for path in documents if path.is_file()}
    owed = set(notices_of(headers | linked).values())
    missing = sorted(str(notice) for notice in owed if notice.read_bytes() not in carried)
    assert missing == [], "add these to the notices in cmake/Install.cmake"
