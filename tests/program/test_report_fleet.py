"""Slow, regressed and odd GPUs among many."""

import re

from reporting import ReportTest, load


class Suspects(ReportTest):
    def suspects(self, *arguments):
        return re.findall("^SUSPECT (.*?): (.*?): (.*)", self.report(*arguments, status=0).stdout, re.M)

    def test_slow_gpus_are_found_and_a_fast_one_is_not(self):
        factors = {(7, 3): 0.93, (40, 0): 0.5, (41, 1): 1.2}
        fleet = self.save_fleet(self.record("devices=4"), 100, lambda *gpu: factors.get(gpu, 1))
        found = self.suspects(fleet)
        self.assertEqual([each[:2] for each in found], [("n40 GPU 0", "slow"), ("n7 GPU 3", "slow")])
        self.assertRegex(found[0][2], r"below its model's median by (49|50)\.\d% in load$")

    def test_a_fifth_of_the_fleet_cannot_hide_by_its_number(self):
        fleet = self.save_fleet(self.record(), 100, lambda node, gpu: 0.85 if node < 20 else 1)
        self.assertEqual({each[0] for each in self.suspects(fleet)}, {f"n{node} GPU 0" for node in range(20)})

    def test_small_differences_and_small_samples_raise_no_alarm(self):
        text = self.record()
        self.assertEqual(self.suspects(self.save_fleet(text, 2, lambda node, gpu: 1 + node)), [])
        self.assertEqual(self.suspects(self.save_fleet(text, 50, lambda node, gpu: 1 - 0.02 * (node == 3), 0)), [])

    def test_a_gpu_counts_once_with_its_latest_rate(self):
        def slow_on(*nodes):
            return self.save_fleet(self.record(), 20, lambda node, gpu: 0.8 if node in nodes else 1)

        earlier = slow_on(1, 2).rename(self.folder / "earlier")
        found = self.suspects(slow_on(2, 3), earlier)
        self.assertEqual(sorted(each[0] for each in found), ["n2 GPU 0", "n3 GPU 0"])
        self.assertEqual([each[2].count("in load") for each in found], [1, 1])

    def test_models_are_compared_apart(self):
        text = self.record()
        fleet = self.save_fleet(text, 30, lambda node, gpu: 0.5 if node < 2 else 1)
        for node, (old, new) in enumerate([("Fake GPU", "Other GPU"), ('"units":2', '"units":1')]):
            path = fleet / f"n{node}.jsonl"
            path.write_text(path.read_text().replace(old, new).replace("96.00.1", "12.3"))
        self.assertEqual([suspect[:2] for suspect in self.suspects(fleet)], [("n1 GPU 0", "odd-units")])

    def test_a_rate_from_a_few_milliseconds_is_not_compared(self):
        self.run_actions([load()], fake="gemm=takes:1")
        self.assertNotIn("mean_rate", self.report(self.results, status=0).stdout)

    def test_odd_settings(self):
        fleet = self.save_fleet(self.record("devices=2"), 3, spread=0)
        for fake, expected in [
            ("1:board=firmware:7", ("odd GPU 1", "odd-firmware", "96.00.7, where 7 of the same model have 96.00.1")),
            ("board=driver:7", ("odd GPUs 0, 1", "odd-driver", "570.7, where 6 of the same model have 570.1")),
            ("0:identify=slot:8", ("odd GPU 0", "odd-link", "PCIe 4 x8, where 7 of the same model have PCIe 4 x16")),
            ("1:sensors=power_limit:350", ("odd GPU 1", "odd-power-limit", "350 W, where 7 of the same model have 500 W")),
            ("1:identify=units:1", ("odd GPU 1", "odd-units", "1 unit, where 7 of the same model have 2 units")),
        ]:
            with self.subTest(fake):
                self.save("odd", self.record(f"devices=2 {fake}"))
                self.assertEqual(self.suspects(fleet), [expected])

    def test_partitions_do_not_outvote_whole_gpus(self):
        fleet = self.save_fleet(self.record("devices=2"), 2, spread=0)
        self.save("odd", self.record("devices=8 partitions=4 units=1"))
        self.assertEqual([(where.split()[0], doubt) for where, doubt, _ in self.suspects(fleet)], [("odd", "odd-units")])

    def test_a_node_that_lacks_a_gpu(self):
        fleet = self.save_fleet(self.record("devices=2"), 3, spread=0)
        self.save("short", self.record("devices=1"))
        self.save("large", self.record("devices=3"))
        self.save("chosen", self.record("devices=2", flags=["--devices", "1"]))
        expected = ("short GPU 0", "odd-gpu-count", "1 to a node, where 6 of the same model have 2 to a node")
        self.assertEqual(self.suspects(fleet), [expected])

    def test_an_unknown_setting_is_not_odd(self):
        fleet = self.save_fleet(self.record(), 3, spread=0)
        self.save("blind", self.record("sensors=power_limit:nan"))
        self.assertEqual(self.suspects(fleet), [])


class Baseline(ReportTest):
    def setUp(self):
        super().setUp()
        self.text = self.record("devices=2")
        self.baseline = self.save_fleet(self.text, 20).rename(self.folder / "baseline")

    def test_the_same_rates_are_not_flagged(self):
        summary = self.report(self.save_fleet(self.text, 20), "--baseline", self.baseline, status=0).stdout
        self.assertNotIn("SUSPECT", summary)
        self.assertIn("The baseline has 1 of these 1 rates", summary)

    def test_a_fleet_that_is_all_slower_has_no_outlier_but_has_regressed(self):
        fleet = self.save_fleet(self.text, 20, lambda node, gpu: 0.9)
        summary = self.report(fleet, "--baseline", self.baseline, status=0).stdout
        (line,) = re.findall("^SUSPECT.*", summary, re.M)
        self.assertRegex(line, "and 28 more GPUs: regressed: load mean_rate is as low as .* median moved -10.0%")
        self.assertIn("40 GPUs suspect", summary)

    def test_a_baseline_that_compares_nothing_is_an_error(self):
        other = self.save("n1", self.text.replace("Fake GPU", "Other GPU"))
        self.assertIn("shares no rate", self.report(other, "--baseline", self.baseline, status=2).stdout)
        failed = self.save("n2", self.record("gemm@4=flip:3"))
        self.assertIn("no step in it passed", self.report(other, "--baseline", failed, status=2).stderr)
        self.assertIn("not a results file", self.report(other, "--baseline", self.config, status=2).stderr)
