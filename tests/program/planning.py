"""Helpers for the tests of `gpuvet plan`, on fake gfx942 devices."""

import json
import shlex
import subprocess
from pathlib import Path

from harness import GPUVET, Run
from selecting import SelectingTest

# One child stays in the group, `timeout` makes a group of its own, and the last has its own session and no parent.
LEAVES_CHILDREN = (
    ": >pid.new; for way in env 'timeout 1000' 'setsid --fork'; "
    "do $way sh -c 'echo $$ >>pid.new; exec sleep 1000' & done; "
    "until [ $(wc -l <pid.new) = 3 ]; do sleep 0.01; done; mv pid.new pid"
)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def shell(script):
    """A suite's value that runs this script."""
    return "command sh -c " + shlex.quote(script).replace("%", "%%")


class PlanTest(SelectingTest):
    def setUp(self):
        super().setUp()
        self.plan = self.folder / "testplan.ini"
        self.config = self.plan  # What processes() looks for.
        self.variables = dict.fromkeys(["GITHUB_STEP_SUMMARY", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"], "")
        self.variables["TMPDIR"] = str(self.locks)  # A killed gpuvet leaves its scratch folder.

    def write_job(self, suites=None, path=None, **keys):
        """Its filter selects the suites alone, unless the keys give another."""
        keys = {"gpu_arch": "gfx942", "tests_filters": "mine", **keys}
        for name, value in (suites or {}).items():
            keys[f"suite.{name}"] = value
            if "." not in name:
                keys.setdefault(f"suite.{name}.tags", "mine")
        (path or self.plan).write_text("[job]\n" + "".join(f"{key} = {value}\n" for key, value in keys.items()))

    def ask_plan(self, *flags, fake=""):
        done = self.gpuvet("plan", self.plan, *flags, fake=f"identify=gfx:942 {fake}", cwd=self.folder)
        self.assertNotIn("Sanitizer", done.stderr)
        self.assertNotIn("runtime error", done.stderr)
        return done

    def run_plan(self, *flags, fake=""):
        done = self.ask_plan("--platform", "fake", "--results", self.results, *flags, fake=fake)
        return Run(done.returncode, done.stdout, done.stderr, self.results)

    def start_plan(self, *flags, fake="", plan=None):
        process = subprocess.Popen(
            [GPUVET, "plan", plan or self.plan, "--platform", "fake", *flags],
            env=self.environment(f"identify=gfx:942 {fake}"),
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def selected(self):
        done = self.ask_plan("--dry-run", "--platform", "fake")
        self.assertEqual(done.returncode, 0, done.stderr)
        return [line[2:] for line in done.stdout.splitlines() if line.startswith("  ")]

    def codes(self, run):
        return {step.name: step.code for step in run.steps}

    def counts(self):
        return json.loads((self.folder / "counts.json").read_text())

    def survivors(self):
        """Of those that LEAVES_CHILDREN started."""
        return [pid for pid in self.lines("pid") if is_running(pid)]

    def lines(self, name):
        path = self.folder / name
        return path.read_text().splitlines() if path.exists() else []
