"""No slip on the command line costs a file."""

import os
import tempfile

import pytest
from suite_shell import UNPRIVILEGED


@pytest.mark.parametrize("script, cause", [
    ("npusan run --report json:prog -- ./prog", "overwrite the program"),
    ("npusan run --dump prog -- ./prog", "overwrite the program"),
    ("PATH=$PWD:$PATH npusan run --log-file prog prog", "overwrite the program"),
    ("npusan run --dump ./prog arg", "which is a program"),
    ("npusan run --report html:k.asc -- ./prog", "which is a source file"),
    ("npusan check good.npurec --report html:header.txt", "which is a source file"),
    ("npusan run --dump notes -- ./prog", "which is not a dump"),
    ("npusan run --log-file notes -- ./prog notes", "an argument of the program"),
    ("npusan run --log-file notes -- ./prog --input=./notes", "an argument of the program"),
    ("npusan run --log-file notes -- ./prog < notes", "standard input"),
    ("npusan run --baseline b.json --report sarif:b.json -- ./prog", "the baseline"),
    ("npusan run --baseline b.json --dump b.json -- ./prog", "the baseline"),
    ("npusan run --baseline b.json --report json:b.json -- ./prog bad", "the baseline"),
    ("npusan run --baseline b.json --report json:hard.json -- ./prog bad", "the baseline"),
    ("npusan run --baseline link.json --report json:link.json -- ./prog bad", "the baseline"),
    ("npusan run --baseline b.json --report json:absent/../b.json -- ./prog bad", "the baseline"),
    ("npusan run --basline b.json --report json:b.json -- ./prog bad", "--basline"),
    ("npusan run --report json:link.json --report nosuch -- ./prog", "not 'nosuch'"),
    ("npusan check --log-file rollout.md", "no dump to check"),
    ("npusan check --log-file tee.log", "no dump to check"),
    ("npusan run --log-file b.json -- ./prog", "which is a JSON report"),
    ("NPUSAN_OPTIONS='--baseline b.json --report json:b.json' ./prog bad", "the baseline"),
    ("NPUSAN_OPTIONS='--dump prog' ./prog", "overwrite the program"),
    ("npusan run --suppressions s --log-file s -- ./prog", "the suppressions"),
    ("npusan run --suppressions s --report suppressions:s -- ./prog bad", "the suppressions"),
    ("GITHUB_STEP_SUMMARY=s npusan check bad.npurec --suppressions s --report github", "the suppressions"),
    ("npusan check --log-file *.npurec", "which is a dump"),
    ("npusan timeline -o *.npurec", "which is a dump"),
    ("npusan check . --report json:bad.npurec", "overwrite the dump"),
    ("npusan check bad.npurec --report json:/proc/self/fd/3 3>>bad.npurec", "overwrite the dump"),
    ("npusan check /dev/stdin --report json:bad.npurec < bad.npurec", "overwrite the dump"),
    ("npusan check bad.npurec >> bad.npurec", "standard output goes there"),
    ("npusan print bad.npurec >> bad.npurec", "standard output goes there"),
    ("npusan info bad.npurec >> bad.npurec", "standard output goes there"),
    ("npusan diff good.npurec bad.npurec >> bad.npurec", "standard output goes there"),
    ("npusan check bad.npurec --report json:notes >> notes", "standard output goes there"),
    ("npusan run --report json:new --dump ./new -- ./prog", "named twice"),
    ("npusan run --report json:nowhere --report sarif:new -- ./prog", "named twice"),
    ("npusan run --dump - --report json:- -- ./prog", "named twice"),
    ("npusan run --dump good.npurec -- ./typo", "cannot run ./typo"),
    ("npusan run --dump new.npurec -- ./typo", "cannot run ./typo"),
    ("npusan run --dump good.npurec --baseline absent.json -- ./prog", "cannot read absent.json"),
    ("npusan run --dump '' -- touch ran", "--dump needs a file"),
    ("npusan run --dump= touch ran", "--dump needs a file"),
    ("npusan run --dump --leak-check -- touch ran", "--dump needs a file"),
    ("npusan run --log-file '' -- touch ran", "--log-file needs a file"),
    ("npusan timeline good.npurec -o ''", "-o needs a file"),
    ("npusan run --dump a --dump b -- touch ran", "--dump is given twice"),
    ("npusan run --log-file a --log-file=b -- touch ran", "--log-file is given twice"),
    ("npusan run --report json:newdir/ -- touch ran", "Is a directory"),
    ("npusan run --report json:. -- touch ran", "Is a directory"),
    ("npusan run --report json:/dev/fd/9 -- touch ran", "cannot write /dev/fd/9"),
    ("chmod 444 b.json; npusan run --report json:b.json -- touch ran", "read-only"),
    (f"mkdir -m 555 d; {UNPRIVILEGED} npusan run --report json:d/e/r -- touch ran", "Permission denied"),
    (f"mkdir -m 0 shut; trap 'rmdir shut' EXIT; {UNPRIVILEGED} npusan check .", "read ./shut: Permission"),
])
def test_a_refusal_changes_no_file(sh, script, cause):
    (sh / "notes").write_text("a day's work\n")
    (sh / "rollout.md").write_text("# npusan rollout notes\n")
    (sh / "tee.log").write_text("building\nnpusan: 0 errors, 0 warnings in 1 record of 1 kernel run\n")
    (sh / "header.txt").write_text("#pragma once\n")
    (sh / "link.json").symlink_to("b.json")
    (sh / "nowhere").symlink_to("new")
    os.link(sh / "b.json", sh / "hard.json")
    before = sh.files()
    sh(script, 2, cause)
    assert sh.files() == before


@pytest.mark.skipif(not os.access("/dev/shm", os.W_OK), reason="there is no /dev/shm")
def test_files_under_dev_are_files(sh):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as x:
        sh(f"cp bad.npurec {x}/d; npusan check {x}/d --report json:{x}/d", 2, "named twice")
        sh(f"npusan check {x}/d --report json:{x}/r --report sarif:{x}/r", 2, "named twice")
        sh(f"npusan check {x}/d --report json:/dev/null --report sarif:/dev/null", 1)
