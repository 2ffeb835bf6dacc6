#!/usr/bin/env python3
"""Runs every benchmark that this machine can, each beside its peer or a bare loop."""

import argparse
import subprocess
import sys
from pathlib import Path

PEER_PROGRAMS = {
    "--cuda-memtest": "cuda_memtest",
    "--babelstream": "cuda-stream",
    "--nvbandwidth": "nvbandwidth",
    "--gpu-burn": "gpu_burn",
}
Command = list[object]


def peer_flags(folder: Path | None, *flags: str) -> Command:
    paths = {flag: folder / PEER_PROGRAMS[flag] for flag in flags} if folder else {}
    return [word for flag, path in paths.items() if path.exists() for word in (flag, path)]


def host_parts(build: Path) -> dict[str, Command]:
    gpuvet = build / "gpuvet"
    return {
        "cpu": ["cpu.py", gpuvet, build / "bench/bare-cpu"],
        "cpu-commands": ["commands.py", gpuvet, "--platform", "cpu"],
        "cpu-check": ["check.py", gpuvet, "--platform", "cpu"],
        "plan": ["plan.py", gpuvet],
        "report": ["report.py", gpuvet, "--nodes", 1000],
    }


def gpu_parts(build: Path, peers: Path | None) -> dict[str, Command]:
    gpuvet, bare_cuda, bare_cublaslt = build / "gpuvet", build / "bench/bare-cuda", build / "bench/bare-cublaslt"
    memory_peers = peer_flags(peers, "--cuda-memtest", "--babelstream", "--nvbandwidth")
    parts: dict[str, Command] = {
        "commands": ["commands.py", gpuvet],
        "check": ["check.py", gpuvet, "--devices", 0],
        "memory": ["memory.py", gpuvet, "mem", "babel", "pebb", *memory_peers],
        "telemetry": ["telemetry.py", gpuvet],
        "conformance": ["conformance.py", gpuvet],
    }
    if bare_cuda.exists() and passes(bare_cuda, "driver"):
        parts["commands"] += ["--bare-cuda", bare_cuda]
        parts["copies"] = ["memory.py", gpuvet, "copies", "--bare-cuda", bare_cuda]
        parts["power"] = ["power.py", gpuvet, *peer_flags(peers, "--gpu-burn")]
        if bare_cublaslt.exists():
            parts["commands"] += ["--bare-cublaslt", bare_cublaslt]
            parts["gemm"] = ["gemm.py", gpuvet, bare_cublaslt]
    return parts


def passes(*command: str | Path) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder")
    parser.add_argument("parts", nargs="*", help="by default all")
    parser.add_argument("--peers", type=Path, help=f"a folder with any of {', '.join(PEER_PROGRAMS.values())}")
    args = parser.parse_args()
    build = args.build.resolve()
    has_gpu = passes(build / "gpuvet", "check", "passive")
    parts = {**(gpu_parts(build, args.peers) if has_gpu else {}), **host_parts(build)}
    if unknown := set(args.parts) - set(parts):
        parser.error(f"this machine has no {', '.join(sorted(unknown))}; it has {', '.join(parts)}")
    if not has_gpu:
        print("No GPU passes `gpuvet check passive`, so only the host is timed.")

    failed = []
    for name in args.parts or parts:
        script, *words = map(str, parts[name])
        print(f"\n## {name}", flush=True)
        if subprocess.run([sys.executable, "-B", Path(__file__).with_name(script), *words]).returncode:
            failed.append(name)
    if failed:
        raise SystemExit(f"\nThese failed or missed a target: {', '.join(failed)}")


if __name__ == "__main__":
    main()
