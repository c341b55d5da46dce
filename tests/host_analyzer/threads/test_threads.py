"""The scenarios in this folder. Each has at most one fault, and none when it is given a second argument.

A scenario has one finding, of the kind that its `// expect: KIND` lines name, and it covers all those lines.
Its report contains the text of each `// says:` line, and its output that of each `// prints:` line.
"""

import json
import re
from pathlib import Path

import pytest
from tools import FIXTURE_LIBRARY, NPUSAN, lines_of, must

FOLDER = Path(__file__).parent
each_file = pytest.mark.parametrize("source", sorted(FOLDER.glob("*.asc")), ids=lambda path: path.stem)


def scenarios_in(source):
    """For each name, its expected (kind, line) pairs, and the phrases of its report and its output."""
    scenarios = {}
    for paragraph in re.finditer(r"(?:.+\n)+", text := source.read_text()):
        for name in re.findall(r"^(?:SCENARIO|LAUNCHED)\((\w+)", paragraph[0], re.MULTILINE):
            lines = enumerate(paragraph[0].splitlines(), 1 + text.count("\n", 0, paragraph.start()))
            expected = {(kind, (source.name, number))
                        for number, line in lines for kind in re.findall(r"// expect: (\S+)", line)}
            scenarios[name] = (expected, *(re.findall(f"// {word}: (.*)", paragraph[0])
                                           for word in ("says", "prints")))
    return scenarios


def build(work, source):
    flags = re.findall(r"// flags: (\S+)", source.read_text())
    return work.build(source, "--npu-arch=dav-3510", "-std=c++20", "--ascendc", FIXTURE_LIBRARY, *flags)


@each_file
def test_each_fault_is_one_finding(work, source):
    program = build(work, source)
    wrong = {}
    for name, (expected, phrases, _) in scenarios_in(source).items():
        if not expected:
            continue
        result = work.run(program, arguments=[name])
        found = {(f["kind"], line) for f in result.findings for site in f["sites"] for line in lines_of(site)}
        kinds = [kind for kind, _ in expected][:1]
        text = result.stderr.replace(f"{FOLDER}/", "")
        if not (expected <= found and result.kinds == kinds and all(it in text for it in phrases)):
            wrong[name] = text
    assert not wrong, "\n".join(f"== {name}\n{report}" for name, report in wrong.items())


@each_file
@pytest.mark.parametrize("schedule", ["eager", "late", "seed:1"])
def test_each_fix_is_silent(work, source, schedule):
    program = build(work, source)
    wrong = {}
    for name, (_, _, output) in scenarios_in(source).items():
        result = work.run(program, "--schedule", schedule, arguments=[name, "fixed"])
        if result.status != 0 or result.findings or not all(it in result.stdout for it in output):
            wrong[name] = result.stderr
    assert not wrong, "\n".join(f"== {name}\n{report}" for name, report in wrong.items())


def test_the_report_says_that_exempt_threads_ran(work):
    result = work.run(build(work, FOLDER / "mixed.asc"), arguments=["exempt_threads"])
    result.assert_clean()
    assert "exempt_threads ran code that is marked no_sanitize" in result.stderr


def test_reports_and_listings_show_threads(work):
    program = build(work, FOLDER / "pure.asc")
    result = work.run(program, "--dump", "run.npurec", "--report", "html:run.html",
                      arguments=["read_before_barrier"])
    write, read = result.only("race")["sites"]
    assert write["threadIdx"][0] + read["threadIdx"][0] == 1023 and write["blockIdx"] == read["blockIdx"]
    assert "threadIdx" in (work.folder / "run.html").read_text()

    stores = [it for it in work.records("run.npurec") if it.get("instruction") == "thread_store"]
    assert len(stores) == 4 * 32
    assert (stores[1]["fields"]["warp"], stores[1]["writes"]) == (1, {"UB": [[128, 128]]})

    must(NPUSAN, "timeline", "run.npurec", "-o", "run.json", cwd=work.folder)
    names = [event["name"] for event in json.loads((work.folder / "run.json").read_text())["traceEvents"]]
    assert names.count("asc_vf_call") == 4 and names.count("thread_store") <= 1
