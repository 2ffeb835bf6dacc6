"""Runs the real program, and holds every results file that it writes to the same rules."""

import json
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CORPUS = ROOT.parent / "shared" / "corpus"
GPUVET = os.path.abspath(os.environ.get("GPUVET", ROOT / "build" / "gpuvet"))
BUILD = Path(GPUVET).parent
# The tests of formats, shapes and faults run on a GPU when this names its platform.
PLATFORM = os.environ.get("GPUVET_TEST_PLATFORM", "cpu")
needs_corpus = unittest.skipUnless(CORPUS.is_dir(), "the corpus is not beside the project")

# RVS's keys for each format.
FORMATS = {
    "fp64": dict(ops_type="dgemm"),
    "fp32": dict(ops_type="sgemm"),
    "tf32": dict(data_type="fp32_r", compute_type="xf32_r"),
    "hgemm": dict(ops_type="hgemm"),
    "fp16": dict(data_type="fp16_r"),
    "bf16": dict(data_type="bf16_r"),
    "bf16-fp32": dict(data_type="bf16_r", out_data_type="fp32_r"),
    "fnuz": dict(data_type="fp8_r"),
    "e4m3": dict(data_type="fp8_e4m3_r"),
    "e4m3-bf16": dict(data_type="fp8_e4m3_r", out_data_type="bf16_r"),
    "e4m3-fp32": dict(data_type="fp8_e4m3_r", out_data_type="fp32_r"),
    "e5m2": dict(data_type="fp8_e5m2_r"),
    "int8": dict(data_type="i8_r", compute_type="i32_r"),
    "int8-int32": dict(data_type="i8_r", compute_type="i32_r", out_data_type="i32_r"),
    "mx-e4m3": dict(data_type="mxfp8_e4m3_r"),
    "mx-e5m2": dict(data_type="mxfp8_e5m2_r", out_data_type="bf16_r"),
    "fp6-e3m2": dict(data_type="fp6_e3m2_r", scale_a="block", scale_b="block"),
    "fp6-e2m3": dict(data_type="fp6_e2m3_r", scale_a="block", scale_b="block"),
    "fp4": dict(data_type="fp4_r", scale_a="block", scale_b="block"),
}


def gst(name="action", size=(48, 40, 56), **keys):
    m, n, k = size
    defaults = dict(module="gst", device="all", wait=0, target_stress=0, copy_matrix=False)
    sizes = dict(matrix_size_a=m, matrix_size_b=n, matrix_size_c=k, hot_calls=6)
    return {"name": name, **defaults, **sizes, **keys}


def action(module, name="action", **keys):
    return {"name": name, "module": module, "wait": 0, **keys}


def config_text(actions):
    """One key to a line, so that line 2 is the first action's name. None leaves a key out."""
    lines = ["actions:"]
    for action in actions:
        entries = [f"{key}: {json.dumps(value)}" for key, value in action.items() if value is not None]
        lines += [f"- {entries[0]}", *(f"  {entry}" for entry in entries[1:])]
    return "\n".join(lines) + "\n"


class Step:
    def __init__(self, name):
        self.name = name
        self.measurements, self.samples, self.logs = {}, [], []
        self.links = {}  # Rates by source, destination and size.
        self.sensors, self.health = [], None
        self.open_series = {}
        self.status = None

    def take(self, artifact):
        assert self.status is None, "an artifact follows its step's end"
        if extension := artifact.get("extension"):
            content = extension["content"]
            if extension["name"] == "gpuvet.step":
                self.device, self.round = int(content.get("hardwareInfoId", -1)), content["round"]
            elif extension["name"] == "gpuvet.health":
                self.health = content
            elif extension["name"] == "gpuvet.finding":
                assert content["code"] and content["message"]
            else:
                self.verdict, self.code = content["verdict"], content["code"]
                self.message, self.evidence = content["message"], content.get("evidence", {})
                self.outcome = content
        elif measurement := artifact.get("measurement"):
            self.measurements[measurement["name"]] = measurement["value"]
            if measurement["name"] == "link_rate":
                link = measurement["metadata"]
                self.links[link["source"], link["destination"], link["blockBytes"]] = measurement["value"]
        elif start := artifact.get("measurementSeriesStart"):
            self.open_series[start["measurementSeriesId"]] = 0
        elif element := artifact.get("measurementSeriesElement"):
            assert element["index"] == self.open_series[element["measurementSeriesId"]]
            self.open_series[element["measurementSeriesId"]] += 1
            is_sensors = element["measurementSeriesId"].endswith(".sensors")
            (self.sensors if is_sensors else self.samples).append(element)
        elif end := artifact.get("measurementSeriesEnd"):
            assert end["totalCount"] == self.open_series.pop(end["measurementSeriesId"])
        elif log := artifact.get("log"):
            self.logs.append((log["severity"], log["message"]))
        elif end := artifact.get("testStepEnd"):
            assert not self.open_series, "a series outlives its step"
            self.status = end["status"]

    def __repr__(self):
        return f"[{self.device}] {self.name}: {self.code}: {self.message}"


class Run:
    """A finished run, with its results file read and found whole."""

    def __init__(self, status, stdout, stderr, results):
        self.status, self.stdout, self.stderr = status, stdout, stderr
        self.lines = [json.loads(line) for line in results.read_text().splitlines()]
        assert [line["sequenceNumber"] for line in self.lines] == list(range(len(self.lines)))
        self.start = self.lines[1]["testRunArtifact"]["testRunStart"]
        self.end = self.lines[-1]["testRunArtifact"]["testRunEnd"]
        steps = {}
        for artifact in (line["testStepArtifact"] for line in self.lines if "testStepArtifact" in line):
            if "testStepStart" in artifact:
                steps[artifact["testStepId"]] = Step(artifact["testStepStart"]["name"])
            steps[artifact["testStepId"]].take(artifact)
        self.steps = list(steps.values())
        assert all(step.status for step in self.steps), "a step never ends"
        assert (self.end["result"] == "PASS") == (status == 0), self
        artifacts = [line.get("testRunArtifact", {}) for line in self.lines]
        self.errors = [artifact["error"]["symptom"] for artifact in artifacts if "error" in artifact]
        self.codes = [step.code for step in self.steps]

    @property
    def step(self):
        (only,) = self.steps
        return only

    def __repr__(self):
        return f"exit {self.status}\n{self.stdout}{self.stderr}"


class ProgramTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        locks = tempfile.TemporaryDirectory()
        self.addCleanup(locks.cleanup)
        self.locks = Path(locks.name)
        self.config = self.folder / "test.conf"
        self.results = self.folder / "results.jsonl"

    def environment(self, fake=""):
        own = {"XDG_STATE_HOME": str(self.folder / "state"), "GPUVET_LOCK_DIR": str(self.locks)}
        return {**os.environ, "GPUVET_FAKE": fake, **own}

    def gpuvet(self, *arguments, fake="", program=GPUVET, **popen):
        options = dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=self.environment(fake))
        return subprocess.run(
            [program, *map(str, arguments)], text=True, timeout=600, **{**options, **popen}
        )

    def command(self, actions, flags, platform):
        self.config.write_text(config_text(actions))
        seed = [] if "--seed" in flags else ["--seed", os.environ.get("GPUVET_TEST_SEED", "1")]
        return ["run", self.config, "--platform", platform, "--results", self.results, *seed, *flags]

    def run_actions(self, actions, *flags, fake=None):
        """On the fake platform if there is a script for it, even an empty one."""
        platform = PLATFORM if fake is None else "fake"
        done = self.gpuvet(*self.command(actions, flags, platform), fake=fake or "")
        run = Run(done.returncode, done.stdout, done.stderr, self.results)
        self.assertNotIn("Sanitizer", run.stderr)
        self.assertNotIn("runtime error", run.stderr)
        self.assertEqual(self.processes(), [], "a process outlived the run")
        return run

    def start(self, actions, *flags, fake="", **popen):
        options = dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        process = subprocess.Popen(
            [GPUVET, *map(str, self.command(actions, flags, "fake"))],
            env=self.environment(fake),
            **{**options, **popen},
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def finish(self, process):
        stdout, stderr = process.communicate(timeout=120)
        return Run(process.returncode, stdout, stderr, self.results)

    def processes(self):
        """The ids of this test's gpuvet processes. Forked workers keep their parent's arguments."""
        found = []
        for path in Path("/proc").glob("[0-9]*/cmdline"):
            try:
                if bytes(self.config) in path.read_bytes():
                    found.append(int(path.parent.name))
            except OSError:
                pass
        return found

    def wait_until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            self.assertLess(time.monotonic(), deadline, "it never happened")
            time.sleep(0.01)

    def wait_for_results(self, text):
        self.wait_until(lambda: self.results.exists() and text in self.results.read_text())
