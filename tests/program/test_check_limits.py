"""The limits of gpuvet check. The fake platform's rates come from a scripted clock."""

from checking import CheckTest
from harness import action

# Healthy rates are then 60% and 90% of the theory, and 82% of the peak.
MEMORY = "memory_speed=28"
CLOCK = "clock=20"
STARVED = "sensors=power_limit:300 counters=power_limit_cut_w:200"


class Alone(CheckTest):
    def expect(self, flags, table):
        for fake, code, words in table:
            run = self.check(*flags, fake=fake)
            self.assertEqual(run.steps[-1].code, code, (fake, run))
            self.assertIn(words, run.text)

    def test_a_timer_that_stands_still_meets_no_floor(self):
        """Calls that seem to take no time are queued by the thousand, so they must be small."""
        config = self.edited("quick", "matrix_size_a: 128, matrix_size_b: 128", "matrix_size_a: 8, matrix_size_b: 8")
        for action, call in (("memory-rate", "stream_map"), ("memory", "memory_pass"), ("gemm-fp32", "gemm"), ("link-to-gpu", "copy")):
            self.expect([config, "--only", action], [(f"{call}=takes:0", "check-blind", "the device's timer is wrong")])

    def test_memory_at_half_its_rate(self):
        slow = f"{MEMORY} stream_map=takes:2"
        self.expect(
            ["--only", "memory-rate"],
            [
                (MEMORY, "pass", "1 of 1 GPU passed"),
                (slow, "below-floor", "below the floor of 14.0 GB/s"),
                (f"{slow} sensors=power_limit:450 counters=power_limit_cut_w:50", "below-floor", "only 8.39"),
                (f"{slow} {STARVED}", "pass", "but its power limit is set far below the default"),
                (f"{slow} partitions=2", "pass", "but it is a partition"),
                (f"{MEMORY} stream_map@5=takes:50", "pass", "warning: [0] copy moved only"),
                ("stream_map=takes:100", "pass", "1 of 1 GPU passed"),
            ],
        )

    def test_gemms_at_half_their_rate(self):
        slow = f"{CLOCK} gemm=takes:2.1"
        self.expect(
            ["--only", "gemm-fp32"],
            [
                (CLOCK, "pass", "1 of 1 GPU passed"),
                (f"{slow} sensors=clock:10", "below-floor", "for 2 units at 20 MHz"),
                (f"{slow} sensors=clock:10 sensors=throttle:1", "pass", "1 of 1 GPU passed"),
                (f"{slow} sensors=clock:20 sensors=throttle:1", "below-floor", "at 20 MHz"),
                (f"{slow} sensors=fail", "pass", "no sensor says whether its power cap is the cause"),
                (f"{CLOCK} gemm=takes:1.1 identify=sm:80", "pass", "1 of 1 GPU passed"),
                (f"{CLOCK} gemm=takes:1.1 identify=sm:90", "below-floor", "at 20 MHz"),
            ],
        )

    def test_a_rate_that_collapses_under_sustained_load(self):
        """Each slow call is two seconds of the device's clock."""
        sizes = {f"matrix_size_{letter}": 128 for letter in "abc"}
        loads = [
            action("gst", target_stress=0, copy_matrix=False, hot_calls=100, log_interval=1, auto_floor=True, **sizes),
            action("tst", target_temp=0, throttle_temp=100, duration=2000, sample_interval=1, auto_floor=True, **sizes),
        ]
        for load in loads:
            for fake, code in (
                ("gemm@30-=takes:2000", "below-floor"),
                ("gemm@10-=takes:2000 sensors@2=fail", "below-floor"),
                ("gemm@1-30=takes:2000", "below-floor"),
                ("gemm@30=takes:2000", "pass"),
                ("gemm=takes:100 sensors@1-12=clock:0.2 sensors@1-12=throttle:1", "pass"),  # Capped, but seen idle.
            ):
                step = self.run_actions([load], fake=f"{CLOCK} gemm=sleep:1 {fake}").step
                self.assertEqual(step.code, code, (fake, step.message))

    def test_the_long_levels_hold_their_fp32_loads_to_the_floor(self):
        for flags in (["standard", "--only", "heat"], ["burn-in", "--duration", "2s", "--only", "load-fp32"]):
            self.expect(flags, [(f"{CLOCK} gemm=takes:10", "below-floor", "at 20 MHz"), (CLOCK, "pass", "1 of 1 GPU passed")])

    def test_the_link_under_load(self):
        config = self.edited("quick", "1048576, warm_calls: 1, hot_calls: 4", "16777216, warm_calls: 3, hot_calls: 1")
        fast, half = "copy=takes:0.61", "copy=takes:1.22"
        self.expect(
            [config, "--only", "link-to-gpu"],
            [
                (fast, "pass", "1 of 1 GPU passed"),
                (half, "below-floor", "(44% of 32)"),
                (f"{half} identify=slot:8", "pass", "4 x8"),
                (f"{half} identify=lanes:8", "link-fault", "PCIe 4 x8, though it is capable of 4 x16"),
                (f"{half} generation=3", "link-fault", "PCIe 3 x16"),
                (f"{half} vm=1", "pass", "moved only 13.8"),
                (f"{half} vm=1 identify=lanes:8", "pass", "cannot see whether the slot is"),
                ("copy=takes:2.4 vm=1 identify=lanes:4", "link-fault", "PCIe 4 x4"),
                ("copy=takes:6 vm=1", "below-floor", "(9% of 32)"),
            ],
        )

    def test_the_link_at_rest(self):
        self.expect(
            ["passive"],
            [
                ("generation=1", "pass", "1 of 1 GPU passed"),
                ("identify=lanes:8", "link-fault", "capable of 4 x16"),
                ("identify=lanes:8 generation=1", "pass", "warning: [0] while idle"),
                ("identify=lanes:8 vm=1", "pass", "cannot see whether the slot is"),
            ],
        )


class AgainstOthers(CheckTest):
    def test_ten_percent_behind_its_siblings_fails_only_that_device(self):
        # A link gets 30% on a host that will not bind memory to its NUMA nodes.
        for name, rule in (
            ("gemm-fp32", "gemm=takes:1.12"),
            ("memory-rate", "stream_map=takes:1.12"),
            ("link-to-gpu", "copy=takes:1.5"),
        ):
            run = self.check("--only", name, fake=f"devices=3 1:{rule}")
            self.assertEqual((run.status, set(run.faults)), (1, {(1, "lagging")}), run)
            self.assertNotIn("also in", run.text)
            self.assertEqual(run.steps[-1].evidence["against"], "its siblings")
            self.assertIn("--devices GPU-fake-0,GPU-fake-1,GPU-fake-2", run.steps[-1].outcome["replay"])

    def test_what_explains_a_lag(self):
        slow = "devices=3 1:copy=takes:1.3"
        for fake, words in (
            ("devices=3 1:copy=takes:1.1", "3 of 3 GPUs passed"),
            ("devices=3 1:copy@1-5=takes:2", "but only in one round"),
            (f"{slow} 1:identify=slot:8", "23% below"),
            (f"{slow} 1:sensors=power_limit:300", "23% below"),
            (f"{slow} partitions=3", "23% below"),
            (f"{slow} vm=1", "23% below"),
        ):
            run = self.check("--only", "link-to-gpu", fake=fake)
            self.assertEqual(run.status, 0, (fake, run))
            self.assertIn(words, run.text)

    def test_missing_units_excuse_only_a_partition(self):
        fake = "devices=3 2:gemm=takes:2 2:identify=units:1"
        self.assertEqual(self.check("--only", "gemm-fp32", fake=fake).faults, [(2, "lagging")])
        self.assertNotIn("below", self.check("--only", "gemm-fp32", fake=f"{fake} partitions=3").text)

    def test_a_lag_stands_if_the_sibling_fails_in_the_second_round(self):
        run = self.check("--only", "memory-rate", fake="devices=2 1:stream_map=takes:3 0:stream_map@20=flip")
        self.assertEqual(set(run.faults), {(0, "memory-error"), (1, "lagging")})

    def test_a_gpu_that_lagged_lowers_no_baseline(self):
        flags = ["--only", "gemm-fp32"]
        self.check(*flags, fake="devices=2 1:gemm=takes:2")
        baseline = self.results.rename(self.folder / "baseline.jsonl")
        self.assertEqual(self.check(*flags, "--baseline", baseline, fake="gemm=takes:1.2").faults, [(0, "lagging")])
        self.assertIn("regressed", self.gpuvet("report", self.results, "--baseline", baseline).stdout)

    def test_a_node_passes_against_its_own_results_whatever_its_slots_and_limits(self):
        flags = ["--only", "link-to-gpu"]
        for cause in ("identify=slot:8", "sensors=power_limit:300"):
            fake = f"devices=3 1:{cause} 1:copy=takes:"
            self.check(*flags, fake=fake + "2")
            baseline = self.results.rename(self.folder / "baseline.jsonl")
            self.assertEqual(self.check(*flags, "--baseline", baseline, fake=fake + "2").status, 0, cause)
            self.assertNotIn("regressed", self.gpuvet("report", self.results, "--baseline", baseline).stdout)
            self.assertEqual(self.check(*flags, "--baseline", baseline, fake=fake + "4").faults, [(1, "lagging")], cause)

    def test_in_a_virtual_machine_siblings_show_a_narrow_link(self):
        run = self.check("--only", "link-to-gpu", fake="devices=3 vm=1 2:identify=lanes:8 2:copy=takes:2")
        self.assertEqual(run.faults, [(2, "lagging")])

    def test_a_printed_config_keeps_its_limits_under_run(self):
        config = self.edited("quick", "64MiB", "1MiB")
        run = self.own_command("run", config, fake="devices=2 plan=unsupported 0:stream_map=takes:1.2")
        self.assertEqual((run.status, set(run.faults)), (1, {(0, "lagging")}))

    def test_the_baseline(self):
        baseline = self.folder / "baseline.jsonl"
        flags = ["--only", "memory-rate", "--baseline", baseline]
        self.check(*flags[:2], fake="")
        self.results.rename(baseline)
        self.assertEqual(self.check(*flags, fake="stream_map=takes:1.1").status, 0)

        run = self.check(*flags, fake="devices=2 stream_map=takes:1.12")
        self.assertEqual(set(run.faults), {(0, "lagging"), (1, "lagging")})
        self.assertIn("of the baseline", run.text)
        self.assertIn(f"--baseline {baseline}", run.steps[-1].outcome["replay"])

        run = self.check("--only", "link-to-gpu", *flags[2:], fake="")
        self.assertEqual((run.status, run.errors), (2, ["bad-input"]))
        run = self.check(*flags, fake="devices=2 1:identify=units:1")
        self.assertEqual(run.status, 0)
        self.assertIn("the baseline lacks rates for this model", run.text)

        before = baseline.read_text()
        done = self.gpuvet("check", "--platform", "fake", *flags, "--results", baseline)
        self.assertEqual((done.returncode, baseline.read_text()), (2, before))
