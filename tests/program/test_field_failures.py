"""The ways in which validation tools have failed their users, and the tests that hold gpuvet to each."""

import json
import re
import unittest
from pathlib import Path
from xml.etree import ElementTree

from checking import CheckTest
from fake_host import FakeHostTest
from harness import BUILD, ROOT, Run, action, config_text, gst
from rvs_harness import RvsTest, small

SPEC = ROOT.parent / "shared/specs/field-failures.md"
needs_amd = unittest.skipUnless(list(BUILD.glob("idle-hip/lib*")), "the AMD plug-in was not built")

# In the order of the rows of SPEC. FILE:NAME is test_NAME in test_FILE.py; Unit_... is a conformance case, run on a GPU.
ROWS = {
    "one wrong bit": ["field_failures:every_format_blames_that_gpu_and_no_other"],
    "a GPU that will not start": ["runner:a_device_that_cannot_start_is_an_error_and_the_others_are_tested"],
    "one long GEMM": ["gst_verdict:a_call_that_outlasts_the_duration_is_checked",
                      "conformance_harness:a_case_that_checks_nothing_cannot_pass"],
    "held memory": ["memory:memory_that_another_process_holds_is_an_error",
                    "check:memory_that_is_held_and_a_job_that_has_just_ended"],
    "fragmented memory": ["memory:smaller_blocks_are_taken_where_a_large_one_cannot_be_had"],
    "an APU": ["field_failures:an_apu_takes_less_than_the_host_and_the_cgroup_allow"],
    "GPUs only on the bus": ["bus:missing_gpus_fail_by_address_and_the_rest_are_tested",
                             "bus:a_container_or_a_guest_explains_them"],
    "a mask": ["bus:under_a_mask_the_list_the_choice_and_the_sensors_agree"],
    "partitions": ["field_failures:partitions_are_judged_apart_and_against_their_equals",
                   "vendor_telemetry:partitions_share_their_gpus_counters_and_another_gpus_stay_unknown"],
    "an unknown model": ["field_failures:a_model_in_no_table_is_held_to_its_own_properties"],
    "no kernel, or an old driver": ["field_failures:an_architecture_without_kernels_is_no_hardware_failure",
                                    "list:an_nvidia_driver_that_is_too_old"],
    "a hang": ["runner:a_hang_names_the_device_and_the_step_and_later_cases_run", "platform_faults:hangs",
               "killing:it_is_waited_for_once_and_not_before_every_later_step"],
    "a crash": ["runner:a_crash_or_an_early_exit_fails_that_case"],
    "SIGTERM": ["runner:an_interrupt_keeps_the_results_so_far", "killing:a_signal_still_ends_the_run_with_its_report",
                "lost_output:a_reader_that_stalls_cannot_keep_a_signal_from_ending_the_run"],
    "old errors": ["kernel_log:an_old_xid_is_history_unless_since_reaches_it",
                   "health:old_counts_and_links_that_were_down_warn_once", "health:states_that_fail_however_old_they_are"],
    "peer links down": ["health:old_counts_and_links_that_were_down_warn_once",
                        "health:links_that_are_down_fail_a_config_that_expects_them"],
    "no peers": ["links:a_pair_that_is_not_peers_warns_and_is_labelled", "links:one_device_has_no_peer"],
    "an empty interval": ["field_failures:no_output_has_nan_or_inf"],
    "small blocks": ["links:rates_are_by_size_and_the_largest_is_the_headline"],
    "bad config space": ["inspection:a_short_empty_or_looping_config_space_is_unknown"],
    "log and JSON": ["rvs_defects_command:33_the_log_and_the_json_are_both_whole_and_only_the_log_is_appended",
                     "rvs_defects_command:33_both_are_whole_after_an_early_stop"],
    "a missing symbol": ["conformance_suite:a_missing_symbol_skips_its_cases_by_name",
                         "vendor_telemetry:a_missing_symbol_costs_only_its_readings"],
    "a stale list entry": ["disabled_lists:unmatched_entries_are_counted_and_listed"],
    "a slow host": ["Unit_hipStreamQuery_WithPendingWork", "Unit_hipStreamWaitEvent_DifferentStreams",
                    "conformance_suite:blocking_launches_skip_the_cases_that_hold_a_stream"],
    "reused pool memory": ["Unit_hipMemPoolApi_Opportunistic", "conformance_suite:every_case_fails_by_a_check_of_its_own"],
    "a new generic target": ["arch:every_generic_target_that_can_be_built_is_embedded"],
}


class Table(unittest.TestCase):
    @unittest.skipUnless(SPEC.exists(), "the specification is not beside the project")
    def test_it_has_every_row(self):
        self.assertEqual(len(ROWS), len(re.findall(r"^\| (?!Situation)", SPEC.read_text(), re.M)))

    def test_every_test_that_it_names_exists(self):
        cases = "".join(path.read_text() for path in (ROOT / "src/conformance/cases").rglob("*.c"))
        for entry in (entry for entries in ROWS.values() for entry in entries):
            file, _, name = entry.rpartition(":")
            text = Path(__file__).with_name(f"test_{file}.py").read_text() if file else cases
            self.assertTrue((f"def test_{name}(" if file else f"({name},") in text, entry)


class EveryFormat(RvsTest):
    def run_with_all_outputs(self, actions, fake):
        self.junit, self.metrics, self.page = (self.folder / name for name in ("junit.xml", "metrics", "page.html"))
        files = ["--junit", self.junit, "--prometheus", self.metrics, "--html", self.page, "--results", self.results]
        output = self.run_rvs(actions, "-l", self.log, "-j", self.json, "-v", *files, fake=fake)
        self.data = json.loads(re.search(r'type="application/json"[^>]*>(.*?)</script>', self.page.read_text(), re.S)[1])
        return output

    def test_every_format_blames_that_gpu_and_no_other(self):
        fake = "devices=3 1:gemm@6=flip:0"
        output = self.run_with_all_outputs([gst("load", parallel=True)], fake)
        self.assertEqual(Run(output.status, "", "", self.results).codes, ["pass", "wrong-result", "pass"])
        self.assertEqual((output.status, set(re.findall(r"GPU:: +(\d+).*FALSE", self.log.read_text()))), (1, {"1001"}))
        verdicts = {record["gpu_index"]: record["pass"] for record in self.records("load") if "pass" in record}
        self.assertEqual(verdicts, {"0": "true", "1": "false", "2": "true"})
        self.assertEqual([len(case.findall("failure")) for case in ElementTree.parse(self.junit).iter("testcase")], [0, 1, 0])
        self.assertEqual(re.findall(r"^gpuvet_gpu_status\{.*\} (\d)", self.metrics.read_text(), re.M), ["0", "1", "0"])
        self.assertEqual([problem["sheet"]["device"]["index"] for problem in self.data["problems"]], [1])
        self.assertEqual(self.data["words"], "1 of 3 GPUs failed")
        screens = [self.gpuvet(name, self.config, "--platform", "fake", fake=fake).stdout for name in ("run", "check")]
        self.assertEqual(re.findall(r"^FAIL \[(\d)\]", screens[0], re.M), ["1"])
        self.assertEqual(re.findall(r"^\d +(PASS|FAIL) ", screens[1], re.M), ["PASS", "FAIL", "PASS"])

    def test_no_output_has_nan_or_inf(self):
        """Copies outlast many intervals; or all work is too short for the device's clock."""
        links = [small(module, block_size=65536, duration=50, log_interval=1, hot_calls=2) for module in ("pebb", "pbqt")]
        rest = [gst(), small("babel", array_size=4096), small("mem")]
        instant = " ".join(f"{call}=takes:0" for call in ("copy", "gemm", "memory_copy", "memory_pass", "stream_map", "stream_sum"))
        for actions, fake in ((links, "devices=2 copy=sleep:20"), (links + rest, f"devices=2 {instant}")):
            output = self.run_with_all_outputs(actions, fake)
            screens = [self.gpuvet(name, self.config, "--platform", "fake", fake=fake).stdout for name in ("run", "check")]
            files = [path.read_text() for path in (self.log, self.json, self.results, self.junit, self.metrics)]
            self.assertIn("GB/s", screens[0])
            for text in (output.all, *screens, *files, json.dumps(self.data), self.gpuvet("report", self.results).stdout):
                self.assertEqual(re.findall(r"(?im)^.{0,200}\b(?:nan|inf|infinity)\b", text.replace(str(self.folder), "")), [])


class Models(CheckTest):
    def test_partitions_are_judged_apart_and_against_their_equals(self):
        fake = "devices=3 partitions=3 counters=fail"
        run = self.check("--only", "gemm-fp16", fake=f"{fake} 2:gemm@5=flip:0")
        self.assertEqual(run.faults, [(2, "wrong-result")])
        self.assertEqual(len({device["serialNumber"] for device in run.start["dutInfo"]["hardwareInfos"]}), 3)
        self.assertEqual([step.health["totals"] for step in run.steps[:3]], 3 * [{}])
        for size, is_compared in (("", True), ("2:identify=units:1", False)):
            run = self.check("--only", "memory-rate", fake=f"{fake} 2:stream_map=takes:2 {size}")
            self.assertEqual((run.status, "its siblings" in run.text), (0, is_compared), run)

    def test_a_model_in_no_table_is_held_to_its_own_properties(self):
        for name, fault, code in [
            ("memory-rate", "", "pass"),
            ("memory-rate", "stream_map=takes:2", "below-floor"),
            ("gemm-fp32", "", "pass"),
            ("gemm-fp32", "gemm@2=flip:30", "wrong-result"),
        ]:
            run = self.check("--only", name, fake=f"identify=gfx:1999 memory_speed=28 clock=20 {fault}")
            self.assertEqual(run.codes, ["pass", code], run)


@needs_amd
class AmdPlugin(FakeHostTest):
    """On the runtime of tests/conformance/idle_hip.c, which computes nothing."""

    def step_of(self, each, architecture, **variables):
        self.variables.update(LD_LIBRARY_PATH=str(BUILD / "idle-hip"), IDLE_HIP_ARCH=architecture, **variables)
        self.config.write_text(config_text([each]))
        done = self.gpuvet("run", self.config, "--platform", "amd", "--devices", "0", "--results", self.results)
        return Run(done.returncode, done.stdout, done.stderr, self.results).step

    def test_an_apu_takes_less_than_the_host_and_the_cgroup_allow(self):
        self.put("proc/self/cgroup", "0::/job\n")
        for host_mib, group_mib in ((16, 1024), (1024, 8)):
            self.put("proc/meminfo", f"MemTotal: {host_mib << 10} kB\nMemAvailable: {host_mib << 10} kB\n")
            self.put("sys/fs/cgroup/job/memory.max", f"{group_mib << 20}\n")
            step = self.step_of(action("mem"), "gfx942", IDLE_HIP_APU="1")
            self.assertEqual(step.measurements.get("bytes_tested"), min(host_mib, group_mib) << 19, step)

    def test_an_architecture_without_kernels_is_no_hardware_failure(self):
        step = self.step_of(gst(), "gfx1999")
        self.assertEqual((step.verdict, step.code), ("error", "not-built"))
        self.assertRegex(step.message, r"^no embedded kernel suits gfx1999 with driver \S.*$")
        self.assertIn("build gpuvet again", step.outcome["nextStep"])
