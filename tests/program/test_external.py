"""External suites, against real CTest trees and real GoogleTest and Catch2 programs."""

import os
import signal
import subprocess
import unittest
from pathlib import Path

from harness import BUILD, GPUVET, config_text, gst
from planning import LEAVES_CHILDREN, PlanTest, shell

SUITES = BUILD / "tests" / "external"
GTEST = SUITES / "gtest_suite"
CATCH2 = Path(os.environ.get("GPUVET_CATCH2_SUITE", SUITES / "catch2_suite"))

EMPTY_TREE = """
cmake_minimum_required(VERSION 3.22)
project(tree NONE)
enable_testing()
"""

TREE = EMPTY_TREE + r"""
add_test(NAME a.c COMMAND true)
add_test(NAME abc COMMAND false)
add_test(NAME "x+y (z) [1] $(touch hacked)" COMMAND true)
add_test(NAME inverted COMMAND false)
add_test(NAME skips COMMAND sh -c "exit 9")
add_test(NAME off COMMAND false)
add_test(NAME absent COMMAND ./absent)
add_test(NAME hip COMMAND echo HIP_SKIP_THIS_TEST)
set_tests_properties(inverted PROPERTIES WILL_FAIL ON LABELS quick)
set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 9)
set_tests_properties(off PROPERTIES DISABLED ON)
"""


class External(PlanTest):
    def make_tree(self, text):
        self.write("CMakeLists.txt", text)
        subprocess.run(["cmake", "-S", self.folder, "-B", self.folder / "tree"], check=True, capture_output=True)

    def assert_codes(self, run, expected):
        self.assertEqual(self.codes(run), {f"s/{name}": code for code, names in expected.items() for name in names}, run)
        self.assertEqual(list(self.folder.rglob("hacked")), [])

    @unittest.skipUnless(GTEST.exists(), "GoogleTest is not installed")
    def test_gtest(self):
        self.variables.update(GTEST_TOTAL_SHARDS="4", GTEST_SHARD_INDEX="3", GTEST_FILTER="None")
        self.write_job(dict(s=f"gtest {GTEST}"))
        run = self.run_plan(fake="devices=3")
        self.assert_codes(run, {
            "pass": ["Basic.Passes", "Some/Sizes.AreEven/0"],
            "test-failed": ["Basic.Fails", "Some/Sizes.AreEven/1"],
            "crash": ["Basic.Crashes"],
            "unsupported": ["Basic.Skips", "Basic.DISABLED_Off"],
            "nothing-ran": ["Basic.LeavesEarly"],
        })
        self.assertIn("Expected equality", run.stdout)

    @unittest.skipUnless(GTEST.exists(), "GoogleTest is not installed")
    def test_a_listed_test_that_matches_nothing_does_not_pass(self):
        script = f'case $1 in *list*) printf "Gone.\\n  Away\\n" ;; *) exec {GTEST} "$@" ;; esac'
        self.write("wrapper", script)
        self.write_job(dict(s="gtest sh wrapper"))
        self.assert_codes(self.run_plan(), {"nothing-ran": ["Gone.Away"]})

    @unittest.skipUnless(CATCH2.exists(), "Catch2 is not installed")
    def test_catch2(self):
        self.json_list("Unit_Listed - *")
        self.write_job(dict(s=f"catch2 {CATCH2}"), disabled="list.json")
        self.assert_codes(self.run_plan(), {
            "pass": ["Unit_Passes", 'a, [b] "c" $(touch hacked)', "-dash", "#hash"],
            "test-failed": ["Unit_FailsFourTimes"],
            "unsupported": ["Unit_HipSkip", "Unit_HipSkipStream", "Unit_Skips"],
            "nothing-ran": ["Unit_LeavesEarly"],
            "disabled": ["Unit_Listed - int", "Unit_Listed - float"],
        })

    def test_ctest(self):
        self.make_tree(TREE)
        self.write_job(dict(s="ctest tree"))
        self.assert_codes(self.run_plan(fake="devices=3"), {
            "pass": ["a.c", "x+y (z) [1] $(touch hacked)", "inverted"],
            "test-failed": ["abc"],
            "unsupported": ["skips", "off", "hip"],
            "nothing-ran": ["absent"],
        })
        self.write_job(dict(s="ctest tree"), tests_filters="quick")
        self.assertEqual(self.selected(), ["s/inverted"])

    @unittest.skipUnless(GTEST.exists() and CATCH2.exists(), "GoogleTest or Catch2 is not installed")
    def test_a_wrapped_program_that_runs_nothing_does_not_pass(self):
        commands = dict(
            gtest=f"{GTEST} --gtest_filter=Gone",
            catch2=f"sh -c \"{CATCH2} Gone || true\"",
            some=f"sh -c \"{GTEST} --gtest_filter=Gone && {GTEST} --gtest_filter=Basic.Passes\"",
        )
        self.make_tree(EMPTY_TREE + "".join(f"add_test(NAME {name} COMMAND {line})\n" for name, line in commands.items()))
        self.write_job({"s": "ctest tree", "ctest": "command ctest --test-dir tree -R Gone",
                        **{name: f"command {line}" for name, line in commands.items()}})
        empty = dict.fromkeys(["s/gtest", "s/catch2", "gtest", "catch2", "ctest"], "nothing-ran")
        self.assertEqual(self.codes(self.run_plan()), {**empty, "s/some": "pass", "some": "pass"})

    def test_ctest_tests_that_share_something_run_alone(self):
        self.write("alone", 'mkdir busy && sleep 0.2 && rmdir busy && [ ${#HIP_VISIBLE_DEVICES} = 1 ]')
        properties = dict(
            serial="RUN_SERIAL ON", locks1="RESOURCE_LOCK r", locks2="RESOURCE_LOCK r", early="LABELS x",
            late="DEPENDS early", uses1="FIXTURES_REQUIRED f", uses2="FIXTURES_REQUIRED f",
        )
        tree = EMPTY_TREE + """
            add_test(NAME up COMMAND mkdir fixture)
            add_test(NAME down COMMAND rmdir fixture)
            set_tests_properties(up PROPERTIES FIXTURES_SETUP f)
            set_tests_properties(down PROPERTIES FIXTURES_CLEANUP f)
        """
        for name, setting in properties.items():
            tree += f"add_test(NAME {name} COMMAND sh ../alone)\nset_tests_properties({name} PROPERTIES {setting})\n"
        self.make_tree(tree)
        self.write_job(dict(s="ctest tree"))
        self.assert_codes(self.run_plan(fake="devices=3"), {"pass": properties})
        (self.folder / "tree/fixture").mkdir()
        self.assert_codes(self.run_plan("--job", "job", "--case", "s/uses1"), {"test-failed": ["uses1"]})

    def test_a_suite_with_no_tests_is_an_error(self):
        for suite in ("gtest true", "gtest false", "gtest ./absent", "catch2 true", "ctest ."):
            with self.subTest(suite):
                self.write_job(dict(s=suite, fine="command true"))
                run = self.run_plan()
                self.assertEqual((run.status, run.errors), (2, ["nothing-ran"]))
                self.assertIn("testplan.ini:4:1: ", run.stderr)

    def test_commands(self):
        self.write_job({
            "good": shell("echo PASSED; head -c 1000000 /dev/zero"), "good.expect": "PASSED",
            "silent": "command true", "silent.expect": "PASSED",
            "liar": shell("echo FAILED >&2; head -c 1000000 /dev/zero"), "liar.forbid": "FAILED",
            "killed": shell("kill -SEGV $$"),
            "absent": "command ./absent",
            "literal": "command test '$HOME;' = $HOME;",
        })
        failed = dict.fromkeys(["silent", "liar"], "test-failed")
        self.assertEqual(self.codes(self.run_plan()), dict(failed, killed="crash", good="pass", literal="pass", absent="nothing-ran"))

    def test_a_crash_or_a_timeout_is_final_even_where_retries_are_asked_for(self):
        self.write("once", 'ulimit -c 0; [ -e "$1" ] && exit; touch "$1"; eval "$2"')
        self.make_tree(EMPTY_TREE + f"""
            add_test(NAME crashes COMMAND sh once a "kill -SEGV $$" WORKING_DIRECTORY {self.folder})
            add_test(NAME hangs COMMAND sleep 1000)
            set_tests_properties(hangs PROPERTIES TIMEOUT 0.1)
        """)
        suites = dict(s="ctest tree", signal="command sh once b 'kill -SEGV $$'", wrapped="command sh once c 'exit 139'")
        self.write_job({**suites, **{f"{name}.retries": 1 for name in suites}})
        run = self.run_plan()
        self.assertEqual(self.codes(run), {"s/crashes": "crash", "s/hangs": "timeout", "signal": "crash", "wrapped": "crash"})
        self.write_job({"slow": "command sleep 1000", "slow.retries": 1}, timeout=1)
        self.assertNotIn("trying again", run.stdout + self.run_plan().stdout)

    def test_a_planted_fault_cannot_reach_them_so_they_prove_nothing(self):
        self.write_job(dict(passes="command true", fails="command false"))
        run = self.run_plan("--inject", "bitflip")
        self.assertEqual((run.status, run.codes, run.errors), (2, 2 * ["unsupported"], ["usage"]))
        self.assertEqual(self.counts()["passed"], 0)

    def test_nothing_outlives_a_timeout(self):
        self.write("slow", f"trap '' TERM; {LEAVES_CHILDREN}; wait")
        self.make_tree(TREE + f"add_test(NAME slow COMMAND sh slow WORKING_DIRECTORY {self.folder})")
        for suite, name in [("command sh slow", "s"), ("ctest tree -R slow", "s/slow")]:
            self.write_job(dict(s=suite), timeout=3)
            self.assertEqual(self.codes(self.run_plan()), {name: "timeout"})
            self.assertEqual(self.survivors(), [])

    def test_nothing_outlives_a_pass_to_meet_the_next_case(self):
        self.write_job(dict(first=shell(LEAVES_CHILDREN), second=shell("for pid in $(cat pid); do ! kill -0 $pid || exit 1; done")))
        self.assertEqual(self.run_plan(fake="devices=1").codes, ["pass", "pass"])
        self.assertEqual(len(self.lines("pid")), 3)

    def test_nothing_outlives_an_interrupt(self):
        self.write_job(dict(s=shell(LEAVES_CHILDREN + "; wait")))
        process = self.start_plan("--results", self.results)
        self.wait_until(lambda: self.lines("pid"))
        process.send_signal(signal.SIGINT)
        self.assertEqual(self.finish(process).status, 130)
        self.wait_until(lambda: not self.survivors())

    def test_the_end_of_one_case_leaves_the_processes_of_another(self):
        waits = f"{LEAVES_CHILDREN}; until [ -s other ] && ! kill -0 $(cat other); do sleep 0.01; done; kill -0 $(cat pid)"
        ends = "until [ -e pid ]; do sleep 0.01; done; sleep 1000 & echo $! >other"
        self.write_job(dict(waits=shell(waits), ends=shell(ends)))
        self.assertEqual(self.run_plan(fake="devices=2").codes, ["pass", "pass"])

    def test_a_test_may_start_a_session_or_signal_its_group(self):
        self.write_job(dict(session="command setsid sh -c 'sleep 0.1; exit 1'", group=shell("trap '' TERM; kill 0")))
        self.assertEqual(self.codes(self.run_plan()), dict(session="test-failed", group="pass"))

    def test_a_command_may_be_gpuvet_itself(self):
        self.write("inner.conf", config_text([gst()]))
        self.write_job(dict(s=f"command {GPUVET} run inner.conf --platform fake"))
        self.assertEqual(self.run_plan().codes, ["pass"])
