"""iet, tst, pulse and perf. On the fake device the power limit is 500 W."""

from datetime import datetime

from harness import ProgramTest, action

LOAD = dict(matrix_size=32, duration=200)


def iet(**keys):
    return action("iet", **{**LOAD, "target_power": 300, "wg_count": 1, **keys})


def tst(**keys):
    return action("tst", **{**LOAD, "target_temp": 50, "throttle_temp": 100, **keys})


def pulse(**keys):
    return action("pulse", **{**LOAD, "pulse_rate": 5, "duration": 500, **keys})


def perf(**keys):
    sizes = {f"matrix_size_{x}": 50 for x in "abc"}
    return action("perf", **{**sizes, "hot_calls": 4, "target_stress": 0, **keys})


# So that a pulse's calls take about as long on the host's clock as on the device's.
SWINGING = "gemm=sleep:1 sensors=idle:100"


class EveryLoad(ProgramTest):
    LOADS = [iet(), iet(bw_workload=True), tst(), pulse(), perf()]

    def test_a_wrong_bit_fails_each(self):
        run = self.run_actions([*self.LOADS, iet(bw_workload=True, cp_workload=False)], "--inject", "bitflip")
        self.assertEqual(run.codes, ["wrong-result", "memory-error", *["wrong-result"] * 3, "memory-error"])

    def test_without_sensors_the_load_is_checked_but_does_not_pass(self):
        run = self.run_actions(self.LOADS[:4], fake="sensors=fail")
        self.assertEqual((run.status, set(run.codes)), (2, {"unsupported"}))
        for step in run.steps:
            self.assertRegex(step.message, r"cannot be read; \d+ results? checked")

    def test_a_sensor_that_falls_silent_is_an_error_unless_by_chance(self):
        loads = [iet(duration=1000), tst(duration=1000), pulse(duration=1000)]
        for load, sensor in [*zip(loads, ("power", "temperature", "power")), (loads[2], "temperature")]:
            for readings, code in (("3-", "health-unknown"), ("3", "pass")):
                with self.subTest(module=load["module"], sensor=sensor, readings=readings):
                    run = self.run_actions([load], fake=f"sensors@{readings}={sensor}:nan sensors@1=power:100")
                    self.assertEqual(run.step.code, code, run)

    def test_sizes(self):
        for keys, text in (
            (dict(matrix_size=None), "5760 x 5760 x 5760"),
            (dict(matrix_size=None, matrix_size_a=7), "7 x 7 x 7"),
            (dict(matrix_size_a=7, matrix_size_c=9), "7 x 32 x 9"),
            (dict(matrix_size_a=0, matrix_size_b=0, matrix_size_c=0), "32 x 32 x 32"),
        ):
            self.assertIn(text, self.gpuvet(*self.command([tst(**keys)], ["--dry-run"], "cpu")).stdout)

    def test_bad_keys(self):
        bad = [iet(target_power=None), iet(cp_workload=False), tst(throttle_temp=None), pulse(pulse_rate=0)]
        self.assertEqual(self.run_actions(bad).errors, ["bad-input"] * 4)


class Iet(ProgramTest):
    def code(self, fake="", **keys):
        return self.run_actions([iet(**keys)], fake=fake).step.code

    def test_the_peak_must_reach_the_target(self):
        self.assertEqual(self.code(), "pass")
        self.assertEqual(self.code(target_power=301), "target-missed")
        self.assertEqual(self.code(target_power=330, tolerance=0.1), "pass")

    def test_the_mean_must_hold_ninety_percent(self):
        self.assertEqual(self.code("sensors@3-=power:270"), "pass")
        self.assertEqual(self.code("sensors@3-=power:269"), "target-not-held")

    def test_a_target_from_the_power_limit(self):
        self.assertEqual(self.code(target_power=None, target_share=0.6), "pass")
        self.assertEqual(self.code(target_power=None, target_share=0.61), "target-missed")
        self.assertEqual(self.code("sensors=power_limit:nan", target_share=0.1), "unsupported")

    def test_the_three_sizes_count_only_together(self):
        for sizes, text, warns in (((7, 8, 9), "7 x 8 x 9", False), ((7, 0, None), "32 x 32 x 32", True), ((0, 0, 0), "32 x 32 x 32", False)):
            keys = {f"matrix_size_{letter}": size for letter, size in zip("abc", sizes)}
            done = self.gpuvet(*self.command([iet(**keys)], ["--dry-run"], "cpu"))
            self.assertIn(text, done.stdout)
            self.assertEqual("count only together" in done.stderr, warns)

    def test_the_bandwidth_load_runs_alone_or_beside_the_gemms(self):
        both, alone = self.run_actions(
            [iet(bw_workload=True), iet(bw_workload=True, cp_workload=False, nt_loads=True)], fake=""
        ).steps
        self.assertRegex(both.message, r"results? checked .* reads of memory verified")
        self.assertRegex(alone.message, r"300; \d+ reads of memory verified")
        self.assertEqual(self.code("stream_sum@2=skip", bw_workload=True), "memory-error")


class Tst(ProgramTest):
    def test_reaching_the_limit_stops_the_load_and_fails(self):
        run = self.run_actions([tst(duration=10**9)], fake="sensors@4=temperature:100")
        self.assertEqual((run.status, run.step.code), (1, "overheated"))
        self.assertEqual(run.step.evidence["peak_temperature_c"], 100)

    def test_staying_cool_only_warns(self):
        run = self.run_actions([tst(), tst(target_temp=61)], fake="")
        self.assertEqual((run.status, run.stdout.count("warning")), (0, 1))
        self.assertEqual(run.steps[0].measurements["peak_edge_temperature"], 50)


class Pulse(ProgramTest):
    def test_the_swing_is_measured(self):
        run = self.run_actions([pulse(min_swing=0.05), pulse(min_swing=0.41)], fake=SWINGING)
        self.assertEqual(run.codes, ["pass", "target-missed"])
        self.assertLessEqual(run.steps[0].measurements["mean_swing"], 200)

    def test_a_load_that_moves_nothing_fails(self):
        self.assertEqual(self.run_actions([pulse()], fake="").step.code, "target-missed")

    def test_a_sensor_that_averages_the_pulses_away_only_warns(self):
        run = self.run_actions([pulse()], fake="sensors@1=power:100")
        self.assertEqual(run.status, 0)
        self.assertIn("a swing of only 0 W", run.stdout)

    def test_overheating(self):
        fake = f"{SWINGING} sensors@3-=temperature:105"
        run = self.run_actions([pulse(duration=10**9), pulse(max_temp_c=0)], fake=fake)
        self.assertEqual(run.codes, ["overheated", "pass"])

    def test_a_limit_on_an_unreadable_temperature_is_not_met(self):
        run = self.run_actions([pulse(), pulse(max_temp_c=0)], fake=f"{SWINGING} sensors=temperature:nan")
        self.assertEqual(run.codes, ["unsupported", "pass"])

    def test_devices_start_together_however_long_one_takes_to_set_up(self):
        run = self.run_actions([pulse(parallel=True)], fake=f"devices=2 1:plan=sleep:1500 {SWINGING}")
        stamps = [line["timestamp"] for line in run.lines if "fp32 32 x" in str(line)]
        first_pulse = run.steps[0].samples[0]["timestamp"]
        self.assertGreater(*(datetime.fromisoformat(x[:-1]) for x in (first_pulse, max(stamps))))


class Perf(ProgramTest):
    def test_the_batch_s_mean_decides(self):
        # Calls of 1, 1, 1 and 5 ms average 0.125 GFLOPS.
        for target, code in ((0.138, "pass"), (0.14, "target-missed")):
            run = self.run_actions([perf(target_stress=target, duration=10**9)], fake="gemm@7=takes:5")
            self.assertEqual((run.step.code, run.step.measurements["results_checked"]), (code, 4))
