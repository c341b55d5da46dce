"""The manual names every option, its links lead somewhere, and its examples give the findings they show."""

import re

import pytest
from tools import FIXTURE_LIBRARY, NPUSAN, ROOT, call

ON_REQUEST = {"leak": ["--leak-check"], "unused-memory": ["--check-unused-memory"],
              "redundant-sync": ["--redundant-sync"]}

MAIN = """
int main(int, char** argv) {
  float* gm;
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtMalloc((void**)&gm, 256, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(gm, 256, 0, 256);
  void (*hosts[])(float*) = {%s};
  hosts[atoi(argv[1])](gm);
}
"""


def offered(*words):
    return call(NPUSAN, "--complete", *words).stdout.split()


def test_every_option_is_documented():
    page = (ROOT / "docs/commands.md").read_text()
    assert [option for option in offered("run", "--") if f"`{option}" not in page] == []
    page += (ROOT / "docs/operators.md").read_text()
    assert [option for option in offered("op", "--") if f"`{option}" not in page] == []


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    links = [(page, link) for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
             for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page))]
    assert links

    def resolves(page, link):
        path, _, anchor = link.partition("#")
        target = page.parent / (path or page.name)
        return target.exists() and (not anchor or anchor in anchors_in(target))

    assert [(page.name, link) for page, link in links if not resolves(page, link)] == []


@pytest.mark.parametrize("fixed", [False, True])
def test_examples_of_findings(work, fixed):
    page = (ROOT / "docs/findings.md").read_text()
    *preamble, kernel, host = re.search(r"```cpp\n(.*?)```", page, re.S)[1].split("\n\n")
    sections = dict(re.findall(r"^## (\S+)\n(.*?)(?=^## |\Z)", page, re.S | re.M))
    examples = [(kind, diff) for kind, text in sections.items()
                for diff in re.findall(r"```diff\n(.*?)```", text, re.S)]
    assert list(dict(examples)) == offered("explain", "")
    examples = [example for example in examples if example[0] != "tiling-fault"]  # see tests/operators

    source = "#include <cstdlib>\n" + "\n".join(preamble) + "\n"
    for index, (_, diff) in enumerate(examples):
        code = "".join(line[1:] + "\n" for line in diff.splitlines() if line[:1] != "+-"[fixed])
        parts = ["" if "__global__" in code else kernel, code, "" if "void host" in code else host]
        source += f"namespace example{index} {{\n" + "\n".join(parts) + "}\n"
    hosts = ", ".join(f"example{index}::host" for index in range(len(examples)))
    program = work.build(source + MAIN % hosts, "--ascendc", FIXTURE_LIBRARY)

    results = [work.run(program, *ON_REQUEST.get(kind, []), arguments=[index])
               for index, (kind, _) in enumerate(examples)]
    assert [result.kinds for result in results] == [[] if fixed else [kind] for kind, _ in examples]
    assert all(result.status == 0 for result in results) == fixed


def test_explain_shows_the_further_rules_of_a_kind():
    shown = call(NPUSAN, "explain", "uninitialized-read").stdout
    assert "division by zero" in shown and "\n    // fix: set_mov_pad_val(0);\n" in shown
    assert "aclrtMalloc" not in shown and "padding" in call(NPUSAN, "explain", "out-of-bounds").stdout
