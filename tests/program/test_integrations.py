"""The Slurm scripts on a real Slurm, the systemd units, and node-problem-detector's config."""

import json
import os
import re
import shlex
import shutil
import subprocess
import time
import unittest

from fake_host import FakeHostTest, address
from fleets import ClusterTest, artifacts, verdicts
from harness import BUILD, GPUVET, ROOT, action, config_text, gst

INTEGRATIONS = ROOT / "integrations"
WRONG_RESULTS = "gemm@5=flip"
WORN_OUT = "counters=remap_failed:1"


class SlurmScripts(ClusterTest, FakeHostTest):
    GPUS_OF_NODE = {f"n{number}": 2 for number in range(1, 5)}

    def settings(self, node, fake="", program=GPUVET, **changes):
        """Returns the file. Its gpuvet sees that node's fake GPUs, and the made-up kernel log."""
        variables = self.environment(f"{fake} devices=2")
        words = [f"{name}={variables[name]}" for name in (*self.variables, "ASAN_OPTIONS", "GPUVET_FAKE")]
        words += [f"GPUVET_LOCK_DIR={self.folder / node}", str(program)]
        wrapper = self.folder / f"gpuvet-{node}"
        wrapper.write_text(f'#!/bin/sh\nexec env {shlex.join(words)} "$@"\n')
        wrapper.chmod(0o755)
        values = dict(GPUVET=wrapper, DRAIN="yes", SYSLOG="no", CHECK_FLAGS="--platform fake --seed 1")
        values.update(RESULTS_FOLDER=self.folder / node, PATH=self.cluster.environment["PATH"], **changes)
        path = self.folder / f"settings-{node}"
        path.write_text("".join(f"{name}={shlex.quote(str(value))}\n" for name, value in values.items()))
        return path

    def install_epilog(self, node, fake="", first="", **changes):
        # One short action, since the levels have tests of their own.
        changes = {"EPILOG_LEVEL": self.config, **changes}
        self.config.write_text(config_text([gst()]))
        settings = self.settings(node, fake, **changes)
        script = f"GPUVET_SETTINGS={settings} exec {INTEGRATIONS}/slurm-epilog >{self.folder}/{node}.log 2>&1"
        self.cluster.hook("epilog", node, f"{first}\n{script}")

    def run_job(self, nodes, *flags):
        self.cluster.run("srun", "--nodelist", nodes, *flags, "true")
        # A node is completing until its epilog has ended.
        self.cluster.wait_until(lambda: not self.cluster.jobs())

    def reasons(self):
        return {node: reason for node, (_, reason) in self.cluster.states().items() if reason != "none"}

    def run_start(self, path):
        return list(artifacts(path))[1]["testRunStart"]

    def test_the_epilog_drains_only_the_faulty_node(self):
        self.install_epilog("n1")
        self.install_epilog("n2", WRONG_RESULTS)
        self.install_epilog("n3", "gemm=takes:2")
        self.install_epilog("n4", "list=fail")
        self.run_job("n[1-4]", "--gres=gpu:2")
        self.assertEqual(list(self.reasons()), ["n2"])
        self.assertRegex(self.reasons()["n2"], r"^gpuvet: FAIL.* wrong-result.*next: ")
        self.assertEqual(self.cluster.states()["n2"][0], "drained")
        self.assertEqual(len(list((self.folder / "n2").glob("epilog-*.jsonl"))), 1)
        self.assertIn("not fully tested", (self.folder / "n4.log").read_text())

    def test_it_tests_only_the_jobs_gpus(self):
        self.install_epilog("n1", f"1:{WRONG_RESULTS}")
        self.run_job("n1")
        self.assertFalse((self.folder / "n1").exists())
        self.run_job("n1", "--gres=gpu:1")
        gpus = self.run_start(self.folder / "n1/epilog.jsonl")["dutInfo"]["hardwareInfos"]
        self.assertEqual(([gpu["hardwareInfoId"] for gpu in gpus], self.reasons()), (["0"], {}))
        self.run_job("n1", "--gres=gpu:2")
        self.assertIn("GPU 1", self.reasons()["n1"])

    def test_it_judges_the_kernels_log_from_the_jobs_start_on(self):
        xid = f"NVRM: Xid (PCI:{address(0)[:-2]}): 48, pid=77, name=python, details"
        self.install_epilog("n1", program=self.install_as("nvidia"), CHECK_FLAGS="--seed 1")
        self.put("dev/kmsg", self.record(xid, age_s=3600))
        self.run_job("n1", "--gres=gpu:2")
        self.assertEqual(verdicts(self.folder / "n1"), {"epilog": "PASS"})
        self.occupy("n1", "--gres=gpu:2")
        # Well inside the job: neither its start nor the epilog's own is near.
        time.sleep(3)
        self.put("dev/kmsg", self.record(xid))
        time.sleep(2)
        self.cluster.run("scancel", "--name=other")
        self.cluster.wait_until(lambda: not self.cluster.jobs())
        self.assertIn("ecc-error", self.reasons()["n1"])

    def test_it_leaves_another_partys_reason_and_drains_only_when_asked(self):
        drain = f"{shutil.which('scontrol')} update NodeName=n1 State=DRAIN Reason='NHC: a disk'"
        self.install_epilog("n1", WRONG_RESULTS, first=drain)
        self.install_epilog("n2", WRONG_RESULTS, DRAIN="no")
        self.run_job("n[1-2]", "--gres=gpu:2")
        self.assertEqual(self.reasons(), {"n1": "NHC: a disk"})
        for node in "n1", "n2":
            self.assertIn("wrong-result", (self.folder / f"{node}.log").read_text())

    def test_a_busy_gpu_and_a_misspelt_setting_are_logged(self):
        self.install_epilog("n1", WRONG_RESULTS, DRAIN="True")
        self.install_epilog("n2", WRONG_RESULTS, DRAIN="always")
        self.install_epilog("n3", "1:jobs=count:1")
        self.config.write_text(config_text([action("idle", "idle"), gst()]))
        self.run_job("n[1-3]", "--gres=gpu:2")
        self.assertEqual(list(self.reasons()), ["n1"])
        self.assertIn('DRAIN cannot be "always"', (self.folder / "n2.log").read_text())
        self.assertRegex((self.folder / "n3.log").read_text(), "not fully tested.* 1 busy")

    def test_a_gpu_that_has_vanished_drains_the_node_whether_or_not_another_takes_its_number(self):
        for node in "n1", "n2":
            self.install_epilog(node, "devices=1")
        self.run_job("n1", "--gres=gpu:1")
        self.run_job("n2", "--gres=gpu:2")
        self.assertEqual({node: "gpu-missing" in reason for node, reason in self.reasons().items()}, dict(n1=True, n2=True))

    def test_no_mishap_drains_a_node(self):
        self.install_epilog("n1", GPUVET="/absent")
        self.install_epilog("n2", "list=hang", EPILOG_TIMEOUT=1)
        self.install_epilog("n3", CHECK_FLAGS="--unknown")
        self.install_epilog("n4")
        (self.folder / "settings-n4").write_text(f"SYSLOG=no RESULTS_FOLDER={self.folder}; exit 1\n")
        self.run_job("n[1-4]", "--gres=gpu:2")
        self.assertEqual(self.reasons(), {})
        for node in "n1", "n2", "n3":
            self.assertIn("not fully tested", (self.folder / f"{node}.log").read_text())

    def test_slurm_drains_the_node_if_the_epilog_cannot(self):
        (self.folder / "scontrol").symlink_to("/bin/false")
        self.install_epilog("n1", WRONG_RESULTS)
        with (self.folder / "settings-n1").open("a") as settings:
            settings.write(f"PATH={self.folder}:$PATH\n")
        self.run_job("n1", "--gres=gpu:2")
        self.assertEqual(self.reasons(), {"n1": "Epilog error"})

    def check_health(self, node, fake):
        own = [f"SLURMD_NODENAME={node}", f"GPUVET_SETTINGS={self.settings(node, fake)}"]
        slurm = f"SLURM_CONF={self.cluster.environment['SLURM_CONF']}"
        return self.cluster.run("env", "-i", slurm, *own, INTEGRATIONS / "slurm-health-check")

    def test_the_health_check_is_passive_and_drains_a_worn_out_gpu(self):
        self.cluster.update("n3", "State=DRAIN", "Reason=moving racks")
        # Opening a GPU would crash, and so fail.
        self.assertEqual(self.check_health("n1", "open=crash"), "")
        self.check_health("n2", f"1:{WORN_OUT}")
        self.check_health("n3", WORN_OUT)
        self.assertEqual(sorted(self.reasons()), ["n2", "n3"])
        self.assertRegex(self.reasons()["n2"], "^gpuvet: FAIL.*GPU 1 memory-worn-out")
        self.assertEqual(self.reasons()["n3"], "moving racks")

    def test_the_health_check_looks_back_to_its_last_verdict(self):
        self.check_health("n1", "")
        stamp = self.folder / "n1/health-check.stamp"
        os.utime(stamp, (0, 1_000_000_001))
        self.check_health("n1", "")
        self.assertIn("--since @1000000000", self.run_start(self.folder / "n1/health-check.jsonl")["commandLine"].replace("'", ""))

    def test_it_does_not_write_through_links_in_its_folder(self):
        precious = self.folder / "precious"
        precious.write_text("kept")
        os.utime(precious, (0, 1_000_000_001))
        (self.folder / "n1").mkdir()
        for name in ("health-check.jsonl", "health-check.stamp"):
            (self.folder / "n1" / name).symlink_to(precious)
        self.assertEqual(self.check_health("n1", ""), "")
        self.assertEqual((precious.read_text(), precious.stat().st_mtime), ("kept", 1_000_000_001))


class Monitoring(FakeHostTest):
    @unittest.skipUnless(shutil.which("systemd-analyze"), "systemd is not installed")
    def test_systemd_accepts_the_units(self):
        # It insists on finding the program.
        for unit in INTEGRATIONS.glob("gpuvet-prometheus.*"):
            (self.folder / unit.name).write_text(unit.read_text().replace("=gpuvet check", f"={GPUVET} check"))
        units = sorted(self.folder.glob("gpuvet-prometheus.*"))
        done = subprocess.run(["systemd-analyze", "verify", "--man=no", *units], capture_output=True, text=True)
        self.assertEqual((len(units), done.returncode), (2, 0), done.stderr)
        self.assertNotIn("gpuvet", done.stderr)

    def test_the_services_command_writes_the_file_for_a_failed_gpu_too(self):
        unit = dict(re.findall(r"^(\w+)=(.*)", (INTEGRATIONS / "gpuvet-prometheus.service").read_text(), re.M))
        metrics = self.folder / "gpuvet.prom"
        variables = dict(STATE_DIRECTORY=str(self.folder), PROMETHEUS_FILE=str(metrics), CHECK_FLAGS="--platform fake --seed 1")
        variables.update(self.environment(WORN_OUT), PATH=str(BUILD))
        done = subprocess.run(["/bin/sh", "-c", unit["ExecStart"]], env=variables, capture_output=True)
        self.assertEqual(str(done.returncode), unit["SuccessExitStatus"], done.stderr)
        self.assertIn("GPU-fake-0", metrics.read_text())

    def test_the_detectors_rule_gives_its_three_statuses_in_a_short_line(self):
        config = json.loads((INTEGRATIONS / "node-problem-detector.json").read_text())
        (rule,) = config["rules"]
        self.assertEqual([rule["condition"]], [condition["type"] for condition in config["conditions"]])
        for status, fake in enumerate(["", WORN_OUT, "list=fail"]):
            done = self.gpuvet(*rule["args"], "--platform", "fake", fake=fake)
            self.assertEqual(done.returncode, status, done.stderr)
            self.assertRegex(done.stdout, r"\A.{1,%d}\n\Z" % config["pluginConfig"]["max_output_length"])
