"""The conformance harness, through the real program, on cases that misbehave on purpose."""

import contextlib
import os
import re
import select

from harness import ROOT
from selecting import DATA, SelectingTest


class Harness(SelectingTest):
    def outcome(self, name, code, *flags):
        step = self.run_cases(name, *flags).step
        self.assertEqual(step.code, code, step)
        return step

    def test_a_pass_states_its_coverage(self):
        self.assertEqual(self.outcome("Fake_Pass", "pass").message, "8 checks held")
        self.assertEqual(self.outcome("Fake_Threads", "pass").message, "9 checks held")

    def test_each_type_variant_sees_its_own_type(self):
        steps = self.run_cases("Fake_Data").steps
        self.assertEqual([step.name for step in steps], DATA)
        for step, size in zip(steps, (100, 400, 1600)):
            self.assertEqual(step.message, f"1 check held, comparing {size} bytes")

    def test_a_failed_check_gives_its_place_and_both_values_and_ends_the_case(self):
        step = self.outcome("Fake_Fail", "nonconforming")
        file, line, rest = re.fullmatch(r"(.*?):(\d+): (.*)", step.message).groups()
        self.assertEqual(rest, "blocks == 2 * 4: the values are 7 and 8 (row 2)")
        self.assertIn("CHECK_EQ(t, blocks", (ROOT / file).read_text().splitlines()[int(line) - 1])
        self.assertNotIn("the body went on", str(step.logs))
        self.assertEqual(step.measurements["abandoned"], 1)

    def test_wrong_data_is_located_and_counted(self):
        message = self.outcome("Fake_FailData", "nonconforming").message
        self.assertIn("byte 2 is 0x58, not 0x63; 2 of 6 bytes differ", message)

    def test_a_nan_a_helper_thread_and_a_sticky_error_each_fail_the_case(self):
        for name, part in [
            ("Fake_FailNan", "nan"),
            ("Fake_FailInThread", "index != 2"),
            ("Fake_FailSticky", "gave a sticky error (cleaning up)"),
        ]:
            with self.subTest(name):
                self.assertIn(part, self.outcome(name, "nonconforming").message)

    def test_a_case_that_checks_nothing_cannot_pass(self):
        self.outcome("Fake_ChecksNothing", "check-blind")
        self.outcome("Fake_ComparesNothing", "check-blind")

    def test_a_skip_gives_its_reason(self):
        for name, reason in [
            ("Fake_SkipNeed", "needs arrays and textures, but the fake device has none"),
            ("Fake_SkipCall", "needs fakeAbsent, which this runtime lacks"),
            ("Fake_SkipMidway", "needs 2 of something"),
        ]:
            with self.subTest(name):
                self.assertEqual(self.outcome(name, "unsupported").message, reason)

    def test_a_case_for_two_gpus_keeps_off_those_that_were_not_chosen(self):
        step = self.outcome("Fake_SkipTwoGpus", "unsupported", "--devices", "0")
        self.assertIn("not with --devices", step.message)

    def test_resources_go_in_reverse_order_unless_disowned(self):
        self.assertEqual(self.outcome("Fake_Release", "pass").measurements["released"], 31)

    def test_a_warning_leaves_the_pass(self):
        self.assertIn(("WARNING", "3 is odd"), self.outcome("Fake_Warn", "pass").logs)

    def test_a_crash_and_a_hang_name_what_the_case_had_reached(self):
        self.assertIn("about to crash", self.outcome("Fake_Crash", "crash").message)
        self.assertIn("about to hang", self.outcome("Fake_Hang", "hang", "--hang-timeout", "2s").message)

    def test_a_partner_is_a_new_process_whose_checks_count(self):
        self.assertEqual(self.outcome("Fake_InTwoProcesses", "pass").message, "4 checks held")

    def test_whatever_ends_a_partner_ends_its_case(self):
        for name, code, part in [
            ("Fake_SecondFails", "nonconforming", "in the second process: tests/conformance/cases/harness/partners.c"),
            ("Fake_SecondCrashes", "crash", "the second process: ended (Aborted)"),
            ("Fake_SecondChecksNothing", "check-blind", "the second process: checked nothing"),
            ("Fake_SecondSkips", "unsupported", "needs a third process"),
        ]:
            with self.subTest(name):
                self.assertIn(part, self.outcome(name, code).message)

    def test_a_partner_that_hangs_is_killed_with_its_worker(self):
        step = self.outcome("Fake_HangInSecond", "hang", "--hang-timeout", "2s")
        self.assertIn("waiting for the second process", step.message)
        with contextlib.suppress(ProcessLookupError), open(os.pidfd_open(int(step.measurements["partner"]))) as process:
            self.assertTrue(select.select([process], [], [], 60)[0])

    def test_no_case_changes_the_verdict_of_another(self):
        def codes(*flags):
            run = self.run_cases("-k", "not Fake_Hang", *flags)
            self.assertEqual(run.status, 1)
            return {step.name: step.code for step in run.steps}

        alone = codes("--isolate")
        self.assertEqual((alone["Fake_Pass"], alone["Fake_OwnWorker"]), ("pass", "pass"))
        for seed in range(8):
            self.assertEqual(codes("--shuffle", "--seed", seed), alone)

    def test_a_skip_frees_its_resources_and_keeps_its_worker(self):
        run = self.run_cases("Fake_SkipMidway", "Fake_Pass", "Fake_Data")
        self.assertEqual(run.codes, ["unsupported"] + 4 * ["pass"])
        self.assertEqual(len({step.measurements["worker"] for step in run.steps[1:]}), 1)

    def test_a_case_that_spoils_its_process_has_one_to_itself(self):
        run = self.run_cases("Fake_Pass", "Fake_OwnWorker", "--repeat", "2")
        workers = [step.measurements["worker"] for step in run.steps]
        self.assertEqual(run.codes, 4 * ["pass"])
        self.assertEqual([workers.count(worker) for worker in workers], [2, 2, 1, 1])

    def test_a_flipped_bit_fails_every_case_that_compares_data(self):
        for seed in range(3):
            run = self.run_cases("Fake_Data", "--inject", "bitflip", "--seed", seed)
            self.assertEqual((run.status, run.codes), (1, 3 * ["nonconforming"]))
            for step in run.steps:
                self.assertIn("; 1 of ", step.message)

    def test_a_fault_that_cannot_be_planted_is_said(self):
        run = self.run_cases("Fake_Pass", "--inject", "bitflip")
        self.assertIn("compares no data", run.step.message)
        self.assertEqual((run.status, run.codes, run.errors), (2, ["pass"], ["usage"]))
        done = self.ask("Fake_Pass", "--inject", "nan")
        self.assertEqual(done.returncode, 2)
        self.assertIn("bitflip", done.stdout + done.stderr)

    def test_own_tags_replace_the_defaults_of_their_dimensions(self):
        self.assertEqual(self.listed("-m", "ci.weekly and runtime.medium and hw.gpu"), ["Fake_Threads"])
        self.assertNotIn("Fake_Threads", self.listed("-m", "ci.nightly or runtime.fast"))
        self.assertEqual(self.listed("-m", "hw.multi_gpu"), ["Fake_SkipTwoGpus"])
