"""Dumps that are damaged, newer than npusan, or written by someone hostile."""

import json
import os
import re
import signal
import subprocess

import pytest
import synthetic_dump as made
from synthetic_dump import CLEAN, GM, OVERRUN, dump
from tools import NPUSAN, ROOT, call

FORMATS = call(NPUSAN, "--complete", "check", "--report", "").stdout.split()


def test_no_truncation_and_no_flipped_bit_is_clean(work):
    whole = dump(*CLEAN)
    work.check_bytes(whole).assert_clean()
    damaged = [(size, whole[:size]) for size in range(len(whole))] + [
        (at, whole[:at] + bytes([whole[at] ^ 1 << bit]) + whole[at + 1:])
        for at in range(len(whole)) for bit in range(8)]
    header = len(made.header())
    for content in (content for at, content in damaged if at < header):
        assert work.check_bytes(content).status == 2

    # One check of many dumps names each one that is damaged.
    rest = [content for at, content in damaged if at >= header] + [whole + b"\0", whole + whole]
    for first in range(0, len(rest), 500):
        names = [work.write_bytes(f"{n}.npurec", data).name for n, data in enumerate(rest[first:first + 500])]
        result = work.check(*names)
        assert (result.status, result.findings) == (3, [])
        assert {cause.split()[0] for cause in result.report["incomplete"]} == set(names)


def test_a_missing_or_repeated_chunk_is_noticed(work):
    whole = dump(*CLEAN, *OVERRUN)
    faulty = b"".join(OVERRUN)
    for changed in (whole.replace(faulty, b""), whole.replace(faulty, b"".join(CLEAN) * 2)):
        work.check_bytes(changed).assert_incomplete("whole chunks are missing")


def test_what_precedes_the_damage_is_checked(work):
    whole = dump(*OVERRUN)
    for size in range(whole.index(OVERRUN[-1]), len(whole), 7):
        for content in (whole[:size], whole[:size] + b"\xFF" + whole[size + 1:]):
            result = work.check_bytes(content)
            assert (result.status, result.kinds, result.report["complete"]) == (1, ["out-of-bounds"], False)


@pytest.mark.parametrize("kind, body", [
    ("records", lambda address: made.launch(made.record(254, 1, 2) + made.store(address))),
    ("chunks", lambda address: [made.chunk(254, 1, 2), *made.launch(made.store(address))]),
])
def test_unknown_kinds_are_skipped_and_never_clean(work, kind, body):
    work.check_bytes(dump(*body(GM), version=(1, 99))).assert_incomplete(f"some {kind} are of a kind")
    assert call(NPUSAN, "print", work.folder / "made.npurec").returncode == 3
    assert work.check_bytes(dump(*body(GM + 256), version=(1, 99))).kinds == ["out-of-bounds"]


def test_a_newer_minor_version_is_read_and_a_newer_major_one_is_named(work):
    work.check_bytes(dump(*CLEAN, version=(1, 99))).assert_clean()
    refused = work.check_bytes(dump(*CLEAN, version=(2, 3)))
    assert refused.status == 2 and "format version 2.3" in refused.stderr


def test_a_dump_without_a_name_is_checked(work):
    with work.write_bytes("gone.npurec", dump(*OVERRUN)).open() as file:
        os.unlink(file.name)
        assert call(NPUSAN, "check", "/dev/stdin", stdin=file).returncode == 1


def test_ctrl_c_ends_a_check_with_the_findings_so_far(work):
    whole = dump(*OVERRUN, *CLEAN)
    middle = whole.index(CLEAN[1])
    command = [NPUSAN, "check", "/dev/stdin", "--progress", "1e-9"]
    pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0)
    with subprocess.Popen(command, **pipes, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL)) as check:
        check.stdin.write(whole[:middle])
        assert any(b"1 finding" in line for line in check.stderr)
        check.send_signal(signal.SIGINT)
        report = check.communicate(whole[middle:])[0].decode()
    assert check.returncode == 1 and "[out-of-bounds]" in report and "was interrupted" in report


ESCAPES = b"::stop-commands::\x1b]0;title\x07\x1b[2J\xc2\x9b2J\x9b\x7f\x08\r\n::error::forged"


@pytest.mark.parametrize("command", [("check", "--report", format) for format in FORMATS] +
                         [("print",), ("print", "--format", "jsonl")], ids=" ".join)
def test_text_in_a_dump_cannot_act_on_a_terminal(work, command):
    body = [*made.launch(made.store(GM + 256), kernel=ESCAPES), made.chunk(11, ESCAPES)]
    begin, table = made.process_begin(ESCAPES, ESCAPES), made.sites(*[ESCAPES] * 4)
    path = work.write_bytes("hostile.npurec", dump(*body, begin=begin, table=table))
    done = subprocess.run([NPUSAN, *command, path], capture_output=True, timeout=60)
    text = (done.stdout + done.stderr).decode()
    assert ("forged" in text) == ("patch" not in command)  # a patch quotes only source files
    assert re.findall("[\0-\t\x0b-\x1f\x7f-\x9f]", text) == []
    assert re.findall("^::(?:stop|error::)", text, re.M) == []


@pytest.mark.parametrize("name", ["secret.txt", "../{here}/secret.txt", "{folder}/secret.txt", "pipe"])
def test_a_source_path_brings_no_local_file_into_a_report(work, name):
    work.write("secret.txt", "swordfish\n")
    os.mkfifo(work.folder / "pipe")  # opening it would hang
    file = name.format(here=work.folder.name, folder=work.folder).encode()
    reports = [f"--report={format}:out/{format}" for format in FORMATS]
    table = made.sites(file, text=b"", directory=bytes(work.folder))
    assert work.check_bytes(dump(*OVERRUN, table=table), *reports).status == 1
    assert [format for format in FORMATS if "swordfish" in (work.folder / "out" / format).read_text()] == []


def test_a_report_cannot_replace_the_dump_through_a_link(work):
    (work.folder / "link").symlink_to("made.npurec")
    assert "named twice" in work.check_bytes(dump(*CLEAN), "--report", "text:link").stderr
    work.check("made.npurec").assert_clean()


@pytest.mark.parametrize("column, holder", [(0, "region"), (1, "region"), (2, "contextRegion")])
def test_a_sarif_context_is_larger_than_its_region(work, column, holder):
    work.check_bytes(dump(*OVERRUN, table=made.sites(column=column)), "--report", "sarif:out.sarif")
    (result,) = json.loads((work.folder / "out.sarif").read_text())["runs"][0]["results"]
    location = result["locations"][0]["physicalLocation"]
    assert location[holder]["snippet"] == {"text": "gm[i] = 1;"}
    assert ("contextRegion" in location) == (holder == "contextRegion")


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/fuzz/inputs/analyzer/*")), ids=os.path.basename)
def test_what_the_fuzzer_found_gets_a_verdict(work, path):
    result = work.check(path, "--leak-check", "--check-unused-memory")
    assert result.status in (0, 1, 3) and "out of memory" not in result.stdout
    assert len(call(NPUSAN, "print", "--format", "jsonl", path).stdout) < 1 << 20
