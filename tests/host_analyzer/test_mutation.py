"""Deletes or misplaces one synchronisation at a time in correct kernels.

npusan must give the schedule explorer's verdict on every mutant, and each fix that it suggests inside a
core must remove its race and those that are folded into it.
Run with -s to see the counts.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from tools import BUILD, call, lines_of

SYNC = re.compile(r"\b(set_flag|wait_flag|wait_flag_dev|pipe_barrier|ffts_cross_core_sync)\(")
HELPERS, *SECTIONS = (Path(__file__).parent / "mutation_kernels.txt").read_text().split("// kernel: ")
FARTHEST_MOVE = 5
INSERTION = r"insert `(.*)` before .*:(\d+)"


@dataclass(frozen=True)
class Kernel:
    name: str
    cores: str
    blocks: str
    body: tuple


def original(section):
    heading, *body = section.strip().splitlines()
    return Kernel(*heading.split(), tuple(body))


def mutants_of(kernel):
    """A line moves within its block, and never above the declaration of a variable."""
    bodies = []
    for index, line in enumerate(kernel.body):
        if not SYNC.search(line):
            continue
        rest = kernel.body[:index] + kernel.body[index + 1:]
        bodies.append(rest)
        for step in (-1, 1):
            for place in range(index + step, index + step * (FARTHEST_MOVE + 1), step):
                if not 0 <= place < len(kernel.body) or re.search(r"[{}#]|const ", kernel.body[place]):
                    break
                bodies.append(rest[:place] + (line,) + rest[place:])
    return [
        replace(kernel, name=f"{kernel.name}_{n}", body=body) for n, body in enumerate(dict.fromkeys(bodies))
    ]


def inside_core(race):
    return race["sites"][0]["core"] == race["sites"][1]["core"]


class Batch:
    """Kernels built into one program and run in turn."""

    def __init__(self, work, kernels, *options):
        lines, self.first_line = HELPERS.splitlines(), {}
        for kernel in kernels:
            lines.append(f"__global__ {kernel.cores} void {kernel.name}(__gm__ float* gm) {{")
            self.first_line[kernel.name] = len(lines) + 1
            lines += [*kernel.body, "}"]
        launches = [f"{kernel.name}<<<{kernel.blocks}>>>(gm);" for kernel in kernels]
        lines += ["int main() { Device device; float* gm = device.zeros(4096);", *launches, "}"]
        result = work.sanitize("\n".join(lines), options=["-t", "racecheck", "-t", "synccheck", *options])
        assert result.report["complete"] and result.report["launches"] == len(kernels), result.stderr[-999:]
        self.findings = defaultdict(list)
        for finding in result.findings:
            self.findings[finding["kernel"]] += [finding, *finding.get("folded", [])]

    def races(self, name):
        return [finding for finding in self.findings[name] if finding["kind"] == "race"]

    def sides(self, race):
        """Each access's instruction and place in the kernel's body."""
        first = self.first_line[race["kernel"]]
        return sorted((site["instruction"], lines_of(site)[-1][1] - first) for site in race["sites"][:2])

    def verdict(self, name):
        kinds = {finding["kind"] for finding in self.findings[name]}
        return "races" if "race" in kinds else "hangs" if "deadlock" in kinds else "correct"


def test_every_mutant_gets_the_explorers_verdict_and_every_fix_works(work):
    originals = [original(section) for section in SECTIONS]
    mutants = [mutant for kernel in originals for mutant in mutants_of(kernel)]
    batch = Batch(work, originals + mutants, "--dump", "mutants.npurec")
    assert len(mutants) >= 300 and not any(batch.findings[kernel.name] for kernel in originals)

    explored = call(BUILD / "tests/schedule-oracle", work.folder / "mutants.npurec")
    truth = dict(line.split() for line in explored.stdout.splitlines())
    assert {kernel.name: batch.verdict(kernel.name) for kernel in originals + mutants} == truth

    repairs, between_cores = {}, 0
    for mutant in mutants:
        for race in batch.races(mutant.name):
            body = list(mutant.body)
            stacks = [[line for _, line in lines_of(site)] for site in race["sites"][:2]]
            steps = [re.fullmatch(INSERTION, step) for step in race["fix"].split("; also, ")]
            for code, line in (step.groups() for step in steps if step):
                # A line inside a helper of one instruction stands for the call of that helper.
                place = next(s[-1] for s in stacks if int(line) in s) - batch.first_line[mutant.name]
                body[place] = f"{code} {body[place]}"
            between_cores += not all(steps)
            assert any(steps) or not inside_core(race), race["fix"]
            if any(steps):
                repair = replace(mutant, name=f"repair_{len(repairs)}", body=tuple(body))
                cured = [batch.sides(each) for each in (race, *race.get("folded", []))]
                repairs[repair] = (cured, all(steps))

    repaired = Batch(work, list(repairs))
    for kernel, (sides, whole_fix) in repairs.items():
        for race in repaired.races(kernel.name):
            if repaired.sides(race) in sides:
                assert not whole_fix and "insert `" not in race["fix"], "\n".join(kernel.body)

    verdicts = Counter(truth[mutant.name] for mutant in mutants)
    print(
        f"\n{len(mutants)} mutants: {dict(verdicts)}; {len(repairs)} fixes; {between_cores} between cores"
    )
