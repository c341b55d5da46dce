"""Nothing in a source, a path or a name acts on a CI log or reorders what a reader sees."""

import json
import re
from pathlib import Path

import pytest
from tools import NPUSAN, call

FORMATS = ["text", "json", "sarif", "junit", "github", "markdown", "suppressions", "html"]
INVISIBLE = "\u202e\u2066\u200b\u2028\ufeff\u061c\x85\U000e0041"
NAME = f"##[error]boo ##*{INVISIBLE}é"


@pytest.fixture(scope="module")
def hostile(new_checkout):
    source = Path(__file__).with_name("faults.asc").read_text()
    source = source.replace("  vector_dup", f"  /* ###[stop-commands]x {INVISIBLE} */ vector_dup")
    kernel = "__global__ __vector__ void overrun()"
    source = source.replace(kernel, f'{kernel} asm("{NAME}");\n{kernel}')
    return new_checkout(source.encode(), f"src/{NAME}.asc")


@pytest.mark.parametrize("format", FORMATS)
def test_no_log_command_or_invisible_control(hostile, format):
    text = hostile.render(format)
    assert "boo" in text and "##[" not in text and not set(text) & set(INVISIBLE)


def test_listing_has_none_either(hostile):
    for format in ("text", "jsonl"):
        text = call(NPUSAN, "print", hostile.dump, "--format", format).stdout
        assert "boo" in text and "##[" not in text and not set(text) & set(INVISIBLE)


def test_json_keeps_the_exact_name(hostile):
    assert json.loads(hostile.render("json"))["findings"][1]["kernel"] == NAME


def test_page_and_sarif_show_the_command_but_no_control(hostile):
    page = re.search(r'type="application/json">(.*?)</script>', hostile.render("html"), re.S)[1]
    for data in (page, hostile.render("sarif")):
        shown = json.dumps(json.loads(data), ensure_ascii=False)
        assert "###[stop-commands]x" in shown and not set(shown) & set(INVISIBLE)


def test_caret_stays_under_its_call(hostile):
    line, caret = re.search(r"^(.*\*/ vector_dup.*)\n(.*)", hostile.render("text"), re.M).groups()
    assert caret.index("^") == line.index("vector_dup")


def test_written_suppression_still_matches(hostile, work):
    work.write("all.supp", hostile.render("suppressions"))
    work.check(hostile.dump, "--suppressions", "all.supp").assert_clean()
