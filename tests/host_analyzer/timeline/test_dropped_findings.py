"""A timeline that lacks findings says so in its status."""

from synthetic_dump import GM, dump, launch, store
from tools import NPUSAN, call


def test_findings_past_the_limit_make_a_timeline_incomplete(work):
    overruns = b"".join(store(GM + 256, pc) for pc in range(2, 25_003))
    path = work.write_bytes("made.npurec", dump(*launch(overruns)))
    done = call(NPUSAN, "timeline", path, "--max-instructions", "0", "-o", "/dev/null")
    assert done.returncode == 3 and "the rest were dropped" in done.stderr
