"""Spreading, locks, retries and resuming. Cases wait for files, so no test depends on speed."""

import fcntl
import os
import signal

from harness import action, config_text, gst
from planning import PlanTest, shell

# Fails if another case has one of its GPUs.
EXCLUSIVE = 'gpus=$(echo $HIP_VISIBLE_DEVICES | tr , " "); mkdir $gpus && sleep 0.02 && rmdir $gpus'


def until(condition):
    return f"until {condition}; do sleep 0.01; done"


class Spreading(PlanTest):
    def test_single_cases_run_at_once_within_the_mask(self):
        self.variables["HIP_VISIBLE_DEVICES"] = "5,2,7"
        script = "echo $HIP_VISIBLE_DEVICES >>seen; " + until("[ $(wc -l <seen) = 3 ]")
        self.write_job({name: shell(script) for name in "abc"})
        self.assertEqual(self.run_plan(fake="devices=3").codes, ["pass"] * 3)
        self.assertEqual(sorted(self.lines("seen")), ["2", "5", "7"])

    def test_wide_cases_go_first(self):
        suites = {name: shell(f"echo $HIP_VISIBLE_DEVICES >{name}") for name in ("one", "two", "all", "five")}
        self.write_job({**suites, "two.gpus": 2, "all.gpus": "all", "five.gpus": 5})
        run = self.run_plan(fake="devices=3")
        self.assertEqual(list(self.codes(run).items()), [("all", "pass"), ("five", "unsupported"), ("two", "pass"), ("one", "pass")])
        self.assertEqual([len(self.lines(name)[0].split(",")) for name in ("one", "two", "all")], [1, 2, 3])

    def test_conformance_cases_run_once(self):
        self.write_job(tests_filters="ci.weekly and layer.runtime")
        run = self.run_plan(fake="devices=3")
        self.assertEqual(sorted(run.codes), ["disabled", "pass"])

    def test_processes_never_share_a_gpu(self):
        suites = {f"s{i}": shell(EXCLUSIVE) for i in range(15)}
        self.write_job({**suites, "s0.gpus": 2, "s1.gpus": 2, "s2.gpus": "all"})
        for process in [self.start_plan(fake="devices=3") for _ in range(3)]:
            output = process.communicate(timeout=300)
            self.assertEqual(process.returncode, 0, output)

    def test_another_process_cannot_starve_a_wide_case(self):
        wide = self.folder / "wide.ini"
        self.write_job({"wide": shell("echo wide >>order"), "wide.gpus": 2}, path=wide)
        gated = shell("echo single >>order; " + until("[ -e go ]"))
        self.write_job({f"s{i}": gated for i in range(6)})
        singles = self.start_plan("--devices", "0", fake="devices=2")
        self.wait_until(lambda: self.lines("order"))
        waiting = self.start_plan(fake="devices=2", plan=wide)
        self.assertTrue(any("wait their turn" in line for line in waiting.stderr))
        self.write("go", "")
        self.assertEqual((waiting.wait(300), singles.wait(300)), (0, 0))
        self.assertEqual(self.lines("order").index("wide"), 1)


class Locks(PlanTest):
    def lock_file(self):
        self.assertEqual(self.run_actions([gst()], fake="").status, 0)
        (path,) = self.locks.glob("*.use")
        return path

    def test_run_waits_and_can_be_interrupted(self):
        with self.lock_file().open() as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            self.results.unlink()
            process = self.start([gst()])
            self.wait_for_results("wait their turn")
            process.send_signal(signal.SIGTERM)
            run = self.finish(process)
        self.assertEqual((run.status, run.steps), (143, []))

    def test_planted_names_are_left_alone(self):
        path, target = self.lock_file(), self.folder / "target"
        self.assertEqual(path.stat().st_mode & 0o777, 0o444)
        for plant in (lambda: path.symlink_to(target), lambda: os.mkfifo(path)):
            path.unlink()
            plant()
            run = self.run_actions([gst()], fake="")
            self.assertEqual((run.status, target.exists()), (0, False))
            self.assertIn("cannot lock", run.stderr)


class Retries(PlanTest):
    def test_outcomes(self):
        suites = dict(
            flaky=shell("echo >>flaky; [ $(wc -l <flaky) = 2 ]"),
            broken=shell("echo >>broken; false"),
            evasive=shell("[ -e evasive ] && exit 77; touch evasive; false"),
        )
        self.write_job({**suites, **{f"{name}.retries": 2 for name in suites}})
        run = self.run_plan()
        self.assertEqual(self.codes(run), dict(flaky="pass", broken="test-failed", evasive="test-failed"))
        self.assertEqual((run.steps[0].evidence, len(self.lines("broken"))), ({"flaky_attempt": 2}, 3))
        self.assertIn("flaky, passed on attempt 2", run.stdout)
        self.assertTrue(any(line.startswith("- **flaky** flaky") for line in self.lines("summary.md")))

    def test_a_suite_that_does_not_ask_for_them_may_have_found_a_fault(self):
        self.write_job(dict(burn=shell("[ -e again ] || ! touch again")), retries=2)
        self.assertEqual(self.run_plan().codes, ["test-failed"])

    def test_a_missed_rate_is_tried_again_unless_a_fault_came_with_it(self):
        self.write("own.conf", "# tags: mine\n" + config_text([action("pebb", duration=0, block_size=65536, min_rate=1000)]))
        self.write_job(configs="own.conf", retries=1)
        for fake, code, retries in (("", "below-floor", 1), ("copy@3=flip", "corrupt-transfer", 0)):
            run = self.run_plan(fake=fake)
            self.assertEqual((run.codes, run.stdout.count("trying again")), ([code], retries), run)

    def test_a_wrong_result_is_final(self):
        self.write("own.conf", "# tags: mine\n" + config_text([gst()]))
        self.write_job(configs="own.conf", retries=3, tests_filters="mine or layer.runtime")
        for name in ("own/action", "Fake_Data - int"):
            run = self.run_plan("--job", "job", "--case", name, "--inject", "bitflip")
            self.assertEqual((run.status, run.step.verdict), (1, "fail"), run)
            self.assertNotIn("trying again", run.stdout)

    def test_the_timeout_ends_a_case_of_our_own(self):
        self.write_job(tests_filters="", timeout=1, retries=1)
        run = self.run_plan("--job", "job", "--case", "Fake_Hang", "--hang-timeout", "10m")
        self.assertEqual(run.codes, ["timeout"])
        self.assertNotIn("trying again", run.stdout)


class Resume(PlanTest):
    def interrupt(self, signal_number):
        self.write("own.conf", "# tags: mine\n" + config_text([gst(count=2)]))
        self.write_job(dict(
            a=shell("echo a >>ran; [ -e go ]"),
            b=shell("echo b >>ran; " + until("[ -e go ]")),
            c=shell("echo c >>ran"),
        ), configs="own.conf")
        process = self.start_plan("--results", self.results, "--seed", "77")
        self.wait_until(lambda: "b" in self.lines("ran"))
        process.send_signal(signal_number)
        process.communicate()
        self.write("go", "")

    def assert_finishes(self):
        # A GEMM that ran again would crash.
        run = self.run_plan("--resume", fake="gemm=crash")
        self.assertEqual((run.status, run.codes), (1, ["pass", "pass", "test-failed", "pass", "pass"]), run)
        self.assertEqual(self.lines("ran"), ["a", "b", "b", "c"])
        self.assertEqual((run.start["parameters"]["seed"], self.counts()["total"]), ("77", 5))

    def test_after_a_signal_and_again(self):
        self.interrupt(signal.SIGTERM)
        first_part = self.results.read_text()
        self.assert_finishes()
        self.assert_finishes()
        self.assertEqual((self.folder / "results.jsonl.interrupted").read_text(), first_part)
        self.assertTrue((self.folder / "results.jsonl.2.interrupted").exists())

    def test_errors_that_were_counted_in_between_fail(self):
        self.interrupt(signal.SIGKILL)
        run = self.run_plan("--resume", fake="counters=ecc_uncorrectable:5 counters=pcie_naks_sent:500")
        self.assertEqual([code for code in run.codes if code not in ("pass", "test-failed")], ["ecc-error"])
        self.assertIn("resuming: 3 steps are kept", run.stdout)

    def test_a_round_that_was_cut_off_is_compared_anew(self):
        self.write("own.conf", "# tags: mine\n" + config_text([gst(max_lag=0.1)]))
        self.write_job(configs="own.conf")
        slow = "devices=3 0:gemm=takes:3"
        process = self.start_plan("--results", self.results, fake=f"{slow} 2:gemm=hang")
        self.wait_until(lambda: self.results.exists() and self.results.read_text().count("testStepStart") == 3)
        process.terminate()
        process.communicate()
        self.assertEqual(self.run_plan("--resume", fake=slow).codes[-1], "lagging")

    def test_after_a_kill_that_cut_a_line(self):
        self.interrupt(signal.SIGKILL)
        self.results.write_text(self.results.read_text() + '{"sequenceNu')
        self.assert_finishes()

    def test_a_kill_does_not_lose_what_an_unfinished_step_found(self):
        self.write("own.conf", "# tags: mine\n" + config_text([action("mem", max_memory="256KiB", fade_time=600_000)]))
        self.write_job(configs="own.conf")
        process = self.start_plan("--results", self.results, fake="allocate@2=stuck:4096")
        self.wait_for_results("gpuvet.finding")
        process.kill()
        process.communicate()
        run = self.run_plan("--resume")
        self.assertEqual((run.status, run.codes), (1, ["memory-error"]), run)

    def test_the_lists_count_as_they_are_now_but_erase_no_verdict(self):
        suites = dict(failed="command false", enabled="command false", cut=shell("touch began; " + until("false")))
        self.write_job(suites, disabled=self.json_list("enabled"))
        process = self.start_plan("--results", self.results)
        self.wait_until((self.folder / "began").exists)
        process.terminate()
        self.assertEqual(self.finish(process).codes, ["test-failed", "disabled", "interrupted"])
        self.json_list("failed", "cut")
        self.assertEqual(self.run_plan("--resume").codes, ["test-failed", "test-failed", "disabled"])

    def test_whether_a_gpu_is_busy_is_asked_again(self):
        self.write("own.conf", "# tags: mine\n" + config_text([action("idle", "idle"), gst()]))
        self.write_job(configs="own.conf")
        self.assertEqual(self.run_plan(fake="jobs=count:1").codes, ["busy"])
        self.assertEqual(self.run_plan("--resume", fake="jobs=count:1").codes, ["busy"])
        self.assertEqual(self.run_plan("--resume").codes, ["pass", "pass"])

    def write_two_jobs(self):
        scripts = dict(first="touch began; " + until("[ -e go ]"), second="[ ! -e broken ]")
        self.plan.write_text("[DEFAULT]\ntests_filters = mine\nsuite.s.tags = mine\n" + "".join(
            f"[{name}]\nsuite.s = {shell(script)}\n" for name, script in scripts.items()))
        self.write("go", "")
        return ["--platform", "fake", "--results", self.results]

    def test_a_job_that_never_began_takes_nothing_from_an_earlier_run(self):
        flags = self.write_two_jobs()
        self.assertEqual(self.ask_plan(*flags).returncode, 0)
        (self.folder / "go").rename(self.folder / "broken")
        (self.folder / "began").unlink()
        process = self.start_plan("--results", self.results)
        self.wait_until((self.folder / "began").exists)
        process.terminate()
        process.communicate()
        self.write("go", "")
        self.assertEqual(self.ask_plan(*flags, "--resume").returncode, 1)

    def test_several_jobs_do_not_start_afresh(self):
        done = self.ask_plan(*self.write_two_jobs(), "--resume")
        self.assertEqual((done.returncode, (self.folder / "began").exists()), (2, False))
        self.assertIn("cannot resume", done.stderr)

    def test_results_of_anything_else_are_refused_and_kept(self):
        self.interrupt(signal.SIGTERM)
        before = self.results.read_text()
        flags = ["--platform", "fake", "--results", self.results, "--resume"]
        self.assertIn("other devices", self.ask_plan(*flags, fake="devices=2").stderr)
        self.plan.write_text(self.plan.read_text() + "environment = A=1\n")
        done = self.ask_plan(*flags)
        self.assertEqual((done.returncode, self.results.read_text()), (2, before))
        self.assertIn("another job", done.stderr)
