"""The manual names every option, its links lead somewhere, and its examples give the findings they show."""

import re

import pytest
from tools import NPUSAN, ROOT, call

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
  hosts[argv[1][0] - 'a'](gm);
}
"""


def offered(*words):
    return call(NPUSAN, "--complete", *words).stdout.split()


def test_every_option_is_documented():
    page = (ROOT / "docs/commands.md").read_text()
    assert [option for option in offered("run", "--") if f"`{option}" not in page] == []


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
    examples = dict(re.findall(r"^## (\S+)\n.*?```diff\n(.*?)```", page, re.S | re.M))
    assert list(examples) == offered("explain", "")

    source = "\n".join(preamble) + "\n"
    for index, diff in enumerate(examples.values()):
        code = "".join(line[1:] + "\n" for line in diff.splitlines() if line[:1] != "+-"[fixed])
        parts = ["" if "__global__" in code else kernel, code, "" if "void host" in code else host]
        source += f"namespace example{index} {{\n" + "\n".join(parts) + "}\n"
    program = work.build(source + MAIN % ", ".join(f"example{index}::host" for index in range(len(examples))))

    results = {kind: work.run(program, *ON_REQUEST.get(kind, []), arguments=[chr(ord("a") + index)])
               for index, kind in enumerate(examples)}
    assert {kind: result.kinds for kind, result in results.items()} == {
        kind: [] if fixed else [kind] for kind in examples}
    assert all(result.status == 0 for result in results.values()) == fixed
