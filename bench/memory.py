#!/usr/bin/env python3
"""Times mem, babel, pebb and small copies on the first GPU, each beside its peer if that is given."""

import argparse
import re
import subprocess
import time
from pathlib import Path
from statistics import median

from gpuvet_run import alternate, output_of, print_heading, print_row, run_action

KERNELS = ["read", "write", "copy", "mul", "add", "triad", "dot"]
DOUBLES = [2**28, 2**25, 5_000_192, 300_032]
# nvbandwidth's name for each of pebb's directions and executors.
TRANSFERS = {
    "host_to_device_memcpy_ce": "device_to_host: false, executor: dma",
    "device_to_host_memcpy_ce": "host_to_device: false, executor: dma",
    "host_to_device_memcpy_sm": "device_to_host: false, executor: gfx",
    "device_to_host_memcpy_sm": "host_to_device: false, executor: gfx",
}
COPIES = {
    "to-device": "module: pebb, device_to_host: false",
    "to-host": "module: pebb, host_to_device: false",
    "within": "module: pbqt, a2a_local: true",
}
COPY_COUNTS = {4096: 1000, 300_000: 1000, 20_000_000: 100}


def run_peer(*command: object, limit_s: float | None = None) -> tuple[str | None, float]:
    """Its output, or None if it was stopped at the limit, and its time."""
    start = time.monotonic()
    try:
        output = subprocess.check_output([str(word) for word in command], text=True, timeout=limit_s)
    except subprocess.TimeoutExpired:
        return None, time.monotonic() - start
    return output, time.monotonic() - start


def bench_mem(gpuvet: Path, peer: Path | None) -> None:
    run = run_action(gpuvet, "module: mem, exclude: 9")
    print(f"mem, ten tests: {run.seconds:.1f} s; slowest march {run.values['slowest_march_rate']:.0f} GB/s")
    print(f"  {run.verdict}")
    if peer:
        output, seconds = run_peer(
            peer, "--disable_test", 9, "--num_passes", 1, limit_s=20 * run.seconds
        )
        print(f"cuda_memtest: {'stopped unfinished after' if output is None else 'took'} {seconds:.1f} s")


def bench_babel(gpuvet: Path, peer: Path | None, pairs: int, doubles: int) -> None:
    ours: dict[str, list[float]] = {name: [] for name in [*KERNELS, "seconds"]}
    theirs: dict[str, list[float]] = {name: [] for name in ours}
    for _ in range(pairs):
        if peer:
            output, seconds = run_peer(peer, "--arraysize", doubles)
            theirs["seconds"].append(seconds)
            for name, rate in re.findall(r"^(Copy|Mul|Add|Triad|Dot)\s+([\d.]+)", output or "", re.M):
                theirs[name.lower()].append(float(rate) / 1000)
        run = run_action(gpuvet, f"module: babel, wait: 0, test_type: 2, array_size: {doubles}")
        ours["seconds"].append(run.seconds)
        for name in KERNELS:
            ours[name].append(run.values[f"{name}_best_rate"])
    print_heading(f"Best GB/s on {doubles} doubles", "BabelStream")
    for name, values in ours.items():
        print_row(name, median(values), median(theirs[name]) if theirs[name] else None)


def link_rate(gpuvet: Path, keys: str, block_bytes: int, copies: int) -> float:
    sizes = f"block_size: {block_bytes}, warm_calls: {copies}, hot_calls: {copies}"
    return run_action(gpuvet, f"{keys}, {sizes}, duration: 0").values["link_rate"]


def bench_pebb(gpuvet: Path, peer: Path | None, pairs: int) -> None:
    print_heading("GB/s in blocks of 512 MiB", "nvbandwidth")
    for name, keys in TRANSFERS.items():

        def theirs() -> float:
            output = output_of(peer, "--bufferSize", 512, "--testcase", name) if peer else ""
            return sum(map(float, re.findall(rf"SUM {name} ([\d.]+)", output)))

        alternate(name, lambda: link_rate(gpuvet, f"module: pebb, {keys}", 512 << 20, 8), theirs, pairs)


def bench_copies(gpuvet: Path, peer: Path, pairs: int) -> None:
    print_heading("GB/s of copy engines", "Bare copies")
    for direction, keys in COPIES.items():
        for block_bytes, copies in COPY_COUNTS.items():
            alternate(
                f"{direction}, {block_bytes} bytes",
                lambda: link_rate(gpuvet, f"{keys}, executor: dma", block_bytes, copies),
                lambda: float(output_of(peer, direction, block_bytes, copies)),
                pairs,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpuvet", type=Path)
    parser.add_argument("modules", nargs="+", choices=["mem", "babel", "pebb", "copies"])
    parser.add_argument("--cuda-memtest", type=Path, help="stopped at 20 times gpuvet's time")
    parser.add_argument("--babelstream", type=Path)
    parser.add_argument("--nvbandwidth", type=Path)
    parser.add_argument("--bare-cuda", type=Path, help="needed for copies")
    parser.add_argument("--pairs", type=int, default=3, help="alternations for all but mem")
    args = parser.parse_args()
    if "copies" in args.modules and not args.bare_cuda:
        parser.error("copies needs --bare-cuda")
    for doubles in DOUBLES if "babel" in args.modules else ():
        bench_babel(args.gpuvet, args.babelstream, args.pairs, doubles)
    if "copies" in args.modules:
        bench_copies(args.gpuvet, args.bare_cuda, args.pairs)
    if "pebb" in args.modules:
        bench_pebb(args.gpuvet, args.nvbandwidth, args.pairs)
    if "mem" in args.modules:
        bench_mem(args.gpuvet, args.cuda_memtest)


if __name__ == "__main__":
    main()
