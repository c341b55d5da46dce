"""slim_dumps.py FROM TO copies a folder's small dumps, as seeds for the fuzzers.

Most of a small dump is instructions and sites that it never uses, and those are left out.
"""

import struct
import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import dump_format as form
import synthetic_dump as writer

MOST_BYTES = 100_000
LISTS_BY_SITE = ("entries", "statements", "mappedFiles", "roles")


def renumbering(used, first=0):
    return {old: new for new, old in enumerate(sorted(used), first)}


def slim_table(table, used):
    """Returns the new number of each entry that is kept. Both count from 1."""
    used = {number for number in used if number <= len(table["entries"])}
    for number in range(len(table["entries"]), 0, -1):
        if number in used:
            used.add(table["entries"][number - 1]["caller"])
    numbers = renumbering(used - {0}, 1)
    for name in LISTS_BY_SITE:
        table[name] = [item for number, item in enumerate(table[name], 1) if number in numbers]
    strings = defaultdict(lambda: len(strings))
    for entry in table["entries"]:
        entry["caller"] = numbers.get(entry["caller"], 0)
        entry.update({name: strings[entry[name]] for name in ("file", "function", "text")})
    for name in "statements", "mappedFiles":
        table[name] = [strings[old] for old in table[name]]
    table["strings"] = [table["strings"][old] for old in strings]
    return numbers


def slim_process(chunks):
    drains = [fields for name, fields in chunks if name == "core_records"]
    records = [(fields, list(form.read_records(fields["records"]))) for fields in drains]
    heads = [head for _, decoded in records for head, _, _ in decoded]
    stacks = [fields[name] for _, fields in chunks for name in fields if name.lower().endswith("stack")]
    used = {head["pc"] for head in heads}.union(*stacks)
    opcodes = renumbering({head["opcode"] for head in heads})
    sites = {}
    for name, fields in chunks:
        if name == "process_begin":
            fields["instructions"] = [fields["instructions"][old] for old in opcodes]
        if name == "module_sites":
            table, before = form.read_value(form.stream_of(fields["table"]), "SiteTable"), fields["base"] - 1
            kept = slim_table(table, {site - before for site in used if site > before})
            fields.update(base=len(sites) + 1, table=form.value_bytes("SiteTable", table).decode("latin-1"))
            sites.update({before + old: fields["base"] - 1 + new for old, new in kept.items()})
    for stack in stacks:
        stack[:] = [sites.get(site, 0) for site in stack]
    for head in heads:
        head.update(pc=sites.get(head["pc"], 0), opcode=opcodes[head["opcode"]])
    for fields, decoded in records:
        fields["records"] = "".join(form.record(family, head, **values) for head, family, values in decoded)


def slimmed(path):
    chunks = list(form.read_chunks(path))
    for process in {chunk[0] for chunk in chunks}:
        slim_process([(name, fields) for owner, name, fields in chunks if owner == process])
    dump = writer.header(*form.VERSION)
    for process, name, fields in chunks:
        tag, layout = form.CHUNKS[name]
        dump += writer.chunk(tag, form.stored_fields(layout, fields), process=process)
    return dump


if __name__ == "__main__":
    for index, source in enumerate(Path(sys.argv[1]).rglob("*.npurec")):
        if source.is_file() and source.stat().st_size <= MOST_BYTES:
            with suppress(AssertionError, struct.error):  # a test has cut it short
                Path(sys.argv[2], str(index)).write_bytes(slimmed(source))
