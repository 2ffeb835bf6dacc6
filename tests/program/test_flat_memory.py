"""Memory and open files over a run of ten times the usual length."""

import ctypes
import os
import re
import subprocess
from pathlib import Path

from checking import CheckTest
from harness import GPUVET, action, config_text, gst
from rvs_harness import small


def forgo_huge_pages():
    """The kernel would round a heap up by megabytes, at a time of its own choosing."""
    pr_set_thp_disable = 41
    ctypes.CDLL(None).prctl(pr_set_thp_disable, 1, 0, 0, 0)


def bytes_in_memory(descriptor):
    try:
        return descriptor.stat().st_size if "memfd:" in os.readlink(descriptor) else 0
    except FileNotFoundError:  # It was closed since it was listed.
        return 0


class FlatMemory(CheckTest):
    """Every process is weighed after so many steps, and again after ten times as many."""

    SLACK_KIB = 256

    def weigh(self, pid):
        """KiB of its own and in files that are memory, and then its open files."""
        files = list(Path(f"/proc/{pid}/fd").iterdir())
        in_memory = sum(map(bytes_in_memory, files)) // 1024
        own = re.search(r"^Anonymous: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)
        return int(own[1]) + in_memory, len(files)

    def weights_after(self, process, steps):
        """Taken at each of those steps, since a step's buffers come and go."""
        weights = {}
        for line in self.stream:
            self.steps_ended += "testStepEnd" in line
            if "testStepEnd" in line and self.steps_ended in steps:
                for pid in self.processes():
                    weights.setdefault(pid, []).append(self.weigh(pid))
            if self.steps_ended == steps[-1]:
                return weights
        self.fail(f"the run ended with status {process.wait()}")

    def assert_flat(self, command, usual_steps):
        """The results come through a pipe, so that the run cannot get far ahead of the scales."""
        reader, writer = os.pipe()
        environment = self.environment() | dict(TMPDIR=str(self.folder))
        # Buffers that were freed in the heap would stay in the weight, in amounts that vary from run to run.
        environment |= dict(MALLOC_MMAP_THRESHOLD_="4096", MALLOC_TRIM_THRESHOLD_="0", MALLOC_TOP_PAD_="0")
        # ASan would keep what is freed, and a stack for each allocation.
        environment["ASAN_OPTIONS"] = "quarantine_size_mb=0:thread_local_quarantine_size_kb=0:malloc_context_size=0" \
                                      ":detect_stack_use_after_return=0"
        flags = ["--platform", "fake", "--results", f"/dev/fd/{writer}", "--junit", self.folder / "junit.xml"]
        with subprocess.Popen([GPUVET, *command, *flags], env=environment, pass_fds=[writer], stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL, preexec_fn=forgo_huge_pages) as process:
            os.close(writer)
            with open(reader) as self.stream:
                try:
                    self.steps_ended = 0
                    early = self.weights_after(process, range(usual_steps // 2, usual_steps + 1, usual_steps // 10))
                    late = self.weights_after(process, range(9 * usual_steps, 10 * usual_steps + 1, usual_steps // 5))
                finally:
                    process.kill()
        self.assertEqual(early.keys(), late.keys())
        self.assertGreaterEqual(len(early), 3, "a parent, a worker and the monitor")
        for pid in early:
            (kib, files), (late_kib, late_files) = map(max, zip(*early[pid])), map(min, zip(*late[pid]))
            self.assertLessEqual(late_kib, 1.03 * kib + self.SLACK_KIB, f"process {pid - process.pid} after the parent")
            self.assertLessEqual(late_files, files + 4)
        self.wait_until(lambda: not self.processes())

    def test_rounds_of_each_engine(self):
        """As rvs, which keeps more of each step than the other commands do."""
        for each in [
            gst(size=(16, 16, 16)),
            action("core"),
            small("mem", max_memory="16KiB", exclude="0 2 3 5 6 7 8 9 10"),
            small("babel", array_size=4096),
            small("pebb", block_size=65536, hot_calls=2, warm_calls=1),
        ]:
            with self.subTest(each["module"]):
                self.config.write_text(config_text([{**each, "count": 10**6}]))
                self.assert_flat(["rvs", "-c", self.config], 100)

    def test_rotations_of_check(self):
        self.edited("quick", "64MiB", "256KiB")
        self.config.write_text(self.config.read_text().replace("1048576", "65536").replace("duration: 300", "duration: 1"))
        steps = len(self.check(self.config, fake="").steps)
        self.assert_flat(["check", self.config, "--duration", "1h"], steps)
