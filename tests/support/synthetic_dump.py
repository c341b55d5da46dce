"""The tests' writer of dumps. It takes any tags and fields, so it can write old and malformed dumps too.

dump_format.py gives it fields by name.
"""

import struct
import zlib

GM = 1 << 44


def encode(*fields):
    """Numbers are unsigned, text is bytes, a list has its count, and a tuple is a struct."""
    out = b""
    for field in fields:
        if isinstance(field, tuple):
            out += encode(*field)
        elif isinstance(field, list):
            out += encode(len(field), *field)
        elif isinstance(field, bytes):
            out += encode(len(field)) + field
        elif field < 0x80:
            out += bytes([field])
        else:
            out += bytes([field & 0x7F | 0x80]) + encode(field >> 7)
    return out


def header(major=1, minor=0):
    start = b"NPUSANRC" + struct.pack("<HH", major, minor)
    return start + struct.pack("<I", zlib.crc32(start))


def chunk(tag, *fields, process=1):
    payload = encode(*fields)
    start = struct.pack("<III", len(payload), tag, process)
    return start + struct.pack("<I", zlib.crc32(start + payload)) + payload


def record(tag, *fields, pc=1, opcode=0):
    body = encode(pc, opcode, *fields)
    return bytes([tag, len(body)]) + body


def store(address, pc=1):
    return record(1, 1, (1, address), 4, 0, pc=pc)


def process_begin(name=b"program", instruction=b"store"):
    return chunk(1, name, [(instruction, 0, 0xFF, 1)])


def sites(file=b"k.asc", function=b"k", text=b"gm[i] = 1;", directory=b"/project", column=1):
    return chunk(4, 1, encode(directory, [file, function, text], [(0, 0, 1, 2, 1, column, 0, (0, 0, 0, 0))]))


def allocate(address=GM, size=256):
    return chunk(5, address, size, 0, [])


def launch(records, kernel=b"k", blocks=1):
    """The chunks of a launch whose first core has these records."""
    return [chunk(8, kernel, (b"Ascend910B1", 1, 24, 48), (blocks, 0, 1), 1, 1, 0, []),
            chunk(9, 0, 0, 1, records), chunk(10, 0)]


def dump(*body, begin=process_begin(), table=sites(), version=(1, 0)):
    """A process that has 256 bytes at GM, does `body` and ends in good order."""
    chunks = [begin, table, allocate(), *body, chunk(2, 0)]
    return header(*version) + b"".join(chunks) + chunk(3, 0, 0, len(chunks), process=0)


CLEAN = launch(store(GM))
OVERRUN = launch(store(GM + 256))
