"""How gst judges rates and when it stops. The fake device's clock makes each call one sample."""

from harness import ProgramTest, gst

# One call of this size is 2000 GFLOPS if it takes 1 ns, so at 100 ms it is:
SIZE = (50, 50, 20)
RATE = 2 * 50 * 50 * 20 / 0.1 / 1e9
SET_UP_CALLS = 3


class Verdict(ProgramTest):
    def judge(self, slow_calls, calls=10, slow_ms=400, **keys):
        """Calls take 300 ms on the device's clock, but those listed take `slow_ms`."""
        slow = [f"gemm@{SET_UP_CALLS + call}=takes:{slow_ms}" for call in slow_calls]
        keys = dict(target_stress=RATE / 3, log_interval=1, hot_calls=calls) | keys
        return self.run_actions(
            [gst(size=SIZE, **keys)], fake=" ".join([*slow, "gemm=takes:300 gemm=sleep:2"])
        )

    def test_a_steady_rate_passes(self):
        run = self.judge([])
        self.assertEqual((run.status, len(run.step.samples)), (0, 10))
        self.assertAlmostEqual(run.step.samples[0]["value"], RATE / 3)
        self.assertNotIn("warning", run.stdout)

    def test_the_default_tolerance_is_seven_percent(self):
        self.assertEqual(self.judge(range(1, 11), slow_ms=322).status, 0)
        self.assertEqual(self.judge(range(1, 11), slow_ms=323).step.code, "target-missed")
        self.assertEqual(self.judge(range(1, 11), slow_ms=323, tolerance=0.1).status, 0)

    def test_slow_samples_during_the_ramp_do_not_count(self):
        run = self.judge([1, 2, 3, 4], ramp_interval=600_000)
        self.assertEqual(run.status, 0)
        self.assertNotIn("warning", run.stdout)

    def test_reaching_the_target_after_the_ramp_is_too_late(self):
        run = self.judge([1], ramp_interval=0, duration=200)
        self.assertEqual((run.status, run.step.code), (1, "target-missed"))

    def test_a_long_sample_does_not_average_the_ramp_in(self):
        keys = dict(size=SIZE, target_stress=RATE / 3, log_interval=600_000, ramp_interval=2000, hot_calls=12)
        slow = f"gemm@{SET_UP_CALLS + 1}=takes:3000"
        run = self.run_actions([gst(**keys)], fake=f"{slow} gemm=takes:300 gemm=sleep:200")
        self.assertEqual(run.status, 0, run)

    def test_one_dip_warns(self):
        run = self.judge([5])
        self.assertEqual(run.status, 0)
        self.assertIn("warning: 1 of 9 samples", run.stdout)

    def test_one_good_sample_does_not_hide_throttling(self):
        self.assertEqual(self.judge(range(2, 11)).step.code, "target-not-held")

    def test_dips_allowed(self):
        for slow, calls, keys, status in (
            ([2], 2, {}, 1),
            ([2], 3, {}, 0),
            ([5, 6], 10, {}, 1),
            ([5, 6], 41, {}, 0),
            ([5, 6, 7], 41, {}, 1),
            ([5], 10, dict(max_violations=0), 1),
            ([5, 6, 7], 10, dict(max_violations=3), 0),
        ):
            self.assertEqual(self.judge(slow, calls, **keys).status, status, (slow, calls, keys))

    def test_a_round_shorter_than_a_sample_has_a_rate(self):
        run = self.judge([], log_interval=600_000)
        self.assertEqual((run.status, len(run.step.samples)), (0, 1))

    def test_a_failed_round_is_not_forgotten_or_repeated(self):
        run = self.judge([8], calls=2, count=3, max_violations=0, slow_ms=900, ramp_interval=0)
        self.assertEqual(run.codes, ["pass", "pass", "pass"], "call 8 is a set-up call")
        run = self.judge([7], calls=2, count=3, max_violations=0)
        self.assertEqual((run.status, run.codes), (1, ["pass", "target-not-held"]))


class Length(ProgramTest):
    def calls(self, *flags, fake="gemm=takes:300 gemm=sleep:10", **keys):
        run = self.run_actions([gst(size=SIZE, **keys)], *flags, fake=fake)
        return run.step.measurements["results_checked"], run.step.measurements["stress_time"]

    def test_no_duration_is_one_batch(self):
        self.assertEqual(self.calls(hot_calls=20_000, fake="")[0], 20_000)

    def test_a_round_lasts_its_duration_and_ends_with_a_whole_batch(self):
        calls, seconds = self.calls(hot_calls=7, duration=100)
        self.assertEqual(calls % 7, 0)
        self.assertGreaterEqual(seconds, 0.1)

    def test_a_round_that_missed_its_ramp_stops_at_its_duration(self):
        keys = dict(hot_calls=10**9, duration=100, ramp_interval=50, target_stress=1e6)
        for log_interval in (10, 10**9):
            calls, seconds = self.calls(log_interval=log_interval, **keys)
            self.assertLessEqual(calls, 101)
            self.assertGreaterEqual(seconds, 0.1)

    def test_the_duration_flag_outranks_the_file(self):
        calls, seconds = self.calls("--duration", "100ms", hot_calls=10**9, duration=10**9)
        self.assertLessEqual(calls, 11)
        self.assertGreaterEqual(seconds, 0.1)

    def test_a_call_that_outlasts_the_duration_is_checked(self):
        self.assertEqual(self.calls("--duration", "1ms")[0], 1)

    def test_a_short_round_still_gets_its_injected_fault(self):
        run = self.run_actions([gst(hot_calls=500)], "--duration", "0.001ms", "--inject", "bitflip")
        self.assertEqual(run.step.code, "wrong-result")

    def test_operands_are_drawn_once_unless_asked(self):
        for keys, is_redrawn in (({}, False), (dict(redraw_interval=1), True)):
            run = self.run_actions([gst(**keys)], fake="gemm=takes:300 gemm=sleep:5")
            self.assertEqual(run.step.measurements["draws"] > 1, is_redrawn)
