"""gdb's side of `npusan debug`. See host_analyzer/debug/inspector.h and runtime/process/debugger.h."""

from __future__ import annotations

import json
import os
import socket
from typing import Any, Iterator

import gdb  # type: ignore[import]

DEFAULT_COUNT = 64
MOST_BYTES = 1 << 24
ROW_BYTES = 32
# GM addresses lie far above the end of every on-chip buffer.
LEAST_GM_ADDRESS = 1 << 24
# Ascend C's TPosition, for those that are not in UB.
SPACE_OF_POSITION = {1: "L1", 2: "L0A", 3: "L1", 4: "L0B", 5: "L1", 6: "BT", 7: "L0C", 13: "L1", 14: "FB"}
TYPE_NAMES = {"half": "_Float16", "int8_t": "signed char", "uint8_t": "unsigned char", "int16_t": "short",
              "uint16_t": "unsigned short", "int32_t": "int", "uint32_t": "unsigned int", "int64_t": "long",
              "uint64_t": "unsigned long"}
SETTINGS = [
    "set confirm off", "set print thread-events off", "set print static-members off",
    # An alarm is a limit on the program's time, which goes on while it is stopped.
    "handle SIGALRM nopass",
    # gdb's defaults, which the user's .gdbinit may have changed.
    "set language auto", "set auto-solib-add on", "set backtrace limit unlimited", "set non-stop off",
    "set may-call-functions on", "set follow-fork-mode parent",
]

awaiting_stop = True


def ask(*words: object) -> Any:
    with socket.socket(socket.AF_UNIX) as link:
        link.connect(os.environ["NPUSAN_DEBUGGER"])
        link.sendall(" ".join(map(str, words)).encode())
        link.shutdown(socket.SHUT_WR)
        answer = json.loads(link.makefile("rb").read())
    if "error" in answer:
        raise gdb.GdbError(answer["error"])
    return answer


def ask_about_core(subject: str, *words: object) -> Any:
    if gdb.selected_inferior().pid == 0:
        raise gdb.GdbError("the program has ended")
    core = gdb.parse_and_eval("((char* (*)()) __npusan_debug_catch_up)()").string()
    if not core:
        raise gdb.GdbError("this thread is not running an instrumented kernel")
    return ask(subject, gdb.selected_inferior().pid, core, *words)


def lane_text(data: bytes, element: Any) -> str:
    value = gdb.Value(data, element)
    return str(int(value)) if element.code in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_CHAR) else str(value)


def show_memory(space: str, address: int, count: int, element: Any) -> None:
    element = element.strip_typedefs().unqualified()
    if element.code == gdb.TYPE_CODE_VOID:
        element = gdb.lookup_type("unsigned char")
    width = element.sizeof
    size = count * width
    if not 0 < size <= MOST_BYTES:
        raise gdb.GdbError(f"the count must be from 1 to {MOST_BYTES // max(width, 1)}")
    state = ask_about_core("memory", space, address, size)
    numbers = ", ".join(map(hex, [state["space"], address, size]))  # whatever the user's input-radix
    copy = gdb.parse_and_eval(f"((char* (*)(unsigned, long, long)) __npusan_debug_read)({numbers})")
    data = bytes(gdb.selected_inferior().read_memory(copy, size))
    undefined = {lane for begin, end in state.get("undefined", [])
                 for lane in range((begin - address) // width, (end - address + width - 1) // width)}
    first, last = state["bounds"]
    outside = {lane for lane in range(count) if not first <= address + lane * width <= last - width}
    lanes = ["-" if lane in outside else "?" if lane in undefined
             else lane_text(data[lane * width:(lane + 1) * width], element) for lane in range(count)]

    notes = [f"{len(undefined - outside)} undefined (?)" if "undefined" in state
             else "the check has lost track of which are undefined"]
    notes += [f"{len(outside)} outside the buffer (-)"] if outside else []
    print(f"{space} [{address:#x}, {address + size:#x}): {count} of {element}, {', '.join(notes)}")
    step, column = max(1, min(16, ROW_BYTES // width)), max(map(len, lanes))
    for start in range(0, count, step):
        print(f"  [{start:{len(str(count))}}]", *(lane.rjust(column) for lane in lanes[start:start + step]))


def scalars_of(value: Any) -> Iterator[Any]:
    """In the order of their places, through base classes and members."""
    kind = value.type.strip_typedefs()
    if kind.code != gdb.TYPE_CODE_STRUCT:
        yield value
        return
    for field in kind.fields():
        if hasattr(field, "bitpos"):
            yield from scalars_of(value[field])


def locate(value: Any) -> tuple[str, int, int, Any]:
    """The space, address, count and element type. Like the compiler, it takes a tensor's members in order."""
    if value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
        value = value.referenced_value()
    kind = value.type.strip_typedefs()
    if kind.code == gdb.TYPE_CODE_PTR:
        return "GM" if int(value) >= LEAST_GM_ADDRESS else "UB", int(value), DEFAULT_COUNT, kind.target()
    name = (kind.name or "").split("<")[0]
    if name == "AscendC::GlobalTensor":
        return locate(next(scalars_of(value)))
    if name != "AscendC::LocalTensor":
        raise gdb.GdbError(f"a value of type {kind} is no tensor or pointer")
    size, address, _, position, *_ = scalars_of(value)
    element = kind.template_argument(0)
    return (SPACE_OF_POSITION.get(int(position), "UB"), int(address),
            int(size) // element.sizeof or DEFAULT_COUNT, element)


def split(arguments: str) -> list[str]:
    """At the commas outside brackets."""
    parts, depth = [""], 0
    for character in arguments:
        depth += (character in "([") - (character in ")]")
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts]


def tensor(expression: str, count: str = "") -> None:
    """Print a tensor, or what a pointer into UB or GM points to. Undefined lanes show as ?.
Usage: npusan tensor EXPRESSION[, COUNT]"""
    space, address, size, element = locate(gdb.parse_and_eval(expression))
    show_memory(space, address, int(gdb.parse_and_eval(count)) if count else size, element)


def memory(space: str, address: str, count: str = str(DEFAULT_COUNT), element: str = "float") -> None:
    """Print a range of UB, L1, L0A, L0B, L0C or GM. Undefined lanes show as ?.
Usage: npusan memory SPACE, ADDRESS[, COUNT[, TYPE]]"""
    show_memory(space.upper(), int(gdb.parse_and_eval(address)), int(gdb.parse_and_eval(count)),
                gdb.lookup_type(TYPE_NAMES.get(element, element)))


def ub(address: str, count: str = str(DEFAULT_COUNT), element: str = "float") -> None:
    """Print a range of UB. Undefined lanes show as ?.
Usage: npusan ub ADDRESS[, COUNT[, TYPE]]"""
    memory("UB", address, count, element)


def pipes() -> None:
    """Print what this core has last issued to each pipe, which pipes are held up, and its flags.
Usage: npusan pipes"""
    print(ask_about_core("pipes")["text"], end="")


class Group(gdb.Command):  # type: ignore[misc]
    """Look at the core that has stopped."""

    def __init__(self) -> None:
        super().__init__("npusan", gdb.COMMAND_DATA, prefix=True)

    def invoke(self, arguments: str, from_tty: bool) -> None:
        raise gdb.GdbError("the commands are npusan tensor, ub, memory and pipes; see help npusan")


class Command(gdb.Command):  # type: ignore[misc]
    def __init__(self, action: Any) -> None:
        self.action, self.__doc__ = action, action.__doc__
        super().__init__(f"npusan {action.__name__}", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)

    def invoke(self, arguments: str, from_tty: bool) -> None:
        words = split(arguments) if arguments else []
        most = self.action.__code__.co_argcount
        if not most - len(self.action.__defaults__ or ()) <= len(words) <= most:
            raise gdb.GdbError(self.action.__doc__.splitlines()[-1])
        try:
            self.action(*words)
        except (gdb.error, RuntimeError) as error:
            raise gdb.GdbError(str(error)) from None


class OwnFrames:
    """Leaves the model out of a backtrace."""

    name, priority, enabled = "npusan", 0, True

    def filter(self, decorated: Iterator[Any]) -> Iterator[Any]:
        for each in decorated:
            frame = each.inferior_frame()
            in_runtime = (gdb.solib_name(frame.pc()) or "").endswith("/libnpusan_rt.so")
            if frame.pc() != 0 and not in_runtime and not (frame.name() or "").startswith("npusan::"):
                yield each


class DevicePointer:
    """gdb would take a GM_ADDR for a string, and fail to read it."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def to_string(self) -> str:
        return hex(int(self.value))

    @classmethod
    def printer_for(cls, value: Any) -> Any:
        kind = value.type.strip_typedefs()
        to_bytes = kind.code == gdb.TYPE_CODE_PTR and kind.target().strip_typedefs().name == "unsigned char"
        return cls(value) if to_bytes and not value.is_optimized_out else None


def frames() -> Iterator[Any]:
    frame = gdb.newest_frame()
    while frame is not None:
        yield frame
        frame = frame.older()


def frame_of(stop: dict[str, Any]) -> Any:
    """The optimiser may have merged two calls into one that has no line."""
    def likeness(frame: Any) -> int:
        place = frame.find_sal()
        in_file = place.symtab is not None and os.path.basename(place.symtab.filename) == stop["file"]
        name = (frame.name() or "").split("(")[0].split("::")[-1].split("<")[0]
        return 2 * (in_file and place.line == stop["line"]) + int(name == stop["function"])

    best = max(frames(), key=likeness)
    return best if likeness(best) > 0 else None


def has_types(frame: Any) -> bool:
    """Without -g there are only functions and lines."""
    symbols = frame.find_sal().symtab
    return symbols is not None and any(not symbol.is_function for symbol in symbols.static_block())


def note_exit(event: Any) -> None:
    if awaiting_stop:
        print("npusan: the program has ended before that instruction; it has to do the same in each run")


def arrive(event: Any) -> None:
    global awaiting_stop
    if gdb.newest_frame().name() != "__npusan_debug_stop":
        return
    awaiting_stop = False
    stops = ask("stops")
    stop = stops[int(gdb.parse_and_eval("*(unsigned*) &__npusan_debug_side"))]
    print(f"npusan: stopped before {stop['heading']}")
    if (frame := frame_of(stop)) is None:
        print(f"npusan: {stop['file']}:{stop['line']} is not on this stack. A SIMT thread has its own; "
              "any other program has to do the same in each run, and must not be stripped")
        return
    frame.select()
    gdb.execute("frame")
    if not has_types(frame):
        print("npusan: to see the kernel's variables, compile it with -g")


def end(event: Any) -> None:
    gdb.events.exited.disconnect(note_exit)
    if gdb.selected_inferior().pid != 0:
        gdb.execute("kill", to_string=True)


def start(process: int) -> None:
    for setting in SETTINGS:
        gdb.execute(setting, to_string=True)
    try:
        gdb.execute(f"with suppress-cli-notifications -- attach {process}", to_string=True)
    except gdb.error as error:
        print(f"npusan: error: gdb cannot attach to the program: {error}")
        gdb.execute("quit 1")
    gdb.Breakpoint("*__npusan_debug_stop", internal=True).silent = True
    gdb.execute("set var *(unsigned*) &__npusan_debug_attached = 1")
    gdb.events.stop.connect(arrive)
    gdb.events.exited.connect(note_exit)
    gdb.events.gdb_exiting.connect(end)
    gdb.frame_filters[OwnFrames.name] = OwnFrames()
    gdb.pretty_printers.append(DevicePointer.printer_for)
    Group()
    for action in (tensor, ub, memory, pipes):
        Command(action)
    print("npusan: `help npusan` lists the commands for tensors, UB and pipes"
          + ("; `continue` goes to the other side" if len(ask("stops")) > 1 else ""))
    gdb.execute("continue")
