"""Each call of platform.h in turn fails, hangs and crashes during `check`. See tests/fake/table.c."""

import itertools
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple
from xml.etree import ElementTree

from checking import CheckTest
from harness import GPUVET, ROOT, Run


def platform_calls():
    """For each call's name, whether it can report an error."""
    header = (ROOT / "src/platform/platform.h").read_text()
    return {
        f"{table}.{call}": "GError" in parameters
        for table, body in re.findall(r"^struct (\w+?)(?:_ops)? \{(.*?)^\};", header, re.M | re.S)
        for call, parameters in re.findall(r"\(\*(\w+)\)\((.*?)\);", body, re.S)
    }


CALLS = platform_calls()
# These may hang or crash like any other, but a refusal is no evidence against a GPU.
OPTIONAL = {
    "platform.read_sensors": "guests and partitions have no sensors, and the results are checked all the same",
    "platform.read_counters": "consumer cards have none, which warns; test_health has those that stop for good",
    "platform.read_board": "a serial number only labels the report",
    "platform.read_link": "a guest may not see its link, and the copies are checked all the same",
    "platform.count_jobs": "a container sees no other processes, and held memory still shows a busy GPU",
}
RETURN_NOTHING = {"memory.release", "memory.unpin", "queue.marker_free", "gemm.free"}

SHORTER = {
    "max_memory: 64MiB": "max_memory: 256KiB",
    "array_size: 1048576": "array_size: 4096",
    "block_size: 1048576": "block_size: 65536",
    "load: &load 1000": "load: &load 20",
    "pulse_rate: 5, duration: 400": "pulse_rate: 20, duration: 100",
}
# One module each.
ACTIONS = "units memory memory-rate gemm-fp16 link-to-gpu peer-links power properties".split()


class Point(NamedTuple):
    """The first or second time that one stack leads to a call."""

    rule: str
    flags: tuple

    @property
    def call(self):
        return self.rule.partition("/")[0]


class FaultTest(CheckTest):
    def setUp(self):
        super().setUp()
        self.numbers = itertools.count()
        self.quick = self.shortened("quick")
        self.standard = self.shortened("standard")

    def shortened(self, level):
        text = self.gpuvet("check", level, "--print", "--platform", "fake").stdout
        for old, new in SHORTER.items():
            text = text.replace(old, new)
        path = self.folder / f"{level}.conf"
        path.write_text(re.sub(r"- \{name: gemm-(?!fp16).*\n", "", text))
        return path

    def traced(self, flags, rule="", hang_timeout_s=60):
        """Runs in a folder of its own, so that many can run at once."""
        folder = self.folder / str(next(self.numbers))
        folder.mkdir()
        trace, results, junit = folder / "trace", folder / "results.jsonl", folder / "junit.xml"
        fake = f"devices={1 + ('peer-links' in flags)} sensors=idle:100 {rule}"
        command = [GPUVET, "check", *flags, "--platform", "fake", "--seed", "1", "--results", results, "--junit", junit]
        environment = self.environment(fake) | dict(GPUVET_FAKE_TRACE=str(trace), GPUVET_LOCK_DIR=str(folder))
        trace.touch()
        # The longest allowance is four timeouts. The rest is for a loaded machine.
        done = subprocess.run([*command, "--hang-timeout", f"{hang_timeout_s}s"], env=environment, text=True,
                              capture_output=True, timeout=120 + 4 * hang_timeout_s)
        self.assertNotRegex(done.stderr, "Sanitizer|runtime error|CRITICAL|GLib-WARNING", rule)
        run = Run(done.returncode, done.stdout, done.stderr, results)
        run.junit, run.rules = ElementTree.parse(junit), trace.read_text().split()
        return run

    def points(self, *flags):
        run = self.traced(flags)
        # There is no KFD here for the topology to come from.
        self.assertTrue(run.status == 0 or "properties" in flags, run)
        return [Point(rule, flags) for rule in dict.fromkeys(run.rules)]

    def points_of_each_action(self):
        found = [point for name in ACTIONS for point in self.points(self.standard, "--only", name)]
        return list({point.rule: point for point in reversed(found)}.values())[::-1]

    def strike(self, point, action):
        """None if the run went another way, as one that follows the clock may."""
        hang_timeout_s = 0.5 if action == "hang" else 60
        while True:
            run = self.traced(point.flags, f"0:{point.rule}={action}", hang_timeout_s)
            late = [step for step in run.steps if step.code in ("hang", "health-unknown")]
            if point.rule in run.rules:
                return run
            if not (late or "hang" in run.errors):
                return None
            hang_timeout_s *= 4  # A loaded machine looked hung before the fault was reached.

    def judge(self, point, action, run):
        codes = {*run.codes, *run.errors}
        troubles = run.junit.findall(".//failure") + run.junit.findall(".//error")
        if action == "fail" and point.call in OPTIONAL:
            self.assertEqual((run.status, troubles), (0, []), f"{OPTIONAL[point.call]}\n{run}")
            return
        if action == "full" and run.status == 0:
            # These go on with smaller blocks or slices, and state their coverage. Others may start afresh.
            takes_less = run.steps[-1].name in ("memory", "gemm-fp16", "power")
            self.assertTrue(takes_less or "attempt 1: out-of-memory" in run.stdout, run)
            return
        self.assertIn(run.status, (1, 2), run)
        self.assertTrue(troubles)
        self.assertRegex(run.stdout.splitlines()[-1], "^(FAIL|ERROR) ")
        if action == "fail":
            self.assertIn(f"scripted failure of {point.call}", " ".join(run.stdout.split()))
        elif action == "full":
            self.assertIn("out-of-memory", codes, run)
        else:
            # What the monitor reads leaves the GPU's health unknown.
            self.assertTrue(codes & {action, "health-unknown"}, run)

    def sweep(self, points, action):
        """Returns the calls that were struck."""
        points = [point for point in points if action != "fail" or point.call not in RETURN_NOTHING]
        with ThreadPoolExecutor(12 if action == "hang" else 2) as pool:
            runs = list(pool.map(lambda point: self.strike(point, action), points))
        for point, run in zip(points, runs):
            if run:
                with self.subTest(point=point, action=action):
                    self.judge(point, action, run)
        self.config = self.folder
        self.assertEqual(self.processes(), [], "a process outlived its run")
        return {point.call for point, run in zip(points, runs) if run}


class EveryCall(FaultTest):
    def first_and_last(self):
        """From a whole quick level, where it makes the call."""
        whole, apart = self.points(self.quick), self.points_of_each_action()
        chosen = []
        for call in CALLS:
            points = [p for p in whole if p.call == call] or [p for p in apart if p.call == call]
            self.assertTrue(points, f"add {call} to tests/fake/table.c, and an action that makes it")
            chosen += {points[0], points[-1]}
        return chosen

    def test_fails(self):
        self.assertEqual({call for call, can_fail in CALLS.items() if not can_fail}, OPTIONAL.keys() | RETURN_NOTHING)
        self.assertEqual(self.sweep(self.first_and_last(), "fail"), CALLS.keys() - RETURN_NOTHING)

    def test_hangs(self):
        self.assertEqual(self.sweep(self.first_and_last(), "hang"), CALLS.keys())

    def test_crashes(self):
        self.assertEqual(self.sweep(self.first_and_last(), "crash"), CALLS.keys())


class EverySite(FaultTest):
    """The runner treats all hangs and crashes alike, but each caller has its own way out of an error."""

    def sites(self):
        return [point for point in self.points_of_each_action() if point.rule.endswith("@1")]

    def test_no_caller_takes_a_lack_of_memory_for_a_fault(self):
        self.assertTrue(self.sweep([point for point in self.sites() if point.call == "memory.allocate"], "full"))

    def test_no_caller_drops_an_error(self):
        points = [point for point in self.sites() if CALLS[point.call]]
        self.assertEqual(self.sweep(points, "fail"), {call for call, can_fail in CALLS.items() if can_fail})
