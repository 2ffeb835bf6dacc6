#!/usr/bin/env python3
"""Times each command, and each module on next to no work, as whole processes: what starting costs."""

import argparse
import re
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from gpuvet_run import output_of, print_heading, print_row, write_config

CASE = "Unit_hipStreamQuery_WithFinishedWork"
GEMM = "matrix_size_a: 256, matrix_size_b: 256, matrix_size_c: 256, data_type: fp32_r"
BARS = ", ".join(f"bar{n}_req_size: 0, bar{n}_base_addr_min: 0, bar{n}_base_addr_max: {2**64 - 1}" for n in (1, 2, 4))
LEAST_WORK = {
    "gst": f"{GEMM}, target_stress: 0",
    "perf": f"{GEMM}, target_stress: 0",
    "iet": f"{GEMM}, target_power: 0, duration: 1",
    "tst": f"{GEMM}, target_temp: 0, throttle_temp: 110, duration: 1",
    "pulse": "pulse_rate: 4, duration: 1",
    "mem": "max_memory: 16MiB, fade_time: 0",
    "babel": "array_size: 65536, num_iter: 2",
    "pebb": "block_size: 65536, duration: 0",
    "pbqt": "block_size: 65536, duration: 0, a2a_local: true",
    "smqt": f"{BARS}, bar5_req_size: 0",
    "gm": "monitor: true, duration: 1, metrics: {temp: true 200 0}",
    "rcqt": "debpackagelist: bash",
    "runtime": f"cases: {CASE}",
}
NEED_BLAS = {"gst", "perf", "iet", "tst", "pulse"}
NEED_NO_CONTEXT = {"peqt", "smqt", "gpup", "gm", "pesm", "rcqt", "inventory"}


def timed(repeats: int, *command: object) -> tuple[float, str]:
    """The median in milliseconds, and a remark if the command did not pass."""
    times = []
    for _ in range(repeats):
        start = time.monotonic()
        status = subprocess.run([str(word) for word in command], capture_output=True).returncode
        times.append(1000 * (time.monotonic() - start))
    return median(times), f" (exit {status})" if status else ""


def main(folder: str) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpuvet", type=Path)
    parser.add_argument("--platform")
    parser.add_argument("--bare-cuda", type=Path)
    parser.add_argument("--bare-cublaslt", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    flags = ["--platform", args.platform] if args.platform else []
    rvs, results, plan = args.gpuvet.with_name("rvs"), Path(folder, "results.jsonl"), Path(folder, "plan.ini")
    plan.write_text("[job]\ntests_filters = ci.pr and layer.runtime\n")

    def row(what: str, theirs: float | None, *command: object) -> None:
        milliseconds, remark = timed(args.repeats, *command)
        print_row(what + remark, milliseconds, theirs)

    def bare(program: Path | None, *words: object) -> float | None:
        return timed(2 * args.repeats + 1, program, *words)[0] if program else None

    driver, context = bare(args.bare_cuda, "driver"), bare(args.bare_cuda, "context")
    blas = bare(args.bare_cublaslt, "fp32", 256, 256, 256, 0, 1, 0, "default", 0, 0, 0)
    print_heading("Milliseconds", "A bare start of the driver, a context or cuBLASLt")
    row("list", driver, args.gpuvet, "list", *flags)
    row("rvs -g", driver, rvs, "-g", *flags)
    row("check passive", driver, args.gpuvet, "check", "passive", "--results", results, *flags)
    row("run --dry-run", None, args.gpuvet, "run", write_config(folder, "module: mem"), "--dry-run")
    row("plan --matrix", None, args.gpuvet, "plan", plan, "--matrix")
    row("test --list", None, args.gpuvet, "test", "--list")
    row("catalog --html", None, args.gpuvet, "catalog", "--html", Path(folder, "page.html"))
    row("report --html", None, args.gpuvet, "report", results, "--html", Path(folder, "page.html"))
    row("arch", None, args.gpuvet, "arch", "gfx942")
    row("occupancy", None, args.gpuvet, "occupancy", "--arch", "sm_90", "--registers", 40, "--block", 256)
    row("test, one case", context, args.gpuvet, "test", CASE, *flags)
    row("plan, one case", context, args.gpuvet, "plan", plan, "--job", "job", "--case", CASE, "--output", folder, *flags)
    for module in re.findall(r"^  (\w+) ", output_of(args.gpuvet, "help").split("Modules:")[1], re.M):
        config = write_config(folder, f"module: {module}, wait: 0, {LEAST_WORK.get(module, '')}")
        least = blas if module in NEED_BLAS else driver if module in NEED_NO_CONTEXT else context
        row(f"{module}, by run", least, args.gpuvet, "run", config, "--results", results, *flags)
        row(f"{module}, by rvs", least, rvs, "-c", config, *flags)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
