"""Reads dumps, and makes them from named fields, knowing only what docs/dump-format.md says.

Strings are bytes read as Latin-1.
"""

import io
import re
import struct
import zlib

import synthetic_dump as writer
from tools import ROOT

PAGE = ROOT / "docs/dump-format.md"


def rows(heading):
    section = PAGE.read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in section.strip().splitlines()[2:]]


def layout(cell):
    return dict(re.findall(r"`(\w+): (\S+)`", cell))


def tagged(heading):
    return {name.strip("`"): (int(tag), layout(fields)) for tag, name, fields in rows(heading)}


VERSION = tuple(map(int, re.search(r"^Version (\d+)\.(\d+)", PAGE.read_text(), re.MULTILINE).groups()))
CHUNKS = tagged("Chunk layouts")
RECORDS = tagged("Record layouts")
STRUCTS = {name.strip("`"): layout(fields) for name, fields in rows("Structs")}
ENUMS = {name.strip("`"): re.findall(r"`(\w+)`", values) for name, values in rows("Enums")}


def split_list(kind):
    """The type of a list's items, and their number if it is fixed."""
    item, count = kind[:-1].rsplit("[", 1)
    return item, int(count) if count else None


def read_number(stream):
    value = shift = 0
    while byte := stream.read(1):
        value |= (byte[0] & 127) << shift
        shift += 7
        if byte[0] < 128:
            break
    return value


def read_fields(stream, fields):
    return {name: read_value(stream, kind) for name, kind in fields.items()}


def read_value(stream, kind):
    if kind.endswith("]"):
        item, count = split_list(kind)
        return [read_value(stream, item) for _ in range(count or read_number(stream))]
    if kind in STRUCTS:
        return read_fields(stream, STRUCTS[kind])
    number = read_number(stream)
    if kind == "string":
        return stream.read(number).decode("latin-1")
    if kind in ENUMS:
        return ENUMS[kind][number]
    return bool(number) if kind == "bool" else number >> 1 ^ -(number & 1) if kind[0] == "i" else number


def stream_of(text):
    return io.BytesIO(text.encode("latin-1"))


def family_of(table, tag):
    return next((name, fields) for name, (known, fields) in table.items() if known == tag)


def read_records(text):
    """Yields each record's head, family and fields."""
    stream = stream_of(text)
    while prefix := stream.read(2):
        name, fields = family_of(RECORDS, prefix[0])
        body = io.BytesIO(stream.read(prefix[1]))
        yield read_value(body, "RecordHead"), name, read_fields(body, fields)


def read_chunks(path):
    """Yields each chunk's process, name and fields."""
    stream = io.BytesIO(path.read_bytes())
    header = stream.read(16)
    magic, major, _, checksum = struct.unpack("<8sHHI", header)
    assert (magic, major, checksum) == (b"NPUSANRC", 1, zlib.crc32(header[:12]))
    while header := stream.read(16):
        size, tag, process, checksum = struct.unpack("<4I", header)
        payload = stream.read(size)
        assert checksum == zlib.crc32(header[:12] + payload)
        name, fields = family_of(CHUNKS, tag)
        yield process, name, read_fields(io.BytesIO(payload), fields)


def stored_fields(fields, values):
    """Fields with no value are 0."""
    assert values.keys() <= fields.keys()
    return tuple(stored_value(kind, values.get(name)) for name, kind in fields.items())


def stored_value(kind, value):
    """As the writer takes it."""
    if kind.endswith("]"):
        item, count = split_list(kind)
        items = [stored_value(item, each) for each in value or [None] * (count or 0)]
        return tuple(items) if count else items
    if kind in STRUCTS:
        return stored_fields(STRUCTS[kind], value or {})
    if kind == "string":
        return (value or "").encode("latin-1")
    number = ENUMS[kind].index(value) if kind in ENUMS and value else int(value or 0)
    return number << 1 ^ number >> 63 if kind[0] == "i" else number


def value_bytes(kind, value):
    return writer.encode(stored_value(kind, value))


def record(family, head=None, /, **values):
    tag, fields = RECORDS[family]
    pc, opcode = stored_value("RecordHead", head)
    return writer.record(tag, stored_fields(fields, values), pc=pc, opcode=opcode).decode("latin-1")


class Dump:
    """The dump of one process, in which site n is line n of made.cpp."""

    def __init__(self, process=1, level="instruction", program="made", instructions=()):
        self.process = process
        self.chunks = []
        self.add("process_begin", program=program, level=level, instructions=list(instructions))
        table = {"strings": ["made.cpp"], "entries": [{"line": line} for line in range(1, 100)]}
        self.add("module_sites", base=1, table=value_bytes("SiteTable", table).decode("latin-1"))

    def add(self, chunk, /, **values):
        tag, fields = CHUNKS[chunk]
        self.chunks.append(writer.chunk(tag, stored_fields(fields, values), process=self.process))

    def save(self, path):
        self.add("process_end")
        self.add("run_end", chunks=len(self.chunks))
        path.write_bytes(writer.header(*VERSION) + b"".join(self.chunks))
        return path


def random_value(generator, kind, largest):
    """Of this type, with no number above `largest`."""
    if kind.endswith("]"):
        item, count = split_list(kind)
        return [random_value(generator, item, largest) for _ in range(count or generator.randrange(3))]
    if kind in STRUCTS:
        return random_fields(generator, STRUCTS[kind], largest)
    if kind in ENUMS or kind in ("string", "bool"):
        return generator.choice({"string": ["", "a", "b c"], "bool": [False, True], **ENUMS}[kind])
    signed = kind[0] == "i"
    limit = min(largest, 2 ** (int(kind[1:]) - signed) - 1)
    return generator.randint(-limit * signed, limit)


def random_fields(generator, fields, largest):
    return {name: random_value(generator, kind, largest) for name, kind in fields.items()}
