"""Draws dumps with `npusan timeline`, and holds every trace to the rules that a viewer relies on."""

import json
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass

from tools import NPUSAN, call


@dataclass
class Slice:
    group: str
    label: str
    track: str
    name: str
    category: str
    start: int
    end: int
    args: dict
    parent: "Slice" = None


@dataclass
class Arrow:
    kind: str
    id: int
    source: Slice
    target: Slice


class Trace:
    def __init__(self, work, *arguments, status=0):
        done = call(NPUSAN, "timeline", *arguments, "-o", "trace.json", cwd=work.folder)
        assert done.returncode == status, done.stderr
        self.stderr = done.stderr
        content = json.loads((work.folder / "trace.json").read_bytes().decode())
        self.about = content["otherData"]
        events = defaultdict(list)
        for event in content["traceEvents"]:
            events[event["ph"]].append(event)
        self.read_slices(events)
        self.read_arrows(events)
        self.markers = [(event, self.slice_at(event)) for event in events["i"]]
        self.notes = [note.name for note in self.on("Note")]
        assert self.notes == self.about["notes"] and self.notes[0].startswith("times are logical")

    def read_slices(self, events):
        names = {(event["name"], event["pid"], event["tid"]): event["args"] for event in events["M"]}
        self.tracks = defaultdict(list)
        self.slices = []
        for event in sorted(events["X"], key=lambda event: event["ts"]):
            pid, tid = event["pid"], event["tid"]
            new = Slice(names["process_name", pid, 0]["name"],
                        names.get(("process_labels", pid, 0), {}).get("labels"),
                        names["thread_name", pid, tid]["name"], event["name"], event["cat"], event["ts"],
                        event["ts"] + event["dur"], event["args"])
            new.parent = self.slice_at(event)
            assert new.start < new.end
            # Only a call holds other slices, which are its waits.
            assert new.parent is None or (new.parent.category, new.category) == ("call", "sync")
            assert new.parent is None or new.parent.start < new.start < new.end <= new.parent.end
            self.tracks[tid].append(new)
            self.slices.append(new)

    def read_arrows(self, events):
        starts = {(event["cat"], event["name"], event["id"]): event for event in events["s"]}
        assert len(starts) == len(events["s"]) == len(events["f"])
        self.arrows = []
        for end in events["f"]:
            start = starts.pop((end["cat"], end["name"], end["id"]))
            arrow = Arrow(end["cat"], end["id"], self.slice_at(start), self.slice_at(end))
            assert end["bp"] == "e" and arrow.source.end <= arrow.target.start
            self.arrows.append(arrow)

    def slice_at(self, event):
        """The innermost one at the event's time, on its track."""
        track = self.tracks[event["tid"]]
        index = bisect_right(track, event["ts"], key=lambda piece: piece.start)
        found = track[index - 1] if index else None
        while found and found.end <= event["ts"]:
            found = found.parent
        return found

    def on(self, track):
        return [piece for piece in self.slices if piece.track == track]

    def named(self, name):
        return [piece for piece in self.slices if piece.name == name]

    def in_category(self, *categories):
        return [piece for piece in self.slices if piece.category in categories]

    def links(self, kind):
        return [(arrow.source, arrow.target) for arrow in self.arrows if arrow.kind == kind]

    def sites(self):
        return [(event["name"], piece) for event, piece in self.markers if event["cat"] == "site"]

    def findings(self):
        return [event for event, _ in self.markers if event["cat"] == "finding"]
