"""RVS's defects of the command line and the outputs, by number, each shown to be absent."""

import shutil
import signal

from harness import BUILD, GPUVET, config_text
from rvs_harness import RvsTest, small


class FalsePasses(RvsTest):
    def test_01_the_exit_status_follows_a_failure(self):
        output = self.run_rvs([small("gst", "fast", target_stress=10**9), small("gst")])
        self.assertEqual((output.status, output.verdicts), (1, ["FAIL", "PASS"]))

    def test_01_the_exit_status_follows_invalid_keys(self):
        actions = [small("gst", "a", alpha="x"), small("gst", "b"), small("edp", "c"), small("gst", "d")]
        output = self.run_rvs(actions)
        self.assertEqual(output.status, 2)
        self.assertEqual(
            output.rows, [("a", "GST", "FAIL"), ("b", "GST", "PASS"), ("c", "EDP", "FAIL"), ("d", "GST", "PASS")]
        )

    def test_01_the_exit_status_follows_gpus_that_are_not_there(self):
        self.assertEqual(self.run_rvs([small("gst", device=7)]).status, 1)
        self.assertEqual(self.run_rvs([small("gst")], fake="devices=0").status, 2)

    def test_01_a_filter_for_another_model_is_a_skip_and_no_pass(self):
        output = self.run_rvs([small("gst", deviceid=26720)], "-j", self.json)
        self.assertEqual((output.status, output.verdicts), (0, ["SKIP"]))
        self.assertEqual([list(record) for record in self.records("gst-1")], [["skipped"]])

    def test_02_nothing_to_do_is_no_success(self):
        for flags, text in [(["-s", "other"], "other"), (["-s", "0,1"], "position"), (["-s", ","], "--selectActions"), (["-n", 0], "from 1")]:
            self.assert_refused(self.run_rvs([small("gst")], *flags), text)
        output = self.rvs("-g", fake="devices=0")
        self.assertEqual(output.status, 2)
        self.assertTrue(output.stdout.endswith("\n\n\n No supported GPUs available.\n"))

    def test_02_a_misspelt_key_is_reported(self):
        output = self.run_rvs([small("gst", hotcalls=5)], "-q", "-d", 0)
        self.assertRegex(output.stderr, r'RVS-WARNING .*test.conf:\d+: .*"hotcalls".*hot_calls')

    def test_03_a_malformed_selection_selects_nothing(self):
        for choice in ("0,x", "-1", "1.5", ","):
            self.assert_refused(self.run_rvs([small("gst")], "-i", choice), "--indexes")
        output = self.run_rvs([small("gst", device_index="0 x")], fake="devices=2")
        self.assertEqual((output.status, output.verdicts), (2, ["FAIL"]))
        self.assertNotIn("met: TRUE", output.stdout)

    def test_03_the_flag_outranks_both_keys(self):
        for choice in (1, 1001):
            output = self.run_rvs([small("gst", device=1000, device_index=2)], "-i", choice, fake="devices=3")
            self.assertEqual((output.status, output.gpus_tested()), (0, [1001]))

    def test_03_an_absent_gpu_in_a_list_fails(self):
        for keys, flags in [({}, ["-i", "1000,1007"]), (dict(device_index="0 7"), [])]:
            output = self.run_rvs([small("gst", **keys)], *flags)
            self.assertEqual((output.status, output.verdicts, output.gpus_tested()), (1, ["FAIL"], [1000]))


class FalseAlarms(RvsTest):
    def install_theirs(self, root, *paths):
        for path in paths:
            file = root / "share" / "rocm-validation-suite" / "conf" / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(config_text([small("gst", path)]))

    def test_25_a_duration_below_the_ramp_is_no_error(self):
        long = dict(duration=10**9, ramp_interval=5000)
        actions = [small("gst", log_interval=10**6, target_stress=0.1, **long), small("iet", **long), small("tst", **long)]
        output = self.run_rvs(actions, "-t", 1)
        self.assertEqual((output.status, output.verdicts), (0, ["PASS"] * 3), output)

    def test_29_pbqt_on_one_gpu_does_not_fail(self):
        output = self.run_rvs([small("pbqt")])
        self.assertEqual((output.status, output.verdicts), (0, ["SKIP"]))
        self.assertRegex(output.stdout, "skipped: .*only one device")
        self.assertNotRegex(output.all, "(?i)fail|error")

    def test_29_rates_do_not_depend_on_hot_calls(self):
        for calls in (1, 8):
            output = self.run_rvs([small("pbqt", hot_calls=calls)], fake="devices=2")
            self.assertEqual(output.stdout.count("bidirectional: false 1.000 GBps"), 2)

    def test_29_progress_is_never_nan(self):
        output = self.run_rvs([small("pebb", duration=100, log_interval=1)], "-v", fake="copy=sleep:20")
        self.assertRegex(output.stdout, r"\] rate \d")
        self.assertNotRegex(output.stdout, r"\bnan\b|\binf\b")

    def test_32_levels_and_modules_run_on_any_card(self):
        self.install_theirs(self.rocm, "MI300X/pbqt_single.conf", "pbqt_single.conf", "MI300X/levels/rvs_level_1.conf")
        # The CPU is in no table, and two fake devices are a mix of models.
        for options in (dict(platform="cpu"), dict(fake="devices=2")):
            self.assert_refused(self.rvs("-m", "pbqt", "-s", "other", **options), "data/rvs/pbqt.conf")
            self.assert_refused(self.rvs("-r", 1, "-s", "other", **options), "data/rvs/level-1.conf")
        for flags, row in [(["-m", "pbqt"], ("pbqt", "PBQT", "SKIP")), (["-r", 1], ("gst-fp32", "GST", "PASS"))]:
            output = self.rvs(*flags, "-t", 0.01, platform="cpu")
            self.assertEqual((output.status, output.rows[-1]), (0, row), output)

    def test_32_a_listed_card_gets_its_installed_configs(self):
        names = ["MI300X/levels/rvs_level_4.conf", "MI300X/iet_stress.conf", "mem.conf", "rvs.conf"]
        self.install_theirs(self.rocm, *names, "MI300X/iet_single.conf", "iet_single.conf")
        for flags, name in zip((["-c", "unused", "-r", 4], ["-m", "iet", "-r", 4], ["-m", "mem"], []), names):
            self.assertEqual(self.rvs(*flags).rows, [(name, "GST", "PASS")])

    def test_32_an_installed_tree_finds_the_generic_configs(self):
        build, tree = BUILD, self.folder / "tree"
        (tree / "bin").mkdir(parents=True)
        (tree / "lib" / "gpuvet").mkdir(parents=True)
        program = shutil.copy(GPUVET, tree / "bin" / "rvs")
        shutil.copy(build / "plugins" / "fake.so", tree / "lib" / "gpuvet")
        shutil.copytree(build / "data", tree / "share" / "gpuvet")
        self.assertEqual(self.rvs("-m", "pbqt", program=program).rows, [("pbqt", "PBQT", "SKIP")])
        self.install_theirs(tree, "pbqt_single.conf")
        self.assertEqual(self.rvs("-m", "pbqt", program=program).rows, [("pbqt_single.conf", "GST", "PASS")])

    def test_32_listing_needs_no_config(self):
        output = self.rvs("-g", "-c", "absent.conf")
        self.assertEqual((output.status, output.stdout.count("Fake GPU")), (0, 1))


class Files(RvsTest):
    def test_33_json_strings_are_escaped(self):
        name = 'a "b" \\ \n\x1b[2J é'
        output = self.run_rvs([small("gst", name)], "-j", self.json)
        self.assertEqual(self.records(name)[0]["pass"], "true")
        self.assertNotIn("\x1b[2J", output.raw)

    def test_33_the_log_and_the_json_are_both_whole_and_only_the_log_is_appended(self):
        self.log = self.folder / "new folder; touch spoilt" / "$(touch spoilt)" / "rvs.log"
        expected = ""
        for flags in ([], ["-a"]):
            output = self.run_rvs([small("gst"), small("babel")], "-l", self.log, "-j", self.json, *flags)
            expected += output.stdout[output.stdout.index("[RESULT]") : output.stdout.index("+==")]
            self.assertEqual(self.log.read_text(), expected)
            self.assertEqual(len(self.records("gst-1")), 1)
        self.assertFalse((self.folder / "spoilt").exists())
        self.run_rvs([small("gst")], "-l", self.log)
        self.assertEqual(self.log.read_text().count("Action name"), 1)

    def stop_early(self, number):
        self.log.unlink(missing_ok=True)
        actions = [small("gst", "first"), small("gst", "endless", duration=10**9), small("gst", "last")]
        process = self.launch(*self.write_config(actions), "-l", self.log, "-j", self.json, fake="gemm=sleep:1")
        self.wait_until(lambda: self.log.exists() and "[endless] [GPU" in self.log.read_text())
        process.send_signal(number)
        output = self.collect(process)
        self.assertEqual(self.records("first")[0]["pass"], "true")
        self.assertTrue(self.log.read_text().endswith("\n"))
        return output

    def test_33_both_are_whole_after_an_early_stop(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            output = self.stop_early(number)
            self.assertEqual((output.status, output.verdicts), (128 + number, ["PASS", "FAIL"]))
            self.assertEqual(self.records("endless")[0]["pass"], "false")
            self.assertIn(self.log.read_text(), output.stdout)

    def test_33_a_killed_run_leaves_json_that_parses_and_is_no_pass(self):
        self.stop_early(signal.SIGKILL)
        self.assertEqual(self.records("(run)")[0]["pass"], "false")

    def test_33_both_are_whole_after_a_hang(self):
        flags = ["-l", self.log, "-j", self.json, "--hang-timeout", "3s"]
        output = self.run_rvs([small("babel")], *flags, fake="stream_map@3=hang")
        self.assertEqual((output.status, output.verdicts), (1, ["FAIL"]))
        self.assertRegex(self.records("babel-1")[0]["err"], "^hang: ")
        self.assertIn("hang: ", self.log.read_text())
