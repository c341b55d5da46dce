"""Whoever can write a precompiled header decides what a program does, so the cache is private."""

import os

import pytest
from tools import FIXTURE_LIBRARY

STRANGER = 54321
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")


@pytest.fixture
def cache(work, monkeypatch):
    """Where the cache belongs. Its spare place is in the folder `tmp`."""
    for variable, name in [("XDG_CACHE_HOME", "home"), ("TMPDIR", "tmp")]:
        (work.folder / name).mkdir(mode=0o700)
        monkeypatch.setenv(variable, str(work.folder / name))
    return work.folder / "home/npusan"


def spare(work):
    return work.folder / f"tmp/npusan-cache-{os.getuid()}"


def compile_with_library(work):
    return work.compile("--ascendc", FIXTURE_LIBRARY, "-fsyntax-only", work.write("empty.asc", ""))


def folder_used(work):
    done = compile_with_library(work)
    assert done.returncode == 0, done.stderr
    (entry,) = work.folder.glob("*/*/ascendc-*/")
    assert entry.parent.stat().st_mode & 0o777 == 0o700
    return entry.parent.resolve()


def make(folder, mode=0o700, owner=-1):
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(mode)
    os.chown(folder, owner, -1)
    return folder


def test_a_new_cache_is_closed_to_others(work, cache):
    assert folder_used(work) == cache


def test_a_cache_that_others_could_read_is_closed(work, cache):
    make(cache, 0o755)
    assert folder_used(work) == cache


@pytest.mark.parametrize("mode", [0o770, 0o707])
def test_a_cache_that_others_could_write_is_not_used(work, cache, mode):
    make(cache, mode)
    assert folder_used(work) == spare(work)


def test_a_cache_that_others_could_replace_is_not_used(work, cache):
    make(cache.parent, 0o777)
    assert folder_used(work) == spare(work)


def test_a_link_to_where_others_could_replace_it_is_not_followed(work, cache):
    cache.symlink_to(make(make(work.folder / "open", 0o777) / "cache"))
    assert folder_used(work) == spare(work)


def test_the_users_own_link_is_followed(work, cache):
    target = make(work.folder / "disk/cache")
    cache.symlink_to(target)
    assert compile_with_library(work).returncode == 0 and list(target.glob("ascendc-*"))


@needs_root
@pytest.mark.parametrize("theirs", ["cache", "parent", "link", "target"])
def test_nothing_of_a_strangers_is_used(work, cache, theirs):
    target = make(work.folder / "disk/cache", 0o755)
    cache.symlink_to(target) if theirs in ("link", "target") else make(cache)
    os.lchown({"parent": cache.parent, "target": target}.get(theirs, cache), STRANGER, -1)
    assert folder_used(work) == spare(work)
    assert target.stat().st_mode & 0o777 == 0o755


def test_with_no_private_place_the_compiler_refuses(work, cache):
    make(cache, 0o777)
    make(spare(work), 0o777)
    done = compile_with_library(work)
    assert done.returncode == 2 and "private cache folder" in done.stderr and "XDG_CACHE_HOME" in done.stderr


@pytest.mark.parametrize("empty, place", [("XDG_CACHE_HOME", "home/.cache"), ("XDG_CACHE_HOME HOME", "tmp")])
def test_an_empty_variable_does_not_name_the_current_folder(work, cache, monkeypatch, empty, place):
    monkeypatch.setenv("HOME", str(cache.parent))
    for variable in empty.split():
        monkeypatch.setenv(variable, "")
    assert work.compile("--ascendc", FIXTURE_LIBRARY, "-M", work.write("empty.asc", "")).returncode == 0
    assert [entry.parents[1] for entry in work.folder.rglob("ascendc-*")] == [work.folder / place]


def test_derived_headers_that_a_cleaner_has_taken_are_made_again(work, cache):
    def contents():
        assert work.compile("--ascendc", FIXTURE_LIBRARY, "-M", work.write("empty.asc", "")).returncode == 0
        return {path: os.readlink(path) if path.is_symlink() else path.read_text()
                for path in cache.glob("ascendc-*/*/*")}

    whole = contents()
    shortened, *removed = sorted(whole)
    shortened.write_text("")
    for path in removed:
        path.unlink()
    assert contents() == whole
