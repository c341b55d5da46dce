"""The model's schedules against the analyzer's verdicts, on random programs for interpreter.asc."""

import os
import random
from pathlib import Path

from tools import FIXTURE_LIBRARY, NPUSAN, call

PROGRAMS = int(os.environ.get("NPUSAN_SCHEDULE_PROGRAMS", 120))
SCHEDULES = ["late", *(f"seed:{seed}" for seed in range(8))]
LOAD, STORE, SCALE, GET, PUT, SET, WAIT, BARRIER, MEET = range(9)
S, V, MTE2, MTE3, ALL = 0, 1, 4, 5, 6
PIPE_OF = {LOAD: MTE2, STORE: MTE3, SCALE: V, GET: S, PUT: S}
BOTH_CORES = 3


def random_program(rng):
    """Most accesses are ordered after the one before them on their core; chance decides the rest."""
    steps, last_pipe, core = [], {}, 1
    share_of_tensors = rng.choice([0, 0.7, 1])
    for _ in range(rng.randint(3, 12)):
        if rng.random() < 0.2:
            if last_pipe.get(core, S) != S and rng.random() < 0.8:
                steps.append((BOTH_CORES, MEET, last_pipe[core], 0, 0))
            core ^= BOTH_CORES
        action = rng.choice(list(PIPE_OF))
        before, pipe = last_pipe.get(core), PIPE_OF[action]
        if before is not None and rng.random() < 0.6:
            if before != pipe:
                steps += [(core, SET, before, pipe, 0), (core, WAIT, before, pipe, 0)]
            elif pipe != S:
                steps.append((core, BARRIER, rng.choice([pipe, pipe, ALL]), 0, 0))
        steps.append((core, action, rng.randrange(3), rng.randrange(3), int(rng.random() < share_of_tensors)))
        last_pipe[core] = pipe
    return " ".join(str(number) for step in steps for number in step) + "\n"


def test_only_programs_that_race_depend_on_the_schedule(work):
    interpreter = work.build(Path(__file__).with_name("interpreter.asc"), "--ascendc", FIXTURE_LIBRARY)

    def run(programs, schedule="eager"):
        done = call(NPUSAN, "run", "--schedule", schedule, "--", interpreter, input="".join(programs))
        assert done.returncode in (0, 1), done.stderr
        return done.returncode, done.stdout.split()

    rng = random.Random(1)
    correct, racy = [], []
    for program in (random_program(rng) for _ in range(PROGRAMS)):
        (racy if run([program])[0] else correct).append(program)
    assert min(len(correct), len(racy)) > PROGRAMS / 5

    right = run(correct)
    for schedule in SCHEDULES:
        assert run(correct, schedule) == right, schedule
    outcomes = zip(*(run(racy, schedule)[1] for schedule in ["eager", *SCHEDULES]))
    changed = sum(len(set(hashes)) > 1 for hashes in outcomes)
    print(f"{len(correct)} correct programs never changed; {changed} of {len(racy)} that race did")
    assert changed > len(racy) / 2
