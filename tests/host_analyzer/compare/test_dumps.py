"""`npusan diff` and `npusan info` on npusan's own dumps."""

import json
from pathlib import Path

from tools import NPUSAN, ROOT, call, lines_of

CHAIN = Path(__file__).with_name("chain.asc")


def line_of(source, text):
    return source.name, next(n for n, line in enumerate(source.read_text().splitlines(), 1) if text in line)


def ask(*arguments):
    done = call(NPUSAN, *arguments, "--format", "json")
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


def recorder(work, program):
    def record(name, *options, arguments=()):
        dump = work.folder / f"{name}.npurec"
        work.run(program, "--dump", dump, *options, arguments=arguments)
        return dump

    return record


def test_chain_of_launches(work):
    record = recorder(work, work.build(CHAIN, "--cce-auto-sync=off"))
    eager, late = (record(name, "--checksums", "--schedule", name) for name in ("eager", "late"))
    status, report = ask("diff", late, eager)
    (culprit,) = report["culprits"]
    assert (status, culprit["name"], culprit["launch"], report["differing"]) == (1, "step", 37, 13)
    assert lines_of(culprit) == [line_of(CHAIN, "i != 37")]
    assert [each["match"] for each in culprit["inputs"] + culprit["outputs"]] == ["equal", "different"]
    assert lines_of(culprit["outputs"][0])[-1] == line_of(CHAIN, "float* out = ")
    assert [finding["kind"] for finding in culprit["findings"]] == ["race"]
    text = call(NPUSAN, "diff", late, eager).stdout
    assert (
        "launch 37)" in text.splitlines()[0] and "1024 bytes of the allocation" in text and "[race]" in text
    )
    assert ask("diff", late, eager, "--exclude-api", "step")[0] == 3

    runs = {
        mode: record(mode, "--checksums", "--schedule", "seed:3", arguments=[mode])
        for mode in ("fixed", "moved", "input", "longer", "abort")
    }
    for mode, expected in ("fixed", 0), ("moved", 0), ("abort", 3):
        assert (ask("diff", runs[mode], eager)[0], ask("diff", eager, runs[mode])[0]) == (expected, expected)
    for mode, launch, reason in ("input", 0, "its inputs differ"), ("longer", 50, "only the golden run"):
        status, report = ask("diff", eager, runs[mode])
        first = report["first_difference"]
        assert (status, report["culprits"], first["launch"], first["findings"]) == (1, [], launch, [])
        assert reason in first["reason"]

    status, report = ask("info", eager)
    (facts,) = report["dumps"]
    assert status == 0 and facts["chips"][0].startswith("Ascend910B")
    assert [facts[key] for key in ("format", "level", "launches", "lost_records", "checks")] == [
        "1.2",
        "instruction",
        51,
        0,
        ["memcheck", "racecheck", "initcheck", "synccheck", "diff"],
    ]

    plain = record("plain")
    done = call(NPUSAN, "info", eager, plain)
    assert (
        done.returncode == 1
        and f"{plain}: it has no checksums" in done.stdout
        and "--checksums" in done.stdout
    )
    done = call(NPUSAN, "diff", eager, plain)
    assert done.returncode == 2 and "--checksums" in done.stderr

    whole = eager.read_bytes()
    damaged = work.folder / "damaged.npurec"
    for content in whole[:-1], whole[:-2000] + bytes([whole[-2000] ^ 1]) + whole[-1999:]:
        damaged.write_bytes(content)
        assert (ask("info", damaged)[0], ask("diff", damaged, eager)[0], ask("diff", late, damaged)[0]) == (
            3,
            3,
            1,
        )


def test_racy_kernel_on_one_rank_is_blamed_and_not_the_collectives_after_it(work):
    record = recorder(work, work.build(CHAIN.with_name("ranks.asc"), "--cce-auto-sync=off", "-pthread"))
    golden = record("golden", "--checksums")
    status, report = ask("diff", record("fixed", "--checksums", "--schedule", "seed:5"), golden)
    assert (status, report["compared"]) == (0, 15)

    racy = record("racy", "--checksums", "--schedule", "late", arguments=["racy"])
    status, report = ask("diff", racy, golden)
    (culprit,) = report["culprits"]
    assert (status, culprit["name"], culprit["rank"], report["differing"]) == (1, "twice", 1, 7)
    assert {finding["kind"] for finding in culprit["findings"]} == {"race"}

    coarse = record("coarse", "--checksums", "--level", "op")
    assert ask("diff", coarse, golden)[0] == 0
    (facts,) = ask("info", coarse)[1]["dumps"]
    assert (facts["level"], facts["launches"], facts["collectives"]) == ("op", 6, 9)
    assert facts["checks"] == ["memcheck (not inside kernels)", "synccheck (not inside kernels)", "diff"]
    status, report = ask("info", record("calls", "--checksums", "--level", "api"))
    assert status == 1 and "--level op" in report["problems"][0]["fix"]


def test_dump_of_format_1_0():
    status, report = ask("info", ROOT / "tests/host_analyzer/version_1.0.npurec")
    (facts,) = report["dumps"]
    assert (status, facts["format"], facts["level"], facts["checks"][-1]) == (
        1,
        "1.0",
        "instruction",
        "synccheck",
    )
    assert "--checksums" in report["problems"][0]["fix"]
