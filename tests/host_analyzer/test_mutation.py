"""Deletes or misplaces one synchronisation at a time in correct kernels.

npusan must give the schedule explorer's verdict on every mutant, and each fix that it suggests inside a
core must remove its race. Run with -s to see the counts.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from tools import BUILD, call, lines_of

SYNC = re.compile(r"\b(set_flag|wait_flag|wait_flag_dev|pipe_barrier|ffts_cross_core_sync)\(")
HELPERS, *SECTIONS = (Path(__file__).parent / "mutation_kernels.txt").read_text().split("// kernel: ")
FARTHEST_MOVE = 5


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
    return [replace(kernel, name=f"{kernel.name}_{n}", body=body) for n, body in enumerate(dict.fromkeys(bodies))]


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
            self.findings[finding["kernel"]].append(finding)

    def races(self, name):
        return [finding for finding in self.findings[name] if finding["kind"] == "race"]

    def sides(self, race):
        """Each access's instruction and place in the kernel's body."""
        first = self.first_line[race["kernel"]]
        return sorted((site["instruction"], lines_of(site)[-1][1] - first) for site in race["sites"])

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
            if not (fix := re.fullmatch(r"insert `(.*)` before .*:(\d+)", race["fix"])):
                assert race["sites"][0]["core"] != race["sites"][1]["core"], race["fix"]
                between_cores += 1
                continue
            body = list(mutant.body)
            # A line inside a helper of one instruction stands for the call of that helper.
            stacks = [[line for _, line in lines_of(site)] for site in race["sites"]]
            place = next(stack[-1] for stack in stacks if int(fix[2]) in stack) - batch.first_line[mutant.name]
            body[place] = f"{fix[1]} {body[place]}"
            repairs[replace(mutant, name=f"repair_{len(repairs)}", body=tuple(body))] = (mutant, batch.sides(race))

    repaired = Batch(work, list(repairs))
    for kernel, (mutant, sides) in repairs.items():
        assert sides not in map(repaired.sides, repaired.races(kernel.name)), "\n".join(kernel.body)

    verdicts = Counter(truth[mutant.name] for mutant in mutants)
    print(f"\n{len(mutants)} mutants: {dict(verdicts)}; {len(repairs)} fixes; {between_cores} races between cores")
