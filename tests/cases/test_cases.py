"""Each case has one fault, and none with -DFIXED.

Every line marked `// expect: KIND` must be in the stack of a finding of that kind, and no other kind may
appear unless a line says `// allow: KIND`. The fixed build must be silent and compute the right result.
A line `// flags: ...` gives more options for npusan-cc, and `// options: ...` for npusan.

The fixed build stays right under other schedules. `--confirm` makes each race change an output, unless a line
says `// harmless: WHY`.
"""

import re

import pytest
from tools import CASES, FIXTURE_LIBRARY, lines_of

SOURCES = sorted(CASES.rglob("*.asc"))
BUILDS = [(source, "-O2") for source in SOURCES] + [(s, "-O0") for s in SOURCES if s.parent.name == "core"]
each_build = pytest.mark.parametrize(
    "source, level", BUILDS, ids=[f"{s.parent.name}/{s.stem}{level}" for s, level in BUILDS]
)


def marked(text, marker):
    return " ".join(re.findall(rf"// {marker}: (.*)", text)).split()


def sanitize(work, source, *flags):
    text = source.read_text()
    library = ["--ascendc", FIXTURE_LIBRARY] if "kernel_operator.h" in text else []
    return work.sanitize(source, *flags, *library, *marked(text, "flags"), options=marked(text, "options"))


@each_build
def test_fault_is_reported(work, source, level):
    text = source.read_text()
    expected = {
        (kind, (source.name, number))
        for number, line in enumerate(text.splitlines(), 1)
        for kind in marked(line, "expect")
    }
    result = sanitize(work, source, level)
    found = {(f["kind"], line) for f in result.findings for site in f["sites"] for line in lines_of(site)}
    assert expected and expected <= found, result.stderr
    assert set(result.kinds) <= {kind for kind, _ in expected} | set(marked(text, "allow")), result.stderr
    assert len(result.findings) <= 4, result.stderr
    assert result.status == (0 if set(result.kinds) <= {"state-leak", "unused-memory"} else 1)
    if "race" in result.kinds:
        confirmed = work.run("./program", "--confirm", *marked(text, "options"))
        changed = any(f["confirmation"]["changed"] for f in confirmed.findings if f["kind"] == "race")
        assert changed != bool(marked(text, "harmless")), confirmed.stderr


@each_build
def test_fix_is_silent(work, source, level):
    sanitize(work, source, level, "-DFIXED").assert_clean()
    for schedule in "late", "seed:1", "seed:2":
        work.run("./program", "--schedule", schedule, *marked(source.read_text(), "options")).assert_clean()
