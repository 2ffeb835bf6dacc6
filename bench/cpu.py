#!/usr/bin/env python3
"""Times the CPU platform beside bare OpenBLAS and memcpy."""

import argparse
from pathlib import Path

from gpuvet_run import alternate, output_of, print_heading, run_action

SHAPES = [("fp32", 3000, 3000, 3000), ("fp64", 1001, 777, 2003), ("fp32", 300, 200, 250)]
COPY_BYTES = 400_000_000
MEM = f"module: mem, max_memory: {COPY_BYTES}"
# Each module's keys and rate, and how many times that rate counts a byte that is copied.
COPIERS = {
    "babel, copy": (f"module: babel, copy: true, array_size: {COPY_BYTES // 4}, num_iter: 6", "copy_mean_rate", 2),
    "mem, marches of ones and zeros": (f"{MEM}, exclude: 0 1 3 4 5 6 7 8 9 10", "march_rate", 2),
    "mem, marches of random words": (f"{MEM}, exclude: 0 1 2 3 5 6 7 8 9 10", "march_rate", 2),
    "pebb": (f"module: pebb, block_size: {COPY_BYTES}, duration: 0, hot_calls: 4, device_to_host: false", "link_rate", 1),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpuvet", type=Path)
    parser.add_argument("bare_cpu", type=Path)
    parser.add_argument("--seconds", type=float, default=1, help="length of each loop")
    parser.add_argument("--pairs", type=int, default=3, help="alternations for each row")
    args = parser.parse_args()

    def ours(keys: str, rate: str) -> float:
        return run_action(args.gpuvet, f"{keys}, wait: 0", "--platform", "cpu").values[rate]

    def bare(*words: object) -> float:
        return float(output_of(args.bare_cpu, args.seconds, *words))

    print_heading("GFLOPS by the wall clock", "OpenBLAS")
    for name, m, n, k in SHAPES:
        keys = (
            f"module: gst, target_stress: 0, copy_matrix: false, duration: {round(args.seconds * 1000)}, beta: 0, "
            f"data_type: {name}_r, matrix_size_a: {m}, matrix_size_b: {n}, matrix_size_c: {k}, transa: 1, transb: 0"
        )
        alternate(f"{name} {m} x {n} x {k}", lambda: ours(keys, "wall_rate"), lambda: bare(name, m, n, k), args.pairs)
    print_heading(f"GB/s on {COPY_BYTES} bytes", "memcpy")
    for name, (keys, rate, times) in COPIERS.items():
        alternate(name, lambda: ours(keys, rate), lambda: times * bare("copy", COPY_BYTES), args.pairs)


if __name__ == "__main__":
    main()
