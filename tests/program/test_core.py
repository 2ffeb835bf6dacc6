"""The core module: every unit is seen, and a wrong one is named."""

import os
import unittest
from unittest import mock

from harness import PLATFORM, ProgramTest, action, gst

EXACT = ["integer", "fp16", "fp32", "fp64", "registers", "shared", "shuffles", "atomics"]


class OnAnyPlatform(ProgramTest):
    def test_a_healthy_device_passes_with_every_unit_seen(self):
        run = self.run_actions([action("core")])
        self.assertEqual(run.status, 0, run)
        found = run.step.measurements
        self.assertEqual(found["units_seen"], found["units_expected"])
        self.assertEqual(len(found["unit_ids"].split()), found["units_seen"])
        self.assertLessEqual({"integer", "fp32", "fp64", "special"}, set(found["works"].split()))

    def test_a_named_work_that_the_device_lacks_warns(self):
        run = self.run_actions([action("core", works="fp32 matrix")])
        self.assertEqual("has no matrix work" in run.stdout, "matrix" not in run.step.measurements["works"])

    def test_an_injected_fault_is_traced_to_its_unit_and_work(self):
        for seed in range(4):
            step = self.run_actions([action("core")], "--inject", "bitflip", "--seed", seed).step
            self.assertEqual(step.code, "faulty-unit", step)
            self.assertEqual(str(step.evidence["unit"]), step.measurements["planted_unit"])
            self.assertEqual(step.evidence["faulty_units"], step.measurements["planted_unit"])
            self.assertEqual(step.evidence["wrong_works"], step.measurements["planted_work"])

    def test_planted_faults_are_all_traced(self):
        step = self.run_actions([action("core", planted_faults=30, steps=3)]).step
        self.assertEqual((step.code, step.measurements["planted_faults_traced"]), ("pass", 30), step)


@unittest.skipUnless(PLATFORM == "cpu", "it is about processors")
class OnTheCpu(ProgramTest):
    def test_the_units_are_the_processors_that_it_may_use(self):
        allowed = os.sched_getaffinity(0)
        self.addCleanup(os.sched_setaffinity, 0, allowed)
        for processors in (allowed, {max(allowed)}):
            os.sched_setaffinity(0, processors)
            step = self.run_actions([action("core", planted_faults=12, steps=2)]).step
            self.assertEqual(step.code, "pass", step)
            self.assertEqual(set(map(int, step.measurements["unit_ids"].split())), processors)

    def test_threads_that_openmp_binds_still_reach_every_processor(self):
        with mock.patch.dict(os.environ, OMP_PROC_BIND="true"):
            step = self.run_actions([action("core", steps=2)]).step
        self.assertEqual((step.code, step.measurements["units_seen"]), ("pass", len(os.sched_getaffinity(0))))

    def test_a_work_that_it_lacks_is_a_skip(self):
        run = self.run_actions([action("core", works="matrix")])
        self.assertEqual((run.status, run.step.code), (2, "unsupported"))


class Scripted(ProgramTest):
    def step(self, fake, *flags, **keys):
        return self.run_actions([action("core", **keys)], *flags, fake=fake).step

    def assert_blames(self, step, units, judge):
        self.assertEqual(step.code, "faulty-unit", step)
        self.assertEqual((step.evidence["faulty_units"], step.evidence["expected_by"]), (units, judge))

    def assert_blames_none(self, step):
        self.assertEqual(step.code, "wrong-result", step)
        self.assertNotIn("unit", step.evidence)

    def test_one_wrong_bit_never_washes_out_of_any_work(self):
        for work in [*EXACT, "special"]:
            with self.subTest(work=work):
                step = self.step("units=1", works=work, planted_faults=40, steps=5)
                self.assertEqual(step.code, "pass", step)

    def test_the_others_outvote_a_unit_that_is_always_wrong(self):
        for work in ("fp32", "special"):
            step = self.step(f"units=9 core_{work}/30=wrong")
            self.assert_blames(step, "30", "the other units")
            self.assertEqual((step.evidence["unit"], step.evidence["work"]), (30, work))
            self.assertIn(f"unit 30, among 9, got the {work} work wrong", step.message)

    def test_every_wrong_unit_and_work_is_listed(self):
        step = self.step("units=12 core_fp64/10=wrong core_fp64/60=wrong:2 core_shared/10=once")
        self.assert_blames(step, "10 60", "the other units")
        self.assertEqual(step.evidence["wrong_works"], "fp64 shared")

    def test_the_host_decides_an_exact_work_with_no_majority(self):
        self.assert_blames(self.step("core_integer/0=wrong"), "0", "the host")
        self.assert_blames(self.step("units=4 core_fp16/0=wrong core_fp16/20=wrong"), "0 20", "the host")

    def test_the_host_outranks_a_few_units_that_are_wrong_alike(self):
        self.assert_blames(self.step("units=3 core_fp32/0=wrong core_fp32/10=wrong"), "0 10", "the host")

    def test_a_second_run_decides_an_inexact_work(self):
        self.assert_blames(self.step("core_special/10@1=wrong"), "10", "a second run")

    def test_a_unit_that_contradicts_itself_needs_no_judge(self):
        self.assert_blames(self.step("core_special/10=once"), "10", "its own first block")

    def test_a_lasting_tie_fails_and_blames_neither(self):
        self.assert_blames_none(self.step("core_special/10=wrong"))

    def test_what_all_units_get_wrong_fails_and_blames_none(self):
        for work in ("fp32", "special"):
            self.assert_blames_none(self.step(f"units=4 core_{work}=anchor"))

    def test_the_one_unit_that_stayed_put_is_not_blamed_for_what_all_got_wrong(self):
        self.assert_blames_none(self.step("core_fp32=anchor core_fp32/10=moved"))

    def test_a_lone_unit_is_held_to_the_host(self):
        self.assert_blames(self.step("units=1 core_fp32=wrong"), "0", "the host")

    def test_a_block_that_moved_fails_the_device_but_accuses_no_unit(self):
        self.assert_blames_none(self.step("units=4 core_fp32/20=moved core_fp32/20=wrong"))

    def test_a_unit_that_never_runs_a_work_is_no_pass(self):
        for excuse in ("absent", "moved"):
            step = self.step(f"units=4 core_atomics/20={excuse}")
            self.assertEqual((step.verdict, step.code), ("error", "units-unseen"), step)
            self.assertIn("only 3 of 4 units ran the atomics work", step.message)

    def test_a_mask_that_hides_units_is_no_pass(self):
        step = self.step("hides_units=1")
        self.assertEqual(step.code, "units-unseen")
        self.assertIn("FAKE_MASK lets only 2 units be tested", step.message)

    def test_it_warns_of_matrix_instructions_that_it_cannot_run(self):
        warnings = [[text for _, text in self.step(f"identify=gfx:{gfx}").logs if "fp8" in text] for gfx in (942, 906)]
        self.assertEqual(list(map(len, warnings)), [1, 0])

    def test_a_planted_fault_neither_hides_nor_excuses_a_real_one(self):
        self.assert_blames(self.step("units=4 core_fp64/20@2=wrong", planted_faults=3), "20", "the host")
        self.assert_blames_none(self.step("core_fp32@2=moved core_fp32@2=anchor", works="fp32", planted_faults=1))

    def test_a_fault_whose_block_moved_is_planted_again(self):
        step = self.step("core_fp32@2=moved", works="fp32", planted_faults=1)
        self.assertEqual((step.code, step.measurements["rounds"]), ("pass", 3))

    def test_a_unit_that_misses_a_round_is_caught_up_with(self):
        step = self.step("units=4 core_atomics/20@1-2=absent")
        self.assertEqual((step.code, step.measurements["rounds"]), ("pass", 3))

    def test_blocks_that_do_not_run_fail(self):
        self.assertEqual(self.step("core_shared/10=skip").code, "check-blind")
        self.assertEqual(self.step("core_shared@2=skip", duration=60000).code, "check-blind")

    def test_a_planted_fault_that_goes_unseen_fails(self):
        step = self.step("core_fp32=blind", works="fp32", planted_faults=1)
        self.assertEqual(step.code, "check-blind", step)

    def test_each_round_has_new_data_which_the_seed_repeats(self):
        steps = [self.step(f"core_fp32/0@{round}=once", duration=600000) for round in (2, 3, 3)]
        self.assertEqual([step.evidence["core_round"] for step in steps], [2, 3, 3])
        second, third, again = (step.evidence["expected_digest"] for step in steps)
        self.assertNotEqual(second, third)
        self.assertEqual(third, again)

    def test_it_rests_between_swings_and_goes_on_checking(self):
        script = "core_fp32=sleep:1 core_fp32/0@100=once"
        steps = [self.step(script, works="fp32", duration=600000, swing_interval=ms) for ms in (0, 7)]
        self.assertEqual([(step.code, step.measurements["rests"] > 0) for step in steps],
                         [("faulty-unit", False), ("faulty-unit", True)])

    def test_a_crash_while_it_looks_for_the_unit_cannot_hide_the_wrong_digest(self):
        self.assertEqual(self.step("core_special/10@1=wrong core_special@2=crash").code, "wrong-result")

    def test_a_misspelt_work_is_refused_with_the_choices(self):
        run = self.run_actions([action("core", works="fp32 fp23")], fake="")
        self.assertEqual(run.status, 2)
        self.assertRegex(run.stdout + run.stderr, r"fp23. is not one of: integer fp16")


class AfterAWrongProduct(ProgramTest):
    def step(self, fake):
        return self.run_actions([gst()], "--inject", "bitflip", fake=fake).step

    def test_gst_names_a_unit_that_core_then_catches(self):
        step = self.step("units=4 core_fp32/20@5=once")
        self.assertEqual(step.code, "wrong-result")
        self.assertEqual((step.evidence["unit"], step.evidence["work"]), (20, "fp32"))
        self.assertIn("flipped_bits", step.evidence)
        self.assertIn("unit 20, among 4, got the fp32 work wrong", step.message)

    def test_it_says_when_no_unit_stands_out(self):
        step = self.step("units=4")
        self.assertNotIn("unit", step.evidence)
        self.assertTrue(step.message.endswith("none of 4 units stood out"), step)
        self.assertIn("these works went wrong too: fp32", self.step("units=4 core_fp32@1=anchor").message)

    def test_the_wrong_result_stands_whatever_happens_to_core(self):
        for trouble in ("core_load=fail", "core_fp32=fail", "core_fp32=crash", "core_fp32=wrong"):
            step = self.step(trouble)
            self.assertEqual(step.code, "wrong-result", trouble)
            self.assertIn("at row", step.message)
