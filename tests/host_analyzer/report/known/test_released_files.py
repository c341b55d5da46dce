"""What users stored with the first release gives, and covers, the same findings."""

import json
import re
from pathlib import Path

import pytest
from tools import ROOT

DUMPS = ["faulty", "stuck", "version_1.0", "version_1.1"]


def dump_of(released, name):
    return (ROOT / "tests/host_analyzer" if name.startswith("version") else released) / f"{name}.npurec"


def options_of(name):
    return ["--leak-check"] if name == "faulty" else []


def without_corrected(findings):
    """`careless` stores undefined bytes that nothing goes on to use, which only --strict-init reports."""
    return [f for f in findings if (f["kind"], f.get("kernel")) != ("uninitialized-read", "careless")]


def facts_of(findings):
    """All but the wording, and what sites have gained since."""
    for finding in findings:
        for site in finding["sites"]:
            site.pop("stream", None)
        if finding["kind"] == "cache-hazard":
            for field in "address", "size":
                finding["sites"][1].pop(field, None)
    kept = ("kind", "severity", "count", "fingerprint", "kernel", "space", "address", "size", "sites")
    return sorted(json.dumps([finding.get(field) for field in kept]) for finding in findings)


def assert_all_covered(result, stuck=False):
    assert (result.status, result.findings) == (3 if stuck else 0, []), result.stdout + result.stderr
    assert all("known deadlock" in gap for gap in result.report.get("incomplete", []))
    unused = re.findall(r"(\S+):(\d+): unused suppression", result.stdout + result.stderr)
    entries = [Path(file).read_text().splitlines()[int(line) - 1] for file, line in unused]
    assert all(entry.startswith("uninitialized-read kernel=careless") for entry in entries)


@pytest.mark.parametrize("name", DUMPS)
def test_dump_gives_the_same_findings(released, work, name):
    stored = json.loads((released / f"{name}.json").read_text())
    result = work.check(dump_of(released, name), *options_of(name))
    assert facts_of(result.findings) == facts_of(without_corrected(stored["findings"]))
    for field in ("schema", "complete", "records", "launches", "kernels"):
        assert result.report[field] == stored[field]


@pytest.mark.parametrize("option, ending", [("--baseline", "json"), ("--suppressions", "supp")])
@pytest.mark.parametrize("name", DUMPS)
def test_file_covers_the_dump(released, work, name, option, ending):
    result = work.check(dump_of(released, name), *options_of(name), option, released / f"{name}.{ending}")
    assert_all_covered(result, stuck=name == "stuck")


def test_strict_init_gives_the_stored_read_of_undefined_bytes(released, work):
    stored = json.loads((released / "faulty.json").read_text())["findings"]
    found = work.check(released / "faulty.npurec", "--strict-init").findings
    [corrected] = [finding for finding in stored if finding not in without_corrected(stored)]
    assert facts_of([corrected])[0] in facts_of(found)


def test_baseline_that_a_tool_has_saved_with_decimal_points(released, work):
    work.write("known.json", json.dumps(json.loads((released / "faulty.json").read_text(), parse_int=float)))
    assert_all_covered(work.check(released / "faulty.npurec", "--leak-check", "--baseline=known.json"))


def test_hand_written_suppressions_cover_the_dump(released, work):
    result = work.check(released / "faulty.npurec", "--leak-check", f"--suppressions={released}/by_hand.supp")
    assert_all_covered(result)


@pytest.mark.parametrize("option, name", [
    ("--baseline", "faulty.json"), ("--suppressions", "faulty.supp"), ("--suppressions", "by_hand.supp"),
    ("--baseline", "stuck.json"), ("--suppressions", "stuck.supp")])
def test_file_covers_the_program_built_again(released, rebuilt, option, name):
    if name.startswith("stuck"):
        result = rebuilt.run(rebuilt.program, option, released / name, arguments=["stuck"])
    else:
        result = rebuilt.check(rebuilt.dump, "--leak-check", option, released / name)
    assert_all_covered(result, stuck=name.startswith("stuck"))


def test_program_built_again_has_the_same_fingerprints(released, rebuilt):
    stored = json.loads((released / "faulty.json").read_text())["findings"]
    stored = without_corrected(stored)
    assert {finding["fingerprint"] for finding in rebuilt.result.findings} == {
        finding["fingerprint"] for finding in stored}


@pytest.mark.parametrize("kind", ["baseline", "suppressions"])
def test_file_of_this_version_covers_an_old_dump(released, rebuilt, kind):
    result = rebuilt.check(released / "faulty.npurec", rebuilt.option(kind))
    # An entry that names a function of the host asks for a stack, and the old dump has none.
    assert [finding for finding in result.findings if kind == "baseline" or "kernel" in finding] == []
    assert len(result.report["baselined" if kind == "baseline" else "suppressed"]) >= 11


@pytest.mark.parametrize("name", ["overruns.json", "overruns_mapped.json"])
def test_baseline_covers_a_build_that_finds_its_sources(released, overruns, name):
    """The release found no source lines under -ffile-prefix-map."""
    assert_all_covered(overruns.check(overruns.dump, "--baseline", released / name))


def test_baseline_with_a_byte_order_mark_in_its_source_line(released, work):
    result = work.sanitize(released / "marked.asc", options=["--baseline", released / "marked.json"])
    assert_all_covered(result)


def test_a_byte_order_mark_or_bare_cr_changes_no_fingerprint_or_column(released, work):
    text = (released / "marked.asc").read_text(encoding="utf-8-sig")
    other = work.write_bytes("marked.asc", text.replace("\n", "\r").encode())
    one, two = (work.sanitize(source).only("out-of-bounds") for source in (released / "marked.asc", other))
    assert (one["fingerprint"], one["identity"]) == (two["fingerprint"], two["identity"])
    assert one["sites"][0]["stack"][-1]["column"] == two["sites"][0]["stack"][-1]["column"]
