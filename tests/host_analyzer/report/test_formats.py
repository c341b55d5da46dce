"""Each format against its golden file, through a real reader, and with text that could pass for markup.

After a deliberate change, NPUSAN_UPDATE_GOLDEN=1 rewrites the golden files.
"""

import json
import os
import re
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import cmarkgfm
import junitparser
import pytest
from tools import CASES, FIXTURE_LIBRARY, NPUSAN, call, kernel_program

GOLDEN = Path(__file__).with_name("golden")
FILES = {"text": "faults.txt", "json": "faults.json", "sarif": "faults.sarif", "junit": "faults.xml",
         "github": "faults.github", "markdown": "faults.md", "suppressions": "faults.supp",
         "html": "faults.page.json"}


def page_data(page):
    return json.loads(re.search(r'<script id="report" type="application/json">(.*?)</script>', page, re.S)[1])


def results_of(sarif):
    return json.loads(sarif)["runs"][0]["results"]


def path_of(location):
    return unquote(location["physicalLocation"]["artifactLocation"]["uri"])


def junit_cases(text):
    (suite,) = junitparser.JUnitXml.fromstring(text.encode())
    cases = {case.name: case for case in suite}
    assert suite.tests == len(cases)
    return cases


@pytest.mark.parametrize("format", FILES)
def test_golden(faults, format):
    text = faults.render(format)
    # The rules and help repeat `npusan explain`, and the page is tested in a browser.
    if format == "html":
        text = json.dumps(page_data(text) | {"help": "..."}, indent=1, ensure_ascii=False) + "\n"
    if format == "sarif":
        text = re.sub(r'"rules": \[.*?\n {5}\]', '"rules": []', text, flags=re.S)
    text = text.replace(str(faults.folder), "/checkout")
    text = re.sub(r'\d+(?= records)|(?<="records": )\d+', "0", text)
    text = re.sub(r'(?<=ersion": ")0[\d.]+', "0", text)
    if os.environ.get("NPUSAN_UPDATE_GOLDEN"):
        (GOLDEN / FILES[format]).write_text(text)
    assert text == (GOLDEN / FILES[format]).read_text()


def test_every_sarif_rule_has_help(faults):
    (run,) = json.loads(faults.render("sarif"))["runs"]
    rules = run["tool"]["driver"]["rules"]
    listed = [line.split()[0] for line in call(NPUSAN, "explain").stdout.splitlines()]
    assert [rule["id"] for rule in rules] == listed
    assert all(rule["help"]["text"] and "```" in rule["help"]["markdown"] for rule in rules)
    assert all(rules[result["ruleIndex"]]["id"] == result["ruleId"] for result in run["results"])


def test_location_is_the_users_line_and_the_stack_has_the_librarys(work):
    source = CASES / "tensors/copy_overruns_queue_buffer.asc"
    program = work.build(source, "--ascendc", FIXTURE_LIBRARY)
    folded = work.run(program, "--report", "sarif:out.sarif", "--dump", "run.npurec", "--source-root", CASES)
    result = results_of((work.folder / "out.sarif").read_text())[0]
    assert path_of(result["locations"][0]) == "tensors/copy_overruns_queue_buffer.asc"
    assert "fixture_library" in path_of(result["stacks"][0]["frames"][0]["location"])
    assert "fixture_library" not in folded.stderr
    assert "fixture_library" in work.check("run.npurec", "--full-backtrace", "yes").stdout


def test_junit_has_a_case_for_each_kernel(faults):
    cases = junit_cases(faults.render("junit"))
    assert {name: [outcome.type for outcome in case.result] for name, case in cases.items()} == {
        "clean": [], "overrun": ["out-of-bounds"], "racy": ["race"]}
    assert "[state-leak]" in cases["overrun"].system_out
    strict = junit_cases(faults.render("junit", "--fail-on", "warning"))
    assert "[state-leak]" in strict["overrun"].result[0].text


def test_incomplete_check_is_never_shown_as_clean(work):
    formats = ("junit", "sarif", "github", "markdown", "html")
    assert work.run("true", *[f"--report={format}:{format}" for format in formats]).status == 3
    text = {format: (work.folder / format).read_text() for format in formats}
    assert all("no instrumented kernel ran" in report for report in text.values())
    assert isinstance(junit_cases(text["junit"])["the run"].result[0], junitparser.Error)
    assert json.loads(text["sarif"])["runs"][0]["invocations"][0]["executionSuccessful"] is False
    assert text["github"].startswith("::error ")


def test_an_incomplete_check_keeps_its_alerts(work, faults):
    cut = work.write_bytes("cut.npurec", faults.dump.read_bytes()[:-1])
    (run,) = json.loads(call(NPUSAN, "check", cut, "--report", "sarif").stdout)["runs"]
    (invocation,) = run["invocations"]
    (notice,) = invocation["toolExecutionNotifications"]
    assert len(run["results"]) == 3 and invocation["executionSuccessful"]
    assert notice["level"] == "warning" and notice["message"]["text"].startswith("incomplete: ")


def test_the_first_annotations_say_what_github_will_not_show(work):
    overruns = "vector_dup(UB(float, 192 * 1024 - 128), 1.0f, 1, 1, 1, 8, 8); pipe_barrier(PIPE_V);\n" * 10
    work.sanitize(kernel_program(overruns), options=["--dump", "run.npurec"])

    def commands(*options):
        text = call(NPUSAN, "check", "run.npurec", "--report", "github", *options, cwd=work.folder).stdout
        return re.findall(r"^::(\w+ \w+)", text, re.M)

    assert commands() == ["error file"] * 10
    assert commands("--launch=0", "--launch=7", "--launch=8") == ["error title", "notice title",
                                                                  *["error file"] * 10]


# Values from the tests of GitHub's upload action. The overrun is on line 18.
@pytest.mark.parametrize("source, line_hash", [
    ("\n" * 17 + " a\nb\n  \t\tc\n d", "271789c17abda88f:1"),
    ("\r" * 17 + " a\r\nb\r  \t\tc\r\n d", "271789c17abda88f:1"),
    ("\n" * 15 + "Lorem ipsum dolor sit amet.\n" * 10, "a7f2ff13bc495cf2:3"),
    ("too short\n", None),
])
def test_an_alert_has_the_hash_that_github_follows(work, faults, source, line_hash):
    work.write_bytes(work.write("src/faults.asc", ""), source.encode())
    sarif = call(NPUSAN, "check", faults.dump, "--report", "sarif", "--source-root", work.folder).stdout
    fingerprints = results_of(sarif)[1]["partialFingerprints"]
    assert fingerprints["primaryLocationLineHash"] == (line_hash or fingerprints["npusan/v1"])


def test_host_findings_get_their_own_junit_case(work):
    source = kernel_program("").replace("Device device;", "Device device; aclrtFree(device.zeros(8));")
    work.sanitize(source, options=["--report", "junit:out.xml"])
    cases = junit_cases((work.folder / "out.xml").read_text())
    assert (cases["k"].result, cases["host calls"].result[0].type) == ([], "invalid-free")


def test_github_appends_a_job_summary(faults, tmp_path, monkeypatch):
    summary = tmp_path / "summary.md"
    summary.write_text("earlier\n")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    faults.render("github")
    assert summary.read_text() == "earlier\n" + faults.render("markdown") + "\n"


def test_several_reports_appear_whole_or_not_at_all(work, faults):
    (work.folder / "out").mkdir()
    old = work.write("out/a.sarif", "old")
    options = ["--report=sarif:out/a.sarif", "--report=junit:out/new/b.xml"]
    assert work.check(faults.dump, "missing.npurec", *options).status == 2
    (kept,) = [path for path in (work.folder / "out").rglob("*") if path.is_file()]
    assert (kept.name, kept.read_text()) == ("a.sarif.previous", "old")
    assert work.check(faults.dump, *options).status == 1
    assert len(results_of(old.read_text())) == 3 and (work.folder / "out/new/b.xml").exists()


@pytest.mark.parametrize("format", FILES)
def test_gbk_and_crlf_give_clean_utf8(awkward, tmp_path, format):
    awkward.render(f"{format}:{tmp_path}/report")
    text = (tmp_path / "report").read_bytes().decode("utf-8")
    assert "state-leak" in text and not re.search("[\0-\x09\x0b-\x1f]", text)


def test_awkward_text_in_json_and_sarif(awkward):
    assert json.loads(awkward.render("json"))["findings"][1]["kernel"] == awkward.name
    overrun = results_of(awkward.render("sarif"))[1]
    location = overrun["locations"][0]["physicalLocation"]
    assert re.fullmatch(r"[\w./%-]+", location["artifactLocation"]["uri"], re.ASCII)
    assert path_of(overrun["locations"][0]) == f"{awkward.name}.asc"
    line = location["contextRegion"]["snippet"]["text"]
    assert awkward.name in line and line[location["region"]["startColumn"] - 1:].startswith("vector_dup")


def test_awkward_text_in_junit(awkward):
    text = junit_cases(awkward.render("junit"))[awkward.name].result[0].text
    assert f"{awkward.name}.asc:" in text and f"/* {awkward.name} ]]>" in text


def test_awkward_text_in_annotations(awkward):
    *commands, summary = awkward.render("github").splitlines()
    assert len(commands) == 3 and summary.startswith("npusan: ")
    _, head, message = commands[1].split("::", 2)
    properties = dict(pair.split("=", 1) for pair in head.removeprefix("error ").split(","))
    assert unquote(properties["file"]) == f"{awkward.name}.asc"
    assert f"  kernel: {awkward.name}, launch 1" in unquote(message).splitlines()


def test_awkward_text_in_markdown(awkward):
    html = cmarkgfm.github_flavored_markdown_to_html(awkward.render("markdown"))
    page = ElementTree.fromstring(f"<page>{html}</page>".replace("\uffff", ""))
    assert {element.tag for element in page.iter()} == {"page", "h2", "h3", "p", "pre", "code"}
    assert page.find("h3/code").text.startswith(f"{awkward.name}.asc:")
    assert f"kernel: {awkward.name}" in page.findall("pre/code")[1].text


def test_awkward_text_in_suppressions(awkward, work):
    work.write("all.supp", awkward.render("suppressions"))
    work.check(awkward.dump, "--suppressions", "all.supp").assert_clean()
