#!/usr/bin/env python3
"""Alternates gpuvet's checked GEMM loop with a bare cuBLASLt loop, both by the wall clock."""

import argparse
import statistics
from dataclasses import dataclass
from pathlib import Path

from gpuvet_run import Run, output_of, run_action

FORMAT_KEYS = {
    "fp64": "data_type: fp64_r",
    "fp32": "data_type: fp32_r",
    "tf32": "data_type: fp32_r, compute_type: xf32_r",
    "fp16": "data_type: fp16_r",
    "bf16": "data_type: bf16_r",
    "fp8": "data_type: fp8_e4m3_r, out_data_type: bf16_r",
}


@dataclass(frozen=True)
class Shape:
    format: str
    m: int
    n: int
    k: int
    transposes: str = "TN"
    beta: int = 0
    init: str = "default"
    copy_matrix: bool = False

    def flags(self) -> list[int]:
        return [int(letter == "T") for letter in self.transposes]

    def __str__(self) -> str:
        uploads = ", copy_matrix" if self.copy_matrix else ""
        return f"{self.format} {self.m} x {self.n} x {self.k} {self.transposes}, {self.init}{uploads}"


SHAPES = [
    Shape("fp32", 4096, 4096, 4096, "NN", beta=1),
    Shape("bf16", 8192, 8192, 16384),
    Shape("fp8", 8192, 8192, 16384),
    Shape("bf16", 2048, 2048, 2048),
    Shape("fp8", 8192, 8192, 16384, init="trig"),
    Shape("fp64", 8192, 8192, 8192, init="trig"),
    Shape("tf32", 8192, 12288, 4096, "NN", beta=1, init="trig"),
    Shape("fp16", 4864, 4096, 8192, init="trig"),
    Shape("fp32", 1000, 1003, 7001, "NT", beta=1),
    Shape("bf16", 512, 512, 512),
    Shape("fp16", 3001, 2999, 3005, "NN"),
    Shape("fp16", 7001, 6999, 7005, "NN"),
    Shape("fp64", 333, 7777, 1111, "TT", beta=1),
    Shape("bf16", 12344, 136, 9000, "NN"),
    Shape("fp32", 3000, 3000, 3000, "NN", beta=1, copy_matrix=True),
    Shape("bf16", 640, 640, 640, copy_matrix=True),
]


def run_bare(program: Path, shape: Shape, *more: object) -> str:
    values = [shape.format, shape.m, shape.n, shape.k, *shape.flags(), shape.beta, shape.init]
    return output_of(program, *values, *more)


def checked_run(program: Path, shape: Shape, seconds: float) -> Run:
    transa, transb = shape.flags()
    run = run_action(
        program,
        f"module: gst, target_stress: 0, duration: {round(seconds * 1000)}, "
        f"copy_matrix: {shape.copy_matrix}, "
        f"{FORMAT_KEYS[shape.format]}, matrix_init: {shape.init}, beta: {shape.beta}, "
        f"matrix_size_a: {shape.m}, matrix_size_b: {shape.n}, matrix_size_c: {shape.k}, "
        f"transa: {transa}, transb: {transb}",
    )
    if "on the configured data" not in run.verdict:
        print(f"The next row's data differ from the bare loop's: {run.verdict}")
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpuvet", type=Path)
    parser.add_argument("bare_cublaslt", type=Path)
    parser.add_argument("--seconds", type=float, default=3, help="length of each loop")
    parser.add_argument("--pairs", type=int, default=3, help="alternations for each shape")
    parser.add_argument("--shapes", type=int, nargs="+", help="rows to run, from 0")
    args = parser.parse_args()

    print("| Shape, data | Bare TFLOP/s | Checked TFLOP/s | Ratio (range) | Share in GEMMs | Beyond the stress |")
    print("|---|---|---|---|---|---|")
    for shape in [SHAPES[i] for i in args.shapes] if args.shapes else SHAPES:
        fastest = run_bare(args.bare_cublaslt, shape)
        bare: list[float] = []
        runs: list[Run] = []
        for _ in range(args.pairs):
            rate = run_bare(args.bare_cublaslt, shape, fastest, args.seconds, int(shape.copy_matrix))
            bare.append(float(rate))
            runs.append(checked_run(args.gpuvet, shape, args.seconds))
        checked = [run.values["wall_rate"] for run in runs]
        ratios = [ours / theirs for ours, theirs in zip(checked, bare)]
        print(
            f"| {shape} | {statistics.median(bare) / 1000:.1f} "
            f"| {statistics.median(checked) / 1000:.1f} "
            f"| {statistics.median(ratios):.3f} ({min(ratios):.3f} to {max(ratios):.3f}) "
            f"| {statistics.median(run.values['wall_rate'] / run.values['mean_rate'] for run in runs):.3f} "
            f"| {max(run.seconds - run.values['stress_time'] for run in runs):.2f} s |",
            flush=True,
        )


if __name__ == "__main__":
    main()
