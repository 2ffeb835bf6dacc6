"""What a killed run leaves behind, and a worker that cannot be killed."""

import contextlib
import ctypes
import os
import signal
import subprocess
from pathlib import Path

from checking import CheckTest
from harness import GPUVET, ProgramTest, gst
from planning import LEAVES_CHILDREN, PlanTest, shell

PTRACE_SEIZE = 0x4206


class KilledCheck(CheckTest):
    def test_no_worker_survives_and_the_next_run_is_clean(self):
        level = self.edited("quick", "64MiB", "256KiB")
        trace = self.folder / "trace"
        for call in ("platform.list", "platform.open", "platform.read_counters", "gemm.run", "memory.unpin"):
            with self.subTest(call):
                trace.write_text("")
                environment = self.environment(f"devices=2 {call}=hang") | dict(GPUVET_FAKE_TRACE=str(trace))
                command = [GPUVET, "check", level, "--platform", "fake", "--results", self.results]
                with subprocess.Popen([*command, "--junit", self.folder / "junit.xml"], env=environment,
                                      stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
                    self.addCleanup(process.kill)
                    self.wait_until(lambda: call in trace.read_text())
                    process.kill()
                self.wait_until(lambda: not self.processes())
                self.assertEqual({path.name for path in self.folder.iterdir()}, {"test.conf", "trace", "results.jsonl"})
                # It has replaced the pass that the round before left there.
                self.assertEqual(self.gpuvet("report", self.results).returncode, 2)
                run = self.check(level, "--only", "units", "--strict", fake="devices=2")
                self.assertTrue(run.stdout.endswith("PASS check: 2 of 2 GPUs passed\n"), run)


class KilledPlan(PlanTest):
    def test_nothing_that_a_suite_started_survives(self):
        """The second suite never ends its listing."""
        script = self.write("suite", f"#!/bin/sh\n{LEAVES_CHILDREN}; wait\n")
        script.chmod(0o755)
        for kind in ("command", "gtest"):
            with self.subTest(kind):
                self.write("pid", "")
                self.write_job(dict(s=f"{kind} {script}"))
                process = self.start_plan()
                self.wait_until(lambda: self.lines("pid"))
                process.kill()
                self.wait_until(lambda: not self.survivors() and not self.processes())
                self.write_job(dict(s=shell("true")))
                run = self.run_plan()
                self.assertEqual((run.status, run.stderr), (0, ""))

    def test_a_suite_s_group_dies_when_every_gpuvet_is_killed_at_once(self):
        """As `pkill -9 gpuvet` has it, with no keeper left to look for the rest."""
        self.write_job(dict(s=shell("sleep 1000 & echo $! >pid; wait")))
        self.start_plan()
        self.wait_until(lambda: self.lines("pid"))
        pids = self.processes()
        for number in (signal.SIGSTOP, signal.SIGKILL):
            for pid in pids:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, number)
        self.wait_until(lambda: not self.survivors())


class UndyingWorker(ProgramTest):
    """Its parent cannot reap a process that a tracer holds, any more than one that is stuck in a driver."""

    def start_stuck(self, actions):
        process = self.start([gst("endless", duration=10**9, log_interval=10), *actions])
        self.wait_for_results('"measurementSeriesId":"0.rate"')
        (worker,) = (pid for pid in set(self.processes()) - {process.pid}
                     if "monitor" not in Path(f"/proc/{pid}/comm").read_text())
        if ctypes.CDLL(None).ptrace(PTRACE_SEIZE, worker, None, None) != 0:
            self.skipTest("this host allows no tracing")
        self.addCleanup(os.waitpid, worker, 0)
        self.addCleanup(os.kill, worker, signal.SIGKILL)
        return process, worker

    def test_it_is_waited_for_once_and_not_before_every_later_step(self):
        """Five seconds for each would outlast the harness's patience."""
        process, worker = self.start_stuck([gst("later", count=60)])
        os.kill(worker, signal.SIGKILL)
        run = self.finish(process)
        self.assertEqual(run.codes[1:], 60 * ["pass"])
        self.assertNotEqual(run.status, 0)
        self.assertIn("1 killed worker is still in the driver", run.stderr)

    def test_a_signal_still_ends_the_run_with_its_report(self):
        process, _ = self.start_stuck([])
        process.terminate()
        run = self.finish(process)
        self.assertEqual((run.status, run.codes), (143, ["interrupted"]))
        self.assertIn("1 killed worker is still in the driver", run.stderr)
