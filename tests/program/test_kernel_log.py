"""Xids and amdgpu's messages, in a made-up kernel log."""

import datetime
import time

from fake_host import FakeHostTest, address
from harness import Run, action, gst


def xid(number, index=0, program="gpuvet"):
    return f"NVRM: Xid (PCI:{address(index)[:-2]}): {number}, pid=77, name={program}, details"


def amdgpu(text, index=0):
    return f"amdgpu {address(index)}: amdgpu: {text}"


class KernelLog(FakeHostTest):
    def logged_in_step(self, text, platform="nvidia", fake=""):
        self.new_host()
        self.put_during_step("dev/kmsg", self.record(text))
        return self.run_as(platform, [gst()], fake=f"open=shell {fake}")

    def assert_verdicts(self, platform, table):
        for text, expected in table:
            with self.subTest(text):
                step = self.logged_in_step(text, platform).step
                is_warned = any(severity == "WARNING" and text in log for severity, log in step.logs)
                self.assertEqual("warning" if is_warned else step.code, expected)
                if step.verdict == "fail":
                    self.assertIn(text, step.evidence["kernel_log"])

    def test_xids(self):
        codes = {
            "ecc-error": (48, 95, 140),
            "memory-worn-out": (64,),
            "link-fault": (74,),
            "gpu-missing": (79,),
            "driver-report": (13, 31, 43, 119, 120),
            "warning": (63, 92, 94, 7),
        }
        self.assert_verdicts("nvidia", [(xid(n), code) for code, numbers in codes.items() for n in numbers])

    def test_other_messages_of_nvidia(self):
        switch = "nvidia-nvswitch0: SXid (PCI:0000:c3:00.0): 20034, "
        self.assert_verdicts(
            "nvidia",
            [
                (xid(31, program="python"), "warning"),
                (xid(13, program="<unknown>"), "driver-report"),
                (xid(48, program="python"), "ecc-error"),
                (switch + "Fatal, Link 30 LTSSM Fault Up", "link-fault"),
                (switch + "Non-fatal, Link 30 MC TS crumbstore", "warning"),
                (xid(149).replace("details", "NETIR_LINK_EVT  Fatal   XC0 i0 Link 08"), "link-fault"),
                (xid(145).replace("details", "RLW_RXPIPE Nonfatal XC0 i0 Link 08"), "warning"),
                (f"NVRM: GPU {address(0)}: GPU has fallen off the bus.", "gpu-missing"),
                ("amdgpu: Runlist is getting oversubscribed", "pass"),
            ],
        )

    def test_messages_of_amdgpu(self):
        self.assert_verdicts(
            "amd",
            [
                (amdgpu("GPU reset begin!"), "driver-report"),
                (amdgpu("ring comp_1.0.0 timeout, signaled seq=4, emitted seq=5"), "driver-report"),
                ("amdgpu: qcm fence wait loop timeout expired", "driver-report"),
                ("amdgpu: Failed to evict process queues", "driver-report"),
                (amdgpu("[gfxhub0] no-retry page fault (src_id:0 ring:0 vmid:8)"), "driver-report"),
                (amdgpu("retry page fault (pasid:9, for process gpuvet pid 7 thread gpuvet pid 7)"), "driver-report"),
                (amdgpu("retry page fault (pasid:9, for process  pid 0 thread  pid 0)"), "driver-report"),
                (amdgpu("retry page fault (pasid:9, for process python pid 7 thread python pid 7)"), "warning"),
                (amdgpu("MES(1) failed to respond to msg=REMOVE_QUEUE"), "driver-report"),
                (amdgpu("MES failed to respond to msg=REMOVE_QUEUE"), "driver-report"),
                (amdgpu("Failed to evict queue 2"), "driver-report"),
                (amdgpu("ERROR: GPU HW Critical Temperature Fault(aka CTF) detected!"), "driver-report"),
                (amdgpu("RAS records:120 exceeds 90% of threshold:128"), "warning"),
                (amdgpu("Can't handle page fault (-3)"), "pass"),
                (f"amdgpu {address(0)}: GPU reset begin!. Source:  3", "driver-report"),
                (amdgpu("device lost from bus!"), "gpu-missing"),
                (f"amdgpu {address(0)}: {{14}}poison is consumed by client 12, kick off gpu reset flow", "ecc-error"),
                (amdgpu("2 uncorrectable hardware errors detected in umc block"), "ecc-error"),
                (amdgpu("0 uncorrectable hardware errors detected in umc block"), "pass"),
                (amdgpu("Saved bad pages 128 reaches threshold value 128"), "memory-worn-out"),
                ("amdgpu: Runlist is getting oversubscribed. Expect reduced ROCm performance.", "warning"),
                (amdgpu("GPU reset begin!", index=5), "pass"),
                (amdgpu("SMU is initialized successfully!"), "pass"),
            ],
        )

    def test_a_page_fault_is_blamed_on_the_program_in_the_next_record(self):
        fault = amdgpu("[gfxhub0] no-retry page fault (src_id:0 ring:0 vmid:8 pasid:32770)")
        for following, code in (
            (amdgpu(" Process python3 pid 7 thread python3 pid 7"), "pass"),
            (amdgpu(" for process python3 pid 7 thread python3 pid 7)"), "pass"),
            (amdgpu(" in process python3 pid 7 thread python3 pid 7"), "pass"),
            (amdgpu(" Process gpuvet pid 7 thread gpuvet pid 7"), "driver-report"),
            (amdgpu(" Process python3 pid 7 thread python3 pid 7", index=1), "driver-report"),
            (amdgpu("  in page starting at address 0x00007f0000000000"), "driver-report"),
        ):
            with self.subTest(following):
                self.new_host()
                self.put_during_step("dev/kmsg", self.record(fault) + self.record(following))
                run = self.run_as("amd", [gst()], fake="open=shell")
                self.assertEqual(run.codes, [code])
                self.assertIn(fault, run.stdout)

    def test_a_message_counts_only_against_its_device(self):
        self.assertEqual(self.logged_in_step(xid(48, 1), fake="devices=2").codes, ["pass", "ecc-error"])

    def test_a_gpu_that_has_left_the_bus_altogether_fails_the_run(self):
        self.put("dev/kmsg", self.record(xid(79, index=7), age_s=1))
        for flags, status, is_named in (([], 0, False), (["--since", "1h"], 1, True), (["--since", "1h", "--devices", 0], 0, True)):
            run = self.run_as("nvidia", [gst()], *flags)
            self.assertEqual((run.status, f"{address(7)} has left the PCI bus" in run.stdout + run.stderr), (status, is_named), run)

    def test_a_flood_does_not_push_a_grave_message_out_of_the_history(self):
        self.put("dev/kmsg", "".join(self.record(xid(number), age_s=1) for number in [48, *8 * [45]]))
        output = self.run_as("nvidia", [gst()]).stdout
        self.assertEqual((output.count("): 48,"), output.count("): 45,")), (1, 4))

    def test_the_replay_looks_as_far_back(self):
        self.put("dev/kmsg", self.record(xid(48), age_s=1))
        replay = self.run_as("nvidia", [gst()], "--since", "1h").step.outcome["replay"]
        self.assertEqual(self.gpuvet(*replay.split()[1:], program=self.install_as("nvidia")).returncode, 1, replay)

    def test_a_resumed_plan_answers_for_what_was_logged_since_it_began(self):
        plan = self.folder / "plan.ini"
        plan.write_text("[job]\ntests_filters = mine\nsuite.s = command true\nsuite.s.tags = mine\n")
        command = ["plan", plan, "--platform", "fake", "--results", self.results]
        self.assertEqual(self.gpuvet(*command, cwd=self.folder, fake="identify=sm:90").returncode, 0)
        self.put("dev/kmsg", self.record(xid(48)))
        self.assertEqual(self.gpuvet(*command, "--resume", cwd=self.folder, fake="identify=sm:90").returncode, 1)

    def test_a_device_that_fails_after_its_last_step_still_fails(self):
        self.put_during_step("dev/kmsg", self.record(xid(79, 0)))
        run = self.run_as("nvidia", [gst()], fake="devices=2 1:open=shell")
        self.assertEqual((run.status, run.codes, run.steps[2].device), (1, ["pass", "pass", "gpu-missing"], 0))

    def test_a_run_that_only_inspects_is_judged_too(self):
        self.put_during_step("dev/kmsg", self.record(xid(48)))
        watch = action("gm", monitor=True, duration=10, metrics=dict(temp="true 100 0"))
        for fake, code in (("counters@2=shell", "ecc-error"), ("counters=remap_failed:1", "memory-worn-out")):
            run = self.run_as("nvidia", [watch], fake=fake)
            self.assertEqual((run.status, run.codes), (1, ["pass", code]), run)

    def test_the_log_is_read_though_the_monitor_is_lost(self):
        self.assertEqual(self.logged_in_step(xid(119), fake="counters@2=crash").codes, ["driver-report"])

    def test_a_fault_that_a_conformance_case_may_make_on_purpose_passes(self):
        self.put_during_step("dev/kmsg", self.record(xid(43)))
        done = self.gpuvet("test", "Fake_Pass", "--platform", "fake", "--results", self.results, fake="counters@2=shell")
        self.assertEqual(Run(done.returncode, done.stdout, done.stderr, self.results).codes, ["pass"])
        self.assertIn(xid(43), done.stdout + done.stderr)

    def test_an_old_xid_is_history_unless_since_reaches_it(self):
        self.put("dev/kmsg", self.record(xid(48), age_s=5) + self.record(xid(31), age_s=5))
        hour_ago = datetime.datetime.now().astimezone() - datetime.timedelta(hours=1)
        for flags in ([], ["--since", "1s"]):
            run = self.run_as("nvidia", [gst()], *flags)
            self.assertEqual(run.status, 0)
            self.assertRegex(run.stdout, r"history: at \d{4}-\d\d-\d\dT\S+ the kernel logged .*\): 48,")
        for since in ("1h", f"@{int(time.time()) - 3600}", hour_ago.isoformat(), f"{hour_ago:%Y-%m-%d %H:%M:%S}"):
            run = self.run_as("nvidia", [gst()], "--since", since)
            self.assertEqual((run.status, run.codes), (1, ["ecc-error"]))
            self.assertNotIn("): 31,", run.step.message)

    def test_since_says_when_the_log_is_too_short(self):
        self.records = 500
        self.put("dev/kmsg", self.record("the oldest that is left", age_s=1))
        self.assertIn("has overwritten", self.run_as("nvidia", [gst()], "--since", "1h").stdout)
        self.assertNotIn("has overwritten", self.run_as("nvidia", [gst()]).stdout)

    def test_an_unreadable_log_is_unknown_and_with_since_an_error(self):
        (self.host / "dev/kmsg").unlink()
        (self.host / "dev/kmsg").mkdir()
        run = self.run_as("nvidia", [gst()])
        self.assertEqual((run.status, run.step.health["kernelLogRead"]), (0, False))
        run = self.run_as("nvidia", [gst()], "--since", "1h")
        self.assertEqual((run.status, run.errors), (2, ["health-unknown"]))

    def test_since_refuses_what_is_no_past_time(self):
        for since in ("", "yesterday", "-5m", "@", "@99999999999", "2999-01-01T00:00:00Z"):
            done = self.gpuvet(*self.command([gst()], [f"--since={since}"], "fake"))
            self.assertEqual(done.returncode, 2)
            self.assertIn("--since cannot be", done.stderr)
