"""gpuvet check: its levels, its answer, and the GPUs that it leaves alone."""

import fcntl
import re
import shlex
import signal

from checking import CheckTest
from fake_host import FakeHostTest, address
from harness import action, config_text, gst
from inspecting import SysfsTest, gm

LEVELS = ("passive", "quick", "standard", "burn-in")
OPENED = "a vendor's library prints this"


def names(run, device=0):
    return [step.name for step in run.steps if step.device == device]


class Levels(CheckTest):
    def test_quick_is_the_default_and_covers_every_kind_of_check(self):
        run = self.check("--strict")
        self.assertEqual((run.status, set(run.codes)), (0, {"pass"}), run)
        formats = "fp64 fp32 tf32 fp16 bf16 int8 fp8 fp8-e5m2 fp8-fnuz mxfp8 fp6 fp4".split()
        kinds = {"inventory", "units", "memory", "memory-rate", "link-to-gpu", "link-to-host"}
        self.assertLessEqual(kinds | {f"gemm-{name}" for name in formats}, set(names(run)))
        self.assertEqual(run.stdout.splitlines()[-1], "PASS quick: 1 of 1 CPU passed")

    def test_passive_opens_no_device_and_records_the_counters(self):
        run = self.check("passive", fake="devices=2 open=crash counters=ecc_correctable:7")
        self.assertEqual((run.status, run.codes), (0, ["pass", "pass"]), run)
        self.assertNotIn(OPENED, run.stderr)
        self.assertEqual([step.health["totals"]["ecc_correctable"] for step in run.steps], [7, 7])
        self.assertRegex(run.stdout, r"(?m)^1 +PASS +0b:00.0 +4 x16")

    def test_passive_fails_only_the_device_that_is_sick(self):
        run = self.check("passive", "--brief", fake="devices=3 1:counters=remap_failed:1")
        self.assertEqual((run.status, set(run.faults)), (1, {(1, "memory-worn-out")}))
        self.assertEqual(run.stdout, "FAIL passive: GPU 1 memory-worn-out; next: RMA\n")

    def test_each_level_prints_a_clean_config_that_holds_the_one_before(self):
        for platform in ([], ["--platform", "cpu"]):
            before = set()
            for level in LEVELS:
                self.config.write_text(self.gpuvet("check", level, "--print", *platform).stdout)
                done = self.gpuvet("run", self.config, "--dry-run")
                self.assertEqual((done.returncode, done.stderr), (0, ""), level)
                actions = {line.split(":")[0] for line in done.stdout.splitlines()}
                self.assertLess(before, actions)
                before = actions

    def test_the_smoke_test_names_cases_that_exist(self):
        listed = self.gpuvet("test", "--list")
        if listed.returncode:
            self.skipTest("no conformance plug-in is built")
        named = set(re.findall(r"Unit_\w+", self.gpuvet("check", "--print").stdout))
        self.assertTrue(named)
        self.assertLessEqual(named, set(listed.stdout.splitlines()))

    def test_a_short_burn_in_still_runs_every_action_once(self):
        self.config.write_text(self.gpuvet("check", "burn-in", "--print", "--platform", "cpu").stdout)
        actions = [line.split(":")[0] for line in self.gpuvet("run", self.config, "--dry-run").stdout.splitlines()]
        run = self.check("burn-in", "--duration", "1ms")
        self.assertEqual((run.status, names(run)), (0, actions), run)

    def test_mistakes_are_refused(self):
        self.config.write_text(config_text([gst()]))
        for flags, words in (
            (["quik"], "use quick"),
            (["quick", "standard"], "one level"),
            (["--only", "gemm"], "gemm-bf16"),
            (["--devices", "0", "--devices=1"], "--devices can be given only once"),
            (["--only", "units", "--only", "memory"], "--only can be given only once"),
            (["--expect-gpus", "0"], "a whole number from 1"),
            (["--baseline", self.folder / "absent"], "as a baseline"),
            ([self.config, "--print"], "takes a level"),
            ([self.config, "--results", self.config], "would overwrite"),
        ):
            done = self.gpuvet("check", "--platform", "cpu", *flags)
            self.assertEqual((done.returncode, done.stdout), (2, ""), flags)
            self.assertIn(words, done.stderr)

    def test_a_file_with_a_mistake_runs_nothing(self):
        self.config.write_text(config_text([action("idle", parallel="perhaps"), gst()]))
        run = self.check(self.config, fake="")
        self.assertEqual((run.status, run.steps, run.errors), (2, [], ["bad-input"]))


class Standard(CheckTest, SysfsTest):
    def setUp(self):
        super().setUp()
        text = self.edited("standard", "&load 1000", "&load 20").read_text()
        self.config.write_text(re.sub(r"- \{name: gemm-.*\n", "", text.replace("64MiB", "256KiB")))

    def test_it_names_each_module_of_rvs_but_perf(self):
        named = set(re.findall(r"module: (\w+)", self.gpuvet("check", "standard", "--print").stdout))
        self.assertLessEqual(set("babel gm gpup gst iet mem pbqt pebb peqt pesm pulse rcqt smqt tst".split()), named)

    def test_a_healthy_card_passes_each_action_and_is_described(self):
        run = self.check(self.config, fake="sensors=idle:100 sensors=temperature:110")
        self.assertEqual([step.name for step in run.steps if step.code != "pass"], ["peer-links"], run)
        self.assertNotIn("warning", run.text)
        facts = {name: value for step in run.steps for name, value in step.measurements.items()}
        self.assertEqual((facts["properties.simd_count"], facts["kernel_driver"]), ("1216", "amdgpu"))
        self.assertEqual(facts["bar1_size"], 16 << 30)

    def test_a_card_with_no_thermometer_passes_with_no_warning(self):
        run = self.check(self.config, "--only", "heat-watch", fake="sensors=temperature:nan")
        self.assertEqual(run.codes, ["pass", "unsupported"])
        self.assertNotIn("warning", run.text)

    def test_a_watch_that_wakes_the_link_finds_the_device_s_worker_gone(self):
        self.config.write_text(config_text([gst("load"), action("pesm", "start"), action("pesm", "stop", monitor=False), gst("after")]))
        self.assertEqual(self.check(self.config, fake="").stderr.count(OPENED), 2)

    def test_heat_and_a_missing_bar_fail(self):
        self.set_bars({0: None})
        run = self.check(self.config, fake="sensors=idle:100 sensors=temperature:115")
        failed = {step.name: step.code for step in run.steps if step.verdict == "fail"}
        self.assertEqual(failed, {"windows": "not-as-required", "heat-watch": "out-of-bounds", "heat": "overheated"})

    def test_a_link_that_narrows_during_a_load_fails_and_replays_with_the_loads(self):
        def narrow():
            self.write(self.card, current_link_width=8)
            self.wait_for_results("went from")

        self.config.write_text(self.config.read_text().replace("&load 20", "&load 1000000000"))
        run = self.stopped_at('"load-bf16"', fake="", then=narrow)
        (watch,) = [step for step in run.steps if step.name == "link-watch"]
        self.assertEqual(watch.code, "link-fault")
        self.assertNotIn("--only", watch.outcome["replay"])


class Rotation(CheckTest):
    def test_a_late_failure_replays_at_once_and_the_others_go_on(self):
        self.config.write_text(config_text([action("idle", "idle"), gst("load", parallel=True)]))
        # A round has 9 GEMMs, so this is in the second.
        run = self.stopped_at('"round":4', "--seed", "5", "--duration", "1h", fake="devices=2 1:gemm@14=flip:30")
        rounds = lambda device: [step.round for step in run.steps if (step.name, step.device) == ("load", device)]
        (failed,) = [step for step in run.steps if step.verdict == "fail"]
        self.assertEqual((rounds(0)[:4], rounds(1), names(run).count("idle")), ([1, 2, 3, 4], [1, 2], 1))
        self.assertIn("[1] load: wrong-result", run.stdout)

        words = shlex.split(failed.outcome["replay"])
        self.assertNotEqual(words[words.index("--seed") + 1], "5")
        again = self.check(*words[2:], fake="devices=2 1:gemm@5=flip:30")
        self.assertEqual(again.faults, [(1, "wrong-result")])
        self.assertEqual(again.steps[-1].evidence["expected_bits"], failed.evidence["expected_bits"])

    def test_a_failed_watch_ends_its_device_s_rotations_and_replays_its_own(self):
        self.config.write_text(config_text([gm(metrics=dict(temp="true 90 0")), gst("load")]))
        run = self.stopped_at('"round":3', "--seed", "5", "--duration", "1h", fake="devices=2 1:sensors=temperature:95")
        (failed,) = [step for step in run.steps if step.verdict == "fail"]
        self.assertEqual(names(run, 1), ["watch", "load"])
        self.assertIn("--seed 5 ", failed.outcome["replay"])

    def test_a_device_that_is_dropped_is_watched_no_longer(self):
        self.config.write_text(config_text([gm(), gst("first"), gst("second")]))
        self.check(self.config, fake="devices=2 1:gemm=crash")
        results = self.results.read_text()
        self.assertLess(results.index('"stopped_by"'), results.index('"name":"second"'))

    def test_it_ends_when_no_device_is_left(self):
        self.config.write_text(config_text([gst()]))
        run = self.check(self.config, "--duration", "1h", fake="gemm@5=flip:30")
        self.assertEqual((run.status, run.codes), (1, ["wrong-result"]))


class Answer(CheckTest):
    def test_a_problem_has_evidence_a_next_step_and_a_replay_that_works(self):
        config = self.edited("quick", "64MiB", "1MiB")
        run = self.check(config, "--inject", "bitflip", fake="")
        self.assertEqual((run.status, run.stdout.count("FAIL GPU 0: wrong-result")), (1, 1), run)
        self.assertRegex(run.text, r"FAIL GPU 0: memory-error, in memory-rate what: .*? evidence: offset 0x\w+, ")
        self.assertIn("also in: memory next: This run planted faults.", run.text)
        self.assertRegex(run.stdout.splitlines()[-1], r"^FAIL check: GPU 0 [a-z-]+( \(unit \d+\))?; next: omit --inject$")
        self.assertNotIn("RMA", run.text + self.gpuvet("report", self.results).stdout)
        self.assertEqual([line for line in run.stdout.splitlines()[1:] if len(line) > 80 and "replay:" not in line], [])
        replays = re.findall(r"replay: +gpuvet check (.*)", run.stdout)
        self.assertGreaterEqual(len(replays), 3)
        for replay in replays:
            again = self.check(*shlex.split(replay), fake="")
            (first,) = [step for step in run.steps if step.name == again.steps[-1].name]
            self.assertEqual((len(again.steps), again.steps[-1].message), (2, first.message))

    def test_brief_is_one_short_line_whatever_happens(self):
        for flags, fake, status, line in (
            ([], "devices=12", 0, "PASS passive: 12 of 12 GPUs passed"),
            ([], "counters=ecc_off:1", 0, "PASS passive: 1 of 1 GPU passed, 1 warning"),
            ([], "devices=12 counters=remap_pending:1", 1, "FAIL passive: GPU 0 reset-needed and 11 more; next: reset"),
            ([], "devices=0", 2, "ERROR passive: no-device; next: fix the set-up"),
            (["--expect-gpus", 3], "devices=2", 1, "FAIL passive: gpu-missing; next: reset"),
            (["--expect-gpus", 3], "devices=0", 1, "FAIL passive: gpu-missing; next: reset"),
            (["--expect-gpus", 3, "--devices", 1], "devices=3", 0, "PASS passive: 1 of 1 GPU passed"),
            (["--expect-gpus", 1], "devices=2", 0, "PASS passive: 2 of 2 GPUs passed, 1 warning"),
        ):
            run = self.check("passive", "--brief", *flags, fake=fake)
            self.assertEqual((run.status, run.stdout), (status, line + "\n"))

    def test_a_faulty_unit_is_named_even_behind_a_wrong_gemm(self):
        fake = "devices=2 units=4 1:core_fp32/20=wrong 1:gemm@5=flip:30"
        run = self.check("--only", "units", fake=fake)
        self.assertRegex(run.stdout, r"(?m)^0 +PASS +0a:00.0 +4/4 ")
        self.assertIn("passed: idle compared:", run.text)
        self.assertEqual(run.stdout.splitlines()[-1], "FAIL units: GPU 1 faulty-unit (unit 20); next: RMA")
        run = self.check("--only", "gemm-fp32", "--brief", fake=fake)
        self.assertEqual(run.stdout, "FAIL gemm-fp32: GPU 1 wrong-result (unit 20); next: RMA\n")
        self.assertIn("quoting the unit", " ".join(self.gpuvet("report", self.results).stdout.split()))

    def test_a_long_name_gives_way_in_the_last_line(self):
        flags = ["--only", "units-swinging", "--inject", "bitflip", "--seed", 6, "--brief"]
        run = self.check("standard", *flags, fake="devices=2 units=14")
        self.assertRegex(run.stdout, r"^FAIL check: GPU . faulty-unit \(unit 1\d\d\) and 1 more; next: omit --inject\n$")

    def test_a_report_says_that_there_was_no_blas_library(self):
        self.check("--only", "gemm-fp32", fake="plan=fail")
        self.assertIn("no usable BLAS library", self.gpuvet("report", self.results).stdout)

    def test_the_replay_of_a_health_step_keeps_to_the_chosen_devices(self):
        run = self.check("passive", "--devices", 1, fake="devices=3 1:counters@2-=ecc_uncorrectable:1")
        self.assertEqual((run.steps[-1].name, run.steps[-1].outcome["replay"].split()[-2:]), ("health", ["--devices", "GPU-fake-1"]))

    def test_a_device_that_crashes_gets_no_more_work(self):
        self.config.write_text(config_text([gst("first"), gst("second")]))
        run = self.check(self.config, fake="devices=2 1:gemm=crash")
        self.assertEqual((names(run, 0), names(run, 1)), (["first", "second"], ["first"]))
        self.assertRegex(run.stdout, r"(?m)^0 +PASS .*\n1 +FAIL ")

    def test_memory_counts_as_tested_only_once_its_test_has_ended(self):
        run = self.check("--only", "memory", fake="devices=2 1:memory_pass@2=crash")
        self.assertRegex(run.stdout, r"(?m)^0 +PASS +\S+ +64.0 MiB .*\n1 +FAIL +\S+ +- ")


class Skips(CheckTest):
    def test_without_a_library_that_knows_the_device_it_warns_once_and_strict_refuses(self):
        config = self.edited("quick", "64MiB", "1MiB")
        for fake in ("plan=fail", "plan=unsupported"):
            run = self.check(config, fake=fake)
            self.assertEqual((run.status, run.text.count("warning: [0] no usable BLAS library")), (0, 1), run)
            run = self.check(config, "--strict", fake=fake)
            self.assertEqual(run.status, 2)
            self.assertEqual(run.stdout.splitlines()[-1], "ERROR check: 1 of 1 GPU passed, 1 warning (--strict)")

    def test_a_format_that_is_lacking_is_named_and_warns_only_if_a_sibling_has_it(self):
        self.config.write_text(config_text([gst("first"), gst("second")]))
        run = self.check(self.config, "--strict", fake="devices=2 plan@2=unsupported")
        self.assertEqual(run.status, 0)
        self.assertIn("lacks: second", run.text)
        self.assertNotIn("warning", run.text)
        run = self.check(self.config, fake="devices=2 1:plan@2=unsupported")
        self.assertIn("warning: [1] it lacks what its model has: second", run.text)

    def test_a_run_that_tests_no_gpu_is_no_pass_here_or_in_a_report(self):
        for flags, fake, line in (
            ([], "devices=2 jobs=count:1", "SKIP quick: 0 of 2 GPUs passed, 2 busy"),
            (["burn-in"], "free=1000000", "SKIP burn-in: 0 of 1 GPU passed, 1 busy"),
            (["--only", "gemm-fp4"], "plan=unsupported", "SKIP gemm-fp4: 0 of 1 GPU passed"),
            (["--only", "gemm-bf16"], "plan=fail", "SKIP gemm-bf16: 0 of 1 GPU passed, 1 warning"),
        ):
            run = self.check("--brief", *flags, fake=fake)
            self.assertEqual((run.status, run.stdout), (2, line + "\n"))
            report = self.gpuvet("report", self.results)
            self.assertEqual(report.returncode, 2)
            self.assertIn("untested", report.stdout)

    def test_a_gpu_that_no_action_tests_has_not_passed(self):
        self.config.write_text(config_text([action("inventory", "inventory"), action("idle", "idle"), gst(device_index=0)]))
        run = self.check(self.config, fake="devices=2")
        self.assertRegex(run.stdout, r"(?m)^0 +PASS .*\n1 +SKIP ")
        self.assertIn("PASS check: 1 of 2 GPUs passed", run.stdout)

    def test_a_signal_leaves_no_gpu_passed(self):
        self.config.write_text(config_text([gst("first"), gst("second", parallel=False)]))
        run = self.stopped_at('"testStepId":"4"', "--hang-timeout", "10m", fake="devices=3 1:plan@2=hang")
        self.assertEqual(run.status, 128 + signal.SIGTERM)
        self.assertEqual(re.findall(r"(?m)^\d +(\w+) ", run.stdout), ["ERROR"] * 3)
        self.assertEqual(run.stdout.splitlines()[-1], "ERROR check: interrupted; next: retest")


class Busy(CheckTest):
    def setUp(self):
        super().setUp()
        peers = action("pbqt", "peers", block_size=4096, duration=0)
        self.config.write_text(config_text([action("inventory", "inventory"), action("idle", "idle"), gst("load"), peers]))

    def test_a_gpu_with_a_job_is_never_opened_not_even_as_a_peer(self):
        fake = "devices=3 1:jobs=count:1 1:open=crash"
        run = self.check(self.config, fake=fake)
        self.assertEqual((run.status, names(run, 1)), (0, ["inventory", "idle"]), run)
        self.assertEqual(names(run, 2), ["inventory", "idle", "load", "peers"])
        self.assertRegex(run.stdout, r"(?m)^1 +SKIP ")
        self.assertIn("PASS check: 2 of 3 GPUs passed, 1 busy", run.stdout)
        self.assertEqual(self.check(self.config, "--strict", fake=fake).status, 2)

    def test_a_busy_gpu_still_fails_its_passive_checks(self):
        run = self.check(self.config, fake="jobs=count:1 counters=remap_pending:1")
        self.assertEqual((run.status, set(run.faults)), (1, {(0, "reset-needed")}))

    def test_memory_that_is_held_and_a_job_that_has_just_ended(self):
        self.assertEqual(self.check(self.config, fake="free=1000000").codes, ["pass", "busy"])
        self.assertIn("load", names(self.check(self.config, fake="jobs@1-2=count:1")))

    def test_another_gpuvets_lock_is_not_waited_for(self):
        self.check(self.config, fake="devices=2")
        (path,) = self.locks.glob("*GPU-fake-0*.use")
        with path.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            run = self.check(self.config, fake="devices=2")
            self.assertEqual(self.check("passive", fake="devices=2").codes, ["pass", "pass"])
        self.assertEqual((run.status, names(run, 0)), (0, ["inventory", "idle"]))
        self.assertIn("busy: [0] another gpuvet process is using it", run.text)
        self.assertIn("load", names(run, 1))


class OnAHost(CheckTest, FakeHostTest):
    def test_old_messages_are_shown_and_with_since_they_fail_and_replay(self):
        self.put("dev/kmsg", self.record(f"NVRM: Xid (PCI:{address(0)[:-2]}): 79, GPU has fallen off the bus.", 1))
        run = self.check("passive", fake="")
        self.assertEqual(run.status, 0)
        self.assertRegex(run.text, "kernel log: read warning: .*fallen off the bus")

        run = self.check("passive", "--since", "1h", "--expect-gpus", 2, fake="")
        replays = re.findall(r"replay: +gpuvet check (.*)", run.stdout)
        again = [self.check(*shlex.split(replay), fake="") for replay in replays]
        self.assertEqual([each.errors for each in again], [["gpu-missing"], []])
        self.assertEqual(again[1].faults, [(0, "gpu-missing")])

    def test_an_idle_link_may_rest_at_a_level_of_its_firmware(self):
        self.put(f"sys/bus/pci/devices/{address(0)}/pp_dpm_pcie", "0: 16.0GT/s, x4 81Mhz *\n1: 16.0GT/s, x16 619Mhz\n")
        codes = [self.check("passive", fake=f"identify=lanes:{lanes}").codes for lanes in (4, 8)]
        self.assertEqual(codes, [["pass"], ["link-fault"]])


class Runtime(CheckTest):
    def test_its_cases_decide_the_step(self):
        for cases, code in (
            ("Fake_Pass Fake_SkipNeed Fake_Threads", "pass"),
            ("Fake_SkipNeed", "unsupported"),
            ("Fake_Pass Fake_Fail Fake_Pass", "nonconforming"),
            ("Fake_Pass Fake_ChecksNothing", "check-blind"),
            ("Fake_OwnWorker", "bad-input"),
            ("Fake_Absent", "bad-input"),
        ):
            self.assertEqual(self.run_actions([action("runtime", cases=cases)], fake="").step.code, code, cases)
