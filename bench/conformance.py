#!/usr/bin/env python3
"""Shows on a GPU that the conformance suite is clean, steady, quick and able to fail.

It never passes --hazardous. Exits 1 if any figure misses its target.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

RESIDENCY_CASE = "Unit_hipOccupancyMaxActiveBlocksPerMultiprocessor_Positive_Residency"
LEAST_POINTS = 1000
MOST_LISTED_SECONDS = 5.0
MOST_SUITE_SECONDS = 60.0
LEAST_CALLS = 270
LEAST_GAIN_OVER_ISOLATION = 10.0


@dataclass
class Case:
    name: str
    verdict: str = ""
    message: str = ""
    measurements: dict[str, float] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


@dataclass
class Run:
    seconds: float
    cases: dict[str, Case]
    was_stopped: bool

    def verdicts(self) -> dict[str, str]:
        return {name: case.verdict for name, case in self.cases.items()}

    def is_clean(self) -> bool:
        verdicts = set(self.verdicts().values())
        return "pass" in verdicts and verdicts <= {"pass", "skip"}

    def tally(self) -> str:
        counts = Counter(self.verdicts().values())
        return ", ".join(f"{count} {verdict}" for verdict, count in sorted(counts.items()))


def read_cases(results: Path) -> dict[str, Case]:
    steps: dict[str, Case] = {}
    for line in results.read_text().splitlines():
        artifact = json.loads(line).get("testStepArtifact")
        if not artifact:
            continue
        if start := artifact.get("testStepStart"):
            steps[artifact["testStepId"]] = Case(start["name"])
        case = steps[artifact["testStepId"]]
        content = artifact.get("extension", {}).get("content", {})
        if "verdict" in content:
            case.verdict, case.message = content["verdict"], content["message"]
        elif measurement := artifact.get("measurement"):
            case.measurements[measurement["name"]] = measurement["value"]
        elif artifact.get("log", {}).get("severity") == "WARNING":
            case.warnings.append(artifact["log"]["message"])
    cases = {case.name: case for case in steps.values()}
    if len(cases) != len(steps):
        sys.exit("choose one GPU, with --devices or a visibility mask")
    return cases


def run(command: list[str], *flags: str, limit_s: float | None = None) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder) / "results.jsonl"
        start = time.monotonic()
        with subprocess.Popen([*command, "--results", str(results), *flags], stdout=subprocess.DEVNULL) as process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(limit_s)
            seconds, was_stopped = time.monotonic() - start, process.returncode is None
            process.terminate()
        return Run(seconds, read_cases(results), was_stopped)


def report(is_met: bool, text: str) -> bool:
    print(f"{'ok    ' if is_met else 'MISSED'} {text}", flush=True)
    return is_met


def show_whole_suite(whole: Run) -> bool:
    for case in whole.cases.values():
        if case.verdict != "pass":
            print(f"       {case.verdict} {case.name}: {case.message}")
        for warning in case.warnings:
            print(f"       warning {case.name}: {warning}")
    is_met = whole.is_clean() and whole.seconds <= MOST_SUITE_SECONDS
    return report(is_met, f"whole suite: {whole.tally()} in {whole.seconds:.2f} s")


def show_coverage(gpuvet: str, whole: Run) -> bool:
    """The run-time compiler is a library of its own, and does not count towards the target."""
    catalog = json.loads(subprocess.run([gpuvet, "catalog", "--json", "-"], stdout=subprocess.PIPE, check=True).stdout)
    verdicts = whole.verdicts()
    passed = {call for case in catalog["cases"] if verdicts.get(case["name"]) == "pass" for call in case["calls"]}
    listed = set(catalog["calls"])
    declared = listed - set(catalog["uncoveredCalls"])
    compiler = {call for call in listed if call.startswith("hiprtc")}

    def tally(calls: set[str]) -> str:
        return f"of {len(calls)}, {len(calls & declared)} are declared, {len(calls & passed)} by a case that passed"

    print(f"       declared only by cases that did not pass here: {' '.join(sorted(declared - passed))}")
    print(f"       hip-tests' calls of the run-time compiler: {tally(compiler)}")
    return report(len(declared - compiler) >= LEAST_CALLS, f"hip-tests' runtime calls: {tally(listed - compiler)}")


def show_isolation(command: list[str], whole: Run, most_times: float) -> bool:
    isolated = run(command, "--isolate", limit_s=most_times * whole.seconds)
    ended = {name: verdict for name, verdict in isolated.verdicts().items() if verdict}
    if isolated.was_stopped and ended:
        ended.popitem()  # It may have been interrupted.
    differences = [name for name, verdict in ended.items() if verdict != whole.cases[name].verdict]
    for name in differences:
        print(f"       isolated: {ended[name]} {name}: {isolated.cases[name].message}")
    gain = isolated.seconds / whole.seconds
    extent = f"was stopped after {len(ended)} of {len(whole.cases)} cases, at" if isolated.was_stopped else "took"
    return report(
        gain >= LEAST_GAIN_OVER_ISOLATION and not differences,
        f"--isolate {extent} {isolated.seconds:.1f} s: {gain:.1f} times the suite's time",
    )


def show_residency(whole: Run) -> bool:
    case = whole.cases[RESIDENCY_CASE]
    agrees = case.verdict == "pass" and not case.warnings
    points = int(case.measurements["points"]) if agrees else 0
    return report(points >= LEAST_POINTS, f"model, runtime and residency agree at {points} points")


def show_listed(command: list[str], disabled: Path, repeats: int) -> bool:
    names = set(json.loads(disabled.read_text())["DisabledTests"])
    runs = [run(command, "--only-disabled", "--disabled", str(disabled)) for _ in range(repeats)]
    seconds = [each.seconds for each in runs]
    is_met = all(each.is_clean() and set(each.cases) == names for each in runs)
    return report(
        is_met and max(seconds) <= MOST_LISTED_SECONDS,
        f"{len(names)} listed cases: {runs[0].tally()}; whole process, median "
        f"{statistics.median(seconds):.2f} s and at most {max(seconds):.2f} s in {repeats} runs",
    )


def show_shuffled(command: list[str], whole: Run, seeds: range) -> bool:
    differences = 0
    for seed in seeds:
        shuffled = run(command, "--shuffle", "--seed", str(seed))
        differences += shuffled.verdicts() != whole.verdicts()
        for case in shuffled.cases.values():
            if case.verdict != whole.cases[case.name].verdict:
                print(f"       seed {seed}: {case.verdict} {case.name}: {case.message}")
    return report(not differences, f"{differences} of {len(seeds)} shuffled runs differ")


def show_injection(command: list[str], whole: Run) -> bool:
    """Every failure costs a new worker, so several shards run at once."""
    names = [name for name, case in whole.cases.items() if ", comparing " in case.message]
    shards = [names[first::4] for first in range(4)]
    with ThreadPoolExecutor(len(shards)) as pool:
        runs = pool.map(lambda shard: run(command, "--inject", "bitflip", *shard), shards)
    cases = [case for each in runs for case in each.cases.values()]
    noticed = sum(case.verdict == "fail" and " 1 of " in case.message for case in cases)
    return report(
        0 < noticed == len(names),
        f"{noticed} of {len(names)} cases that compare data notice one flipped bit",
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpuvet")
    parser.add_argument("--devices", help="passed on to gpuvet")
    parser.add_argument("--listed", type=Path, help="a JSON disabled list whose cases are timed")
    parser.add_argument("--shuffles", type=int, default=3, help="the number of shuffled runs")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--inject", action="store_true", help="also flip a bit in each case's data")
    parser.add_argument(
        "--isolate", type=float, nargs="?", const=12.0, metavar="TIMES",
        help="also give each case a process, but stop at so many times the suite's time (12)",
    )
    options = parser.parse_args()
    command = [options.gpuvet, "test", *(["--devices", options.devices] if options.devices else [])]

    whole = run(command)
    met = [show_whole_suite(whole), show_coverage(options.gpuvet, whole), show_residency(whole)]
    if options.listed:
        met.append(show_listed(command, options.listed, repeats=3))
    if options.shuffles:
        seeds = range(options.first_seed, options.first_seed + options.shuffles)
        met.append(show_shuffled(command, whole, seeds))
    if options.isolate:
        met.append(show_isolation(command, whole, options.isolate))
    if options.inject:
        met.append(show_injection(command, whole))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
