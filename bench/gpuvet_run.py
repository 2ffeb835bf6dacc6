"""Runs one action on the first device, as a user would, and compares it, for the benchmarks."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any


@dataclass(frozen=True)
class Run:
    seconds: float  # Of the whole process.
    values: dict[str, float]
    verdict: str


def write_config(folder: str, keys: str) -> Path:
    config = Path(folder, "bench.conf")
    config.write_text(f"actions: [{{name: bench, device_index: 0, {keys}}}]")
    return config


def follow_action(gpuvet: Path, keys: str, *flags: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yields the process's id with each artifact of a step, as it happens."""
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "results.jsonl")
        os.mkfifo(results)
        command = [str(gpuvet), "run", str(write_config(folder, keys)), "--results", str(results), *flags]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process, results.open() as lines:
            for line in lines:
                yield process.pid, json.loads(line).get("testStepArtifact", {})
    if process.returncode != 0:
        raise SystemExit(f"{keys} did not pass")


def run_action(gpuvet: Path, keys: str, *flags: str) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        config, results = write_config(folder, keys), Path(folder, "results.jsonl")
        start = time.monotonic()
        run = subprocess.run([gpuvet, "run", config, "--results", results, *flags], stdout=subprocess.PIPE)
        seconds = time.monotonic() - start
        if run.returncode != 0:
            raise SystemExit(f"{keys} did not pass:\n{run.stdout.decode()}")
        steps = [json.loads(line).get("testStepArtifact", {}) for line in results.open()]
    measurements = [step["measurement"] for step in steps if "measurement" in step]
    (verdict,) = [step["diagnosis"]["message"] for step in steps if "diagnosis" in step]
    return Run(seconds, {each["name"]: each["value"] for each in measurements}, verdict)


def output_of(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True).strip()


def print_heading(subject: str, peer: str) -> None:
    print(f"\n| {subject} | gpuvet | {peer} | Ratio |\n|---|---|---|---|")


def print_row(what: str, ours: float, theirs: float | None) -> None:
    peer = f"{theirs:.4g} | {ours / theirs:.3f}" if theirs else "|"
    print(f"| {what} | {ours:.4g} | {peer} |", flush=True)


def alternate(what: str, ours: Callable[[], float], theirs: Callable[[], float], pairs: int) -> None:
    rates = [(theirs(), ours()) for _ in range(pairs)]
    print_row(what, median(rate for _, rate in rates), median(rate for rate, _ in rates))
