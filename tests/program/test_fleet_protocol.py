"""gpuvet fleet's input, its scheduling against a stand-in for Slurm, and its agent alone."""

import base64
import itertools
import os
import re
import signal
import subprocess
from pathlib import Path

from fleets import untested, verdicts
from harness import GPUVET, ProgramTest, config_text, gst


class StandInTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.slurm = self.folder / "slurm"
        self.slurm.mkdir()
        for name in "sinfo", "srun", "scancel":
            (self.slurm / name).symlink_to(Path(__file__).with_name("stand_in_slurm.py").resolve())
        for name, fake in ("results", ""), ("failing", "gemm@5=flip"):
            self.run_actions([gst()], fake=fake)
            self.results.rename(self.slurm / name)
        self.results = self.folder / "fleet"
        self.offer("n1")

    def environment(self, fake=""):
        return {**super().environment(fake), "PATH": str(self.slurm), "SLURMD_NODENAME": "NODE"}

    def offer(self, *nodes, gres="gpu:8"):
        (self.slurm / "nodes").write_text("".join(f"{node}|main*|up|idle|{gres}|none\n" for node in nodes))

    def fleet(self, *flags, status, command=None):
        done = self.gpuvet("fleet", "--results", self.results, *flags, "--", *(command or ["run", self.config]))
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.assertNotIn("Sanitizer", done.stderr)
        return done

    def calls(self):
        path = self.slurm / "calls"
        return path.read_text().splitlines() if path.exists() else []

    def jobs_of(self, node):
        return [call for call in self.calls() if node in call.partition("--nodelist=")[2].split(",")]


class Input(StandInTest):
    def assert_refused(self, words, *flags, command=None):
        self.assertIn(words, self.fleet(*flags, status=2, command=command).stderr)
        self.assertEqual(self.calls(), [])

    def test_a_mistake_is_reported_once_and_starts_no_node(self):
        wrong = self.folder / "wrong.conf"
        wrong.write_text(config_text([gst(duration="soon")]))
        for words, command in [
            ("use quick", ["check", "quik"]),
            ("wrong.conf:", ["run", wrong]),
            ("No such file", ["run", "absent.conf"]),
            ("No such file", ["test", "--disabled", "absent.json"]),
            ("No such file", ["plan", "absent.ini"]),
            ("not \"list\"", ["list"]),
            ("tests nothing", ["check", "--print"]),
            ("tests nothing", ["check", "--help"]),
            ("before the \"--\"", ["check", "--results=r.jsonl"]),
            ("before the \"--\"", ["check", "--baseline", "old"]),
            ("--dry-run cannot", ["run", self.config, "--dry-run"]),
        ]:
            with self.subTest(command):
                self.assert_refused(words, command=command)

    def test_a_baseline_is_read_once_so_a_pipe_will_do(self):
        self.results = self.slurm / "results"
        self.run_actions([gst()], fake="gemm=takes:20")
        flags = ["--results", self.folder / "fleet", "--baseline", "/dev/stdin"]
        done = self.gpuvet("fleet", *flags, "--", "run", self.config, input=self.results.read_text())
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertIn("The baseline has", done.stdout)

    def test_bad_flags(self):
        for flag in "--nodes=$(x)", "--nodes=/etc/passwd", "--nodes=", "--partition=", "--srun=sh", "--max-jobs=0":
            with self.subTest(flag):
                self.assert_refused(flag.partition("=")[0] + " cannot be", flag)

    def test_nothing_is_overwritten(self):
        self.assert_refused("would overwrite", "--html", self.config)
        self.assert_refused("a name for results", "--html", self.results / "n1.jsonl")
        self.assert_refused("absent", "--baseline", self.folder / "absent")
        self.results.mkdir()
        (self.results / "n1.jsonl").touch()
        self.assert_refused("not empty")

    def test_without_slurm_or_nodes(self):
        self.offer()
        self.assert_refused("no such nodes")
        (self.slurm / "sinfo").unlink()
        self.assert_refused("sinfo is not on the PATH")


class Scheduling(StandInTest):
    def test_many_nodes_take_few_processes(self):
        self.offer(*(f"n{number}" for number in range(1200)), "bad")
        self.fleet("--max-jobs=2", "--junit", self.results / "report.xml", status=1)
        found = verdicts(self.results)
        self.assertEqual((len(found), found["bad"], untested(self.results)), (1201, "FAIL", {}))
        running = itertools.accumulate(1 if call.startswith("start") else -1 for call in self.calls())
        self.assertLessEqual(max(running), 2)
        self.assertEqual(len(self.calls()), 2 * 3)
        self.assertIn("n1199", (self.results / "report.xml").read_text())

    def test_each_job_asks_for_its_nodes_gpus(self):
        table = {"a": "gpu:h100:8(S:0,1),shard:64", "b": "gpu:2080:2,gpu:1g.5gb:3", "c": "(null)"}
        (self.slurm / "nodes").write_text("".join(f"{n}|main*|up|idle|{g}|none\n" for n, g in table.items()))
        self.fleet("--max-jobs=1", status=0)
        expected = ["start --gres=gpu:8 --nodelist=a", "start --gres=gpu:5 --nodelist=b", "start --nodelist=c"]
        self.assertEqual(self.calls()[::2], expected)

    def test_a_node_that_may_be_stuck_completing_shares_no_job(self):
        states = dict(a="idle", b="idle+completing", c="idle", d="idle+cloud", e="idle+not_responding")
        (self.slurm / "nodes").write_text("".join(f"{n}|main*|up|{s}|gpu:1|none\n" for n, s in states.items()))
        self.fleet("--max-jobs=2", status=2)
        self.assertEqual(list(untested(self.results)), ["e"])
        lists = [call.partition("--nodelist=")[2] for call in self.calls() if call != "end"]
        self.assertEqual(sorted(lists), ["a,c,d", "b"])

    def test_a_node_that_spoils_a_launch_is_isolated(self):
        self.offer("a", "b", "unreachable", "z")
        self.fleet("--max-jobs=2", status=2)
        self.assertEqual(verdicts(self.results), dict.fromkeys("abz", "PASS"))
        self.assertEqual(list(untested(self.results)), ["unreachable"])
        self.assertIn("Connection refused", untested(self.results)["unreachable"])

    def test_a_refused_job_is_not_tried_again(self):
        self.offer(*"abcdef")
        self.fleet("--max-jobs=2", "--srun=--account=none", status=2)
        self.assertEqual(len(self.jobs_of("a")), 1)
        self.assertIn("Invalid account", untested(self.results)["f"])

    def test_bystanders_of_an_abort_run_again_but_not_its_cause_nor_a_node_that_failed(self):
        self.offer("a", "bad", "reboots", "z")
        self.fleet("--max-jobs=2", status=1)
        self.assertEqual(verdicts(self.results), {"a": "PASS", "z": "PASS"})
        self.assertEqual(sorted(untested(self.results)), ["bad", "reboots"])
        self.assertEqual([len(self.jobs_of(node)) for node in ("a", "bad", "reboots")], [2, 1, 1])
        self.assertTrue((self.results / "a.jsonl.interrupted").exists())

    def test_a_retest_does_not_hide_that_a_node_was_lost_in_mid_run(self):
        passed = (self.slurm / "results").read_text()
        passed = re.sub('"commandLine":"[^"]*"', '"commandLine":"gpuvet check passive"', passed)
        (self.slurm / "nodes").write_text("mute|main*|up|idle|gpu:1|none\noff|main*|up|down|gpu:1|none\n")
        self.fleet(status=2, command=["check", "passive"])
        for node in "mute", "off":
            later = passed.replace('"timestamp":"2', '"timestamp":"3').replace("NODE", node)
            (self.results / f"retest-{node}.jsonl").write_text(later)
        self.assertEqual(re.findall(r"^ERROR (\w+): untested", self.gpuvet("report", self.results).stdout, re.M), ["mute"])

    def test_results_that_do_not_bear_out_a_pass(self):
        self.offer("gap", "mute", "complains", "../odd")
        self.fleet(status=2)
        reasons = untested(self.results)
        self.assertEqual(sorted(reasons), ["complains", "gap", "mute"])
        self.assertIn("lost or garbled", reasons["gap"])
        self.assertIn("status 0 and no results", reasons["mute"])
        self.assertIn("status 2: the disk is full", reasons["complains"])
        self.assertEqual(list(self.folder.glob("odd*")), [])


class Agent(StandInTest):
    def start_agent(self, *flags):
        """In mid-run, with the request that a fleet sends. Returns the process id of its command too."""
        (self.slurm / "srun").unlink()
        request = self.folder / "request"
        script = f'#!/bin/sh\necho "gpuvet n1 0 hello 0 "; read -r line; echo "$line" >{request}\n'
        (self.slurm / "srun").write_text(script)
        (self.slurm / "srun").chmod(0o755)
        self.fleet(*flags, status=2, command=["run", self.config, "--platform=fake", "--hang-timeout=1h"])
        self.config.unlink()
        self.scratch = self.folder / "scratch"
        self.scratch.mkdir()
        variables = {**self.environment("gemm@4=hang"), "TMPDIR": str(self.scratch)}
        pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        agent = subprocess.Popen([GPUVET, "fleet", "--agent"], env=variables, **pipes)
        self.addCleanup(agent.__exit__, None, None, None)
        agent.stdin.write(request.read_text())
        agent.stdin.flush()
        self.assertTrue(any(" results " in line for line in agent.stdout))
        return agent, int(Path(f"/proc/{agent.pid}/task/{agent.pid}/children").read_text())

    def last_frame(self, agent):
        *_, kind, number, payload = agent.stdout.read().splitlines()[-1].split(" ")
        self.assertEqual(agent.wait(), 0)
        self.assertEqual(list(self.scratch.iterdir()), [])
        return kind, int(number), base64.b64decode(payload).decode()

    def test_the_command_stops_when_the_fleet_goes(self):
        agent, _ = self.start_agent()
        agent.stdin.close()
        self.assertEqual(self.last_frame(agent)[:2], ("exit", 143))

    def test_a_command_that_no_longer_runs_has_hung(self):
        agent, command = self.start_agent("--silence=8s")
        os.kill(command, signal.SIGSTOP)
        self.assertRegex(self.last_frame(agent)[2], "^hung")

    def test_a_command_that_is_killed_has_no_verdict(self):
        agent, command = self.start_agent()
        os.kill(command, signal.SIGKILL)
        self.assertEqual(self.last_frame(agent), ("lost", 0, "gpuvet was ended by a signal (Killed)"))
