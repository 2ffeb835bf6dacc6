"""Workers that hang, crash or are stopped, and the choice of devices."""

import os
import shlex
import shutil
import signal

from harness import GPUVET, ProgramTest, gst

ENDLESS = dict(duration=10**9, log_interval=10)


class SickDevices(ProgramTest):
    def test_a_wrong_bit_fails_that_device_and_no_other(self):
        for parallel in (False, True):
            run = self.run_actions([gst(parallel=parallel)], fake="devices=3 1:gemm@6=flip:0")
            self.assertEqual((run.status, run.codes), (1, ["pass", "wrong-result", "pass"]))
            self.assertIn("device:   Fake GPU, 0000:0b:00.0, GPU-fake-1", run.stdout)

    def test_a_device_that_cannot_start_is_an_error_and_the_others_are_tested(self):
        for call, code in (("open", "driver"), ("plan", "library-missing")):
            run = self.run_actions([gst()], fake=f"devices=2 0:{call}=fail")
            self.assertEqual((run.status, run.codes), (2, [code, "pass"]))

    def test_a_failure_outranks_an_error(self):
        run = self.run_actions([gst()], fake="devices=2 0:open=fail 1:gemm@5=fail")
        self.assertEqual((run.status, run.codes), (1, ["driver", "device-fault"]))

    def test_a_hang_names_the_device_and_the_step_and_later_cases_run(self):
        actions = [gst("long", hot_calls=100, parallel=True), gst("short", hot_calls=1)]
        run = self.run_actions(actions, "--hang-timeout", "2s", fake="devices=2 1:gemm@50=hang")
        self.assertEqual(run.status, 1)
        self.assertEqual(run.codes, ["pass", "hang", "pass", "pass"])
        self.assertIn("FAIL [1] long: hang: no answer in time while multiplying", run.stdout)

    def test_a_crash_or_an_early_exit_fails_that_case(self):
        actions = [gst("long", hot_calls=100), gst("short", hot_calls=1)]
        for action, cause in (("crash", "Segmentation fault"), ("exit", "exited with status 0")):
            run = self.run_actions(actions, fake=f"gemm@50={action}")
            self.assertEqual((run.status, run.codes), (1, ["crash", "pass"]))
            self.assertIn(cause, run.steps[0].message)

    def test_no_upload_can_fail_and_leave_a_pass(self):
        """No level of check uploads operands, so test_platform_faults never comes here."""
        for call in (1, 2, 3):
            self.assertEqual(self.run_actions([gst(copy_matrix=True)], fake=f"copy@{call}=fail").codes, ["device-fault"])

    def test_a_slow_call_is_no_hang(self):
        fake = "gemm@2-=takes:1000 gemm@1=takes:1000 gemm@4=sleep:1500"
        self.assertEqual(self.run_actions([gst()], "--hang-timeout", "1s", fake=fake).status, 0)

    def test_an_unsupported_format_is_a_skip(self):
        for flags, status in (((), 0), (("--strict",), 2)):
            run = self.run_actions([gst("a"), gst("b")], *flags, fake="plan@1=unsupported")
            self.assertEqual((run.status, run.codes), (status, ["unsupported", "pass"]))

    def test_nothing_but_skips_is_no_pass(self):
        run = self.run_actions([gst()], fake="plan=unsupported")
        self.assertEqual((run.status, run.end["status"]), (2, "SKIP"))
        self.assertIn("nothing was checked", run.stdout)


class Signals(ProgramTest):
    def test_an_interrupt_keeps_the_results_so_far(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            actions = [gst("done"), gst("cut", parallel=True, **ENDLESS), gst("never")]
            self.results.unlink(missing_ok=True)
            process = self.start(actions, fake="devices=2 1:gemm@200=hang")
            self.wait_for_results('"measurementSeriesId":"2.rate"')
            process.send_signal(number)
            run = self.finish(process)
            self.assertEqual(run.status, 128 + number)
            self.assertEqual(run.codes, ["pass", "pass", "interrupted", "interrupted"])
            self.assertEqual(self.processes(), [])

    def test_an_interrupt_while_the_driver_hangs_at_start_up(self):
        process = self.start([gst()], fake="list=hang")
        self.wait_until(lambda: len(self.processes()) == 2)
        process.send_signal(signal.SIGINT)
        self.assertEqual(self.finish(process).status, 130)
        self.assertEqual(self.processes(), [])

    def test_endless_rounds_end_with_an_interrupt(self):
        process = self.start([gst(count=0)])
        self.wait_for_results('"round":5')
        process.send_signal(signal.SIGINT)
        self.assertEqual(self.finish(process).status, 130)

    def test_a_worker_killed_from_outside_is_not_the_device_s_fault(self):
        process = self.start([gst(**ENDLESS)])
        self.wait_for_results("measurementSeriesElement")
        for pid in set(self.processes()) - {process.pid}:
            os.kill(pid, signal.SIGKILL)
        run = self.finish(process)
        self.assertEqual((run.status, run.codes), (2, ["system"]))


class Selection(ProgramTest):
    def devices(self, *flags, **keys):
        run = self.run_actions([gst(**keys)], *flags, fake="devices=4")
        self.assertEqual(run.status, 0, run)
        return [step.device for step in run.steps]

    def test_keys(self):
        self.assertEqual(self.devices(), [0, 1, 2, 3])
        self.assertEqual(self.devices(device="1003 1001"), [1, 3])
        self.assertEqual(self.devices(device_index=2), [2])
        self.assertEqual(self.devices(device=1000, device_index=[2, 3]), [0, 2, 3])
        self.assertEqual(self.devices(deviceid=29858), [1, 3])

    def test_the_flag(self):
        self.assertEqual(self.devices("--devices", "3, 0"), [0, 3])
        self.assertEqual(self.devices("--devices", "gpu-FAKE-2"), [2])
        self.assertEqual(self.devices("--devices=0B:00.0,00000000:0c:00.0"), [1, 2])
        self.assertEqual(self.devices("--devices", "1,2", device="1002 1003"), [2])

    def test_a_flag_that_names_no_device_runs_nothing(self):
        for devices in ("0,4", "0,", "first", "0001:0b:00.0"):
            run = self.run_actions([gst()], "--devices", devices, fake="devices=4")
            self.assertEqual((run.status, run.errors, run.steps), (2, ["usage"], []))

    def test_a_listed_device_that_is_absent_fails_and_the_rest_are_tested(self):
        for keys in (dict(device="1000 77"), dict(device_index="0 2")):
            run = self.run_actions([gst(**keys)], fake="devices=2")
            self.assertEqual((run.status, run.errors, run.codes), (1, ["device-missing"], ["pass"]))
            self.assertEqual(run.stdout.splitlines()[-2:], ["FAIL: 1 failed, 1 passed", "  device-missing"])

    def test_a_device_id_that_matches_nothing_is_a_skip(self):
        run = self.run_actions([gst("a", deviceid=1), gst("b")], fake="")
        self.assertEqual((run.status, run.codes), (0, ["pass"]))
        self.assertIn("skip (not-selected)", run.stderr)

    def test_parallel_steps_overlap_and_others_do_not(self):
        for parallel in (False, True):
            run = self.run_actions([gst(parallel=parallel, count=2)], fake="devices=2")
            marks = [key for line in run.lines for key in line.get("testStepArtifact", ())]
            order = "".join(key[8] for key in marks if key in ("testStepStart", "testStepEnd"))
            self.assertEqual(order, "SSEESSEE" if parallel else "SESESESE")
            self.assertEqual([step.round for step in run.steps], [1, 1, 2, 2])

    def test_the_replay_command_finds_the_same_fault(self):
        self.config = self.folder / "it's $(a) config"
        first = self.run_actions([gst()], "--inject", "nan", "--seed", "77", fake="devices=2").steps[1]
        again = self.gpuvet(*shlex.split(first.outcome["replay"])[1:], fake="devices=2")
        self.assertIn(f"FAIL [1] action: wrong-result: {first.message}", again.stdout)
        self.assertNotIn("[0]", again.stdout)


class NoGpu(ProgramTest):
    def test_no_gpu_is_an_error_and_not_a_cpu_run(self):
        self.command([gst()], [], "cpu")
        hidden = self.environment() | {"CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1"}
        for arguments in (["run", self.config], ["list"]):
            done = self.gpuvet(*arguments, env=hidden)
            self.assertEqual(done.returncode, 2)
            self.assertIn("no GPU found", done.stderr)
            self.assertNotIn("PASS", done.stdout)

    def test_a_build_without_the_plug_in_says_so(self):
        done = self.gpuvet("list", "--platform", "amd", program=shutil.copy(GPUVET, self.folder))
        self.assertEqual(done.returncode, 2)
        self.assertIn("has no amd plug-in", done.stderr)

    def test_list(self):
        rows = self.gpuvet("list", "--platform", "fake", fake="devices=2").stdout.splitlines()
        self.assertEqual(
            rows[2].split(), "1 fake 1001 29858 0000:0b:00.0 2 1.0 GiB GPU-fake-1 Fake GPU (fake)".split()
        )
        self.assertEqual(len(self.gpuvet("list", "--platform", "cpu").stdout.splitlines()), 2)
