"""The format's page is current, and a reader and a writer made from it agree with `npusan print`."""

import random

import dump_format as page
from tools import BUILD, NPUSAN, ROOT, call

UNPRINTED = {"process_begin", "process_end", "run_end", "module_sites", "core_records", "launch_end",
             "device_failure", "run_gap", "current_test"}
NO_RANK = 0xFFFFFFFF


def test_the_page_is_current_and_explains_every_chunk(work):
    prose = page.PAGE.read_text().split("## Chunk layouts\n")[0]
    fresh = work.write("page.md", prose)
    assert call(BUILD / "bin/npusan-formatgen", fresh).returncode == 0
    assert page.PAGE.read_text() == fresh.read_text(), "run: cmake --build build --target docs"
    assert [name for name in page.CHUNKS if f"`{name}`" not in prose] == []


def as_stored(name, printed):
    """The fields of a printed chunk, less its stacks, as the dump has them."""
    stored = {}
    for field, kind in page.CHUNKS[name][1].items():
        if not field.lower().endswith("stack"):
            value = printed.get(field + "Id", printed[field])
            stored[field] = value if value is not None else "None" if kind in page.ENUMS else NO_RANK
    return stored


def assert_printed_as_read(work, dump):
    """Returns the names of the chunks and families in the dump."""
    lines = iter(work.records(dump))
    frames, callers, seen = {}, {}, set()

    def stack(site):
        return [] if site == 0 else [frames[site][0], *stack(frames[site][1])]

    def places(line):
        return [(frame["file"], frame["line"]) for frame in line["stack"]]

    for _, name, fields in page.read_chunks(dump):
        seen.add(name)
        if name == "process_begin":
            instructions = fields["instructions"]
        elif name == "module_sites":
            table = page.read_value(page.stream_of(fields["table"]), "SiteTable")
            for site, entry in enumerate(table["entries"], fields["base"]):
                caller = entry["caller"] and fields["base"] + entry["caller"] - 1
                frames[site] = (table["strings"][entry["file"]], entry["line"]), caller
        elif name == "core_records":
            for head, family, operands in page.read_records(fields["records"]):
                seen.add(family)
                if family != "operand_data":
                    line = next(lines)
                    assert (line["family"], line["fields"]) == (family, operands)
                    assert line["instruction"] == instructions[head["opcode"]]["name"]
                    calls = callers.setdefault((fields["launch"], fields["core"]), [[]])
                    assert places(line) == stack(head["pc"]) + calls[-1]
                    if family == "call_frame":
                        calls[1:] = [*calls[1:], places(line)] if operands["entering"] else calls[1:-1]
        elif name not in UNPRINTED:
            line = next(lines)
            assert line["family"] in (name, "pinned_" + name.removeprefix("host_"))
            assert as_stored(name, line["fields"]) == as_stored(name, fields)
            assert places(line) == [frame for site in fields.get("stack", [])[::-1] for frame in stack(site)]
    assert next(lines, None) is None
    return seen


def test_real_dumps_are_read_from_the_page(work):
    old = assert_printed_as_read(work, ROOT / "tests/host_analyzer/version_1.0.npurec")
    assert old >= {"allocate", "host_transfer", "launch_begin", "burst_copy", "set_flag", "elementwise"}
    work.sanitize(ROOT / "examples/quantised_matmul.asc", options=["--dump", "new.npurec"]).assert_clean()
    assert assert_printed_as_read(work, work.folder / "new.npurec") >= {"mad", "fixpipe", "run_end"}


def test_every_layout_is_written_from_the_page(work):
    generator = random.Random(1)
    dump = page.Dump(instructions=[{"name": "op"}])
    for name in sorted(page.CHUNKS.keys() - UNPRINTED - {"launch_begin"}):
        fields = page.random_fields(generator, page.CHUNKS[name][1], 2**64)
        dump.add(name, **{field: [3, 5] if field.lower().endswith("stack") else value
                          for field, value in fields.items()})
    launch = page.random_fields(generator, page.CHUNKS["launch_begin"][1], 2**64)
    dump.add("launch_begin", **launch | {"shape": {"blocks": 1, "vectorsPerBlock": 1}, "stack": [3, 5]})
    # What follows a narrowing is a trial, which is not printed.
    layouts = sorted(page.RECORDS.items(), key=lambda layout: layout[0] == "narrowing")
    dump.add("core_records", launch=launch["launch"], records="".join(
        page.record(family, {"pc": 7}, **page.random_fields(generator, fields, 9))
        for family, (_, fields) in layouts))
    dump.add("launch_end", launch=launch["launch"])
    seen = assert_printed_as_read(work, dump.save(work.folder / "made.npurec"))
    assert page.CHUNKS.keys() - seen == {"device_failure", "run_gap", "current_test"}
    assert page.RECORDS.keys() <= seen


def test_print_resolves_names_and_leaves_out_what_does_not_apply(work):
    dump = page.Dump()
    dump.add("name", id=2**63 + 1, text="ring\x1b[2J\xff")
    dump.add("task", kind="Notify_Wait", groupName=2**63 + 1, rank=0, remoteRank=NO_RANK, type="None",
             reduce="None", transport="LOCAL", link="None", stack=[4])
    dump.add("ccu_task", name=77, remoteRanks=[1, NO_RANK])
    dump.add("source_changed", stack=[5], laterStack=[6])
    path = dump.save(work.folder / "made.npurec")
    _, task, ccu, changed = (line["fields"] for line in work.records(path))
    assert (task["groupName"], task["groupNameId"], task["rank"]) == ("ring\x1b[2J\ufffd", 2**63 + 1, 0)
    assert [name for name, value in task.items() if value is None] == ["remoteRank", "type", "reduce", "link"]
    assert (ccu["name"], ccu["nameId"], ccu["remoteRanks"]) == (None, 77, [1, None])
    assert changed["laterStack"][0]["line"] == 6
    text = call(NPUSAN, "print", path).stdout.splitlines()[1]
    assert "groupName=ring?[2J\ufffd groupNameId=9223372036854775809 rank=0 src=0" in text
    assert "None" not in text and text.endswith("; at made.cpp:4")


def test_the_first_families_of_host_lines_still_mean_gm(work):
    dump = page.Dump()
    for pinned in (True, False):
        dump.add("allocate", address=512, size=8, kind="Pinned" if pinned else "Device")
        dump.add("host_transfer", **{"pinnedDst" if pinned else "dst": 512})
        dump.add("free", address=512, pinned=pinned)
    assert [line["family"] for line in work.records(dump.save(work.folder / "made.npurec"))] == [
        "pinned_allocate", "pinned_transfer", "pinned_free", "allocate", "host_transfer", "free"]
