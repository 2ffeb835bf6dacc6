"""pebb and pbqt. The classes that name no fake platform also run on GPUs."""

import itertools
import os
from unittest import mock

from harness import ProgramTest, action

MB = 1_000_000
BENCH = dict(transfer_method="transferbench", subexecutor=4)


def pebb(**keys):
    return action("pebb", **{"duration": 0, "block_size": MB, **keys})


def pbqt(**keys):
    return action("pbqt", **{"duration": 0, "block_size": MB, **keys})


def every_kind_of_transfer():
    ways = [dict(host_to_device=a, device_to_host=b) for a, b in itertools.product((True, False), repeat=2)]
    ends = [("cpu", "gpu"), ("gpu", "cpu"), ("cpu", "null"), ("null", "cpu"), ("gpu", "gpu"), ("null", "gpu")]
    sweep = dict(block_size=[1, 1000, 70_001, MB], hot_calls=5, warm_calls=2)
    alone = dict(a2a_local=1, device_index=0, **sweep)
    return [
        *(pebb(executor=by, **way, **sweep) for by in ("dma", "gfx") for way in ways),
        *(
            pebb(source_memory=a, destination_memory=b, gfx_unroll=depth, device_to_host=depth > 4, **BENCH)
            for (a, b), depth in zip(ends, (1, 2, 3, 4, 7, 8))
        ),
        *(pbqt(executor=by, bidirectional=by == "gfx", **alone) for by in ("dma", "gfx")),
        *(pbqt(transferbench_test="alltoall", a2a_mode=mode, a2a_local=1, **BENCH) for mode in range(3)),
    ]


class RealTransfers(ProgramTest):
    def test_every_kind_passes(self):
        run = self.run_actions(every_kind_of_transfer(), "--devices", "0")
        self.assertEqual(set(run.codes), {"pass"}, run)
        self.assertEqual({size for _, _, size in run.steps[0].links}, {16, 1008, 70_016, MB})

    def test_every_kind_finds_an_injected_bit(self):
        for step in self.run_actions(every_kind_of_transfer(), "--devices", "0", "--inject", "bitflip").steps:
            self.assertEqual((step.code, step.evidence["wrong_words"]), ("corrupt-transfer", 1), step)

    def test_one_device_has_no_peer(self):
        run = self.run_actions([pbqt(), pebb()], "--devices", "0")
        self.assertEqual((run.status, run.codes), (0, ["unsupported", "pass"]))
        self.assertIn("only one device", run.steps[0].message)

    def test_blocks_that_cannot_fit(self):
        run = self.run_actions([pebb(block_size=2**40), pbqt(block_size=2**40, a2a_local=1)])
        self.assertEqual((run.status, set(run.codes)), (2, {"out-of-memory"}))


class HostLinks(ProgramTest):
    def test_rates_are_by_size_and_the_largest_is_the_headline(self):
        run = self.run_actions([pebb(block_size=[20 * MB, 10_000], device_to_host=False)], fake="")
        self.assertEqual(run.step.links.keys(), {("cpu0", "gpu0", 10_000), ("cpu0", "gpu0", 20 * MB)})
        self.assertAlmostEqual(run.step.links["cpu0", "gpu0", 10_000], 0.01)
        self.assertIn("cpu0 to gpu0 (PCIe 4 x16): 20.0 GB/s (63% of 32)", run.stdout)
        self.assertNotRegex(run.stdout, "warning|nan|inf")

    def test_a_matrix_of_nodes_and_devices(self):
        with mock.patch.dict(os.environ, HWLOC_SYNTHETIC="pack:2 [numa(memory=1GB)] pu:1"):
            run = self.run_actions([pebb(parallel=True)], fake="devices=2 1:copy=takes:2")
        table = run.stdout.split("to each column\n")[1].splitlines()[:5]
        self.assertEqual(
            [" ".join(line.split()) for line in table],
            ["cpu0 cpu1 gpu0 gpu1", "cpu0 - - 1.0 0.5", "cpu1 - - 1.0 0.5", "gpu0 1.0 1.0 - -", "gpu1 0.5 0.5 - -"],
        )
        self.assertIn("[1] action: best_rate is 0.5 GB/s", run.stderr)

    def test_any_one_copy_that_is_wrong_or_lost_fails(self):
        keys = dict(block_size=[10_000, 40_000], hot_calls=6, device_to_host=False)
        for call, fault in itertools.product(range(1, 15), ("flip", "skip")):
            run = self.run_actions([pebb(**keys)], fake=f"copy@{call}={fault}")
            self.assertEqual((run.status, run.step.code), (1, "corrupt-transfer"), (call, fault))

    def test_a_corrupted_transfer_is_placed(self):
        keys = dict(block_size=[10_000, 40_000], hot_calls=4, host_to_device=False)
        for fake, by in (("copy@4=flip", "dma"), ("memory_copy@4=flip", "gfx")):
            evidence = self.run_actions([pebb(executor=by, **keys)], fake=fake).step.evidence
            self.assertEqual(
                [evidence[key] for key in ("source", "destination", "block_bytes", "offset", "lanes")],
                ["gpu0", "cpu0", 10_000, hex(20_000), "bit 22 x1"],
            )

    def test_a_downgraded_link_fails_however_light_the_load(self):
        keys = dict(device_to_host=False)
        few_blocks = pebb(block_size=20 * MB, source_memory="cpu", destination_memory="gpu", **BENCH, **keys)
        run = self.run_actions([pebb(**keys), pebb(block_size=20 * MB, **keys), few_blocks], fake="generation=2")
        self.assertEqual(run.codes, 3 * ["link-fault"])
        self.assertIn("under load the link is PCIe 2 x16, though it is capable of 4 x16", run.stdout)

    def test_a_link_that_a_light_load_leaves_asleep_is_no_fault(self):
        light = pebb(source_memory="cpu", destination_memory="null", device_to_host=False, **BENCH)
        run = self.run_actions([light], fake=f"generation=1 link_wakes={4 << 20}")
        self.assertEqual((run.codes, "warning" in run.stdout), (["pass"], False), run)
        self.assertIn("PCIe 1 x16", run.stdout)

    def test_ends_without_transferbench_warn(self):
        self.assertIn("source_memory and destination_memory are ignored", self.run_actions([pebb(source_memory="gpu")], fake="").stderr)

    def test_a_slow_link_warns_and_a_floor_fails_it(self):
        keys = dict(block_size=20 * MB, device_to_host=False)
        run = self.run_actions([pebb(**keys), pebb(min_share=0.5, **keys)], fake="copy=takes:3")
        self.assertEqual(run.codes, ["pass", "below-floor"])
        self.assertIn("warning: cpu0 to gpu0 moved only 6.67 GB/s (21% of 32)", run.stdout)

    def test_a_floor_spares_a_far_node(self):
        keys = dict(block_size=20 * MB, device_to_host=False, hot_calls=1, warm_calls=0, min_share=0.5)
        with mock.patch.dict(os.environ, HWLOC_SYNTHETIC="pack:2 [numa(memory=1GB)] pu:1"):
            for slow, code in (("copy@1-2", "pass"), ("copy@3-4", "pass"), ("copy", "below-floor")):
                step = self.run_actions([pebb(**keys)], fake=f"{slow}=takes:2").step
                self.assertEqual((step.code, round(min(step.links.values()))), (code, 10), slow)

    def test_all_block_sizes_are_the_default_ones(self):
        run = self.run_actions([pebb(block_size=size, device_to_host=False) for size in ("all", None)], fake="")
        self.assertEqual(run.steps[0].links.keys(), run.steps[1].links.keys())
        self.assertGreater(len(run.steps[0].links), 1)

    def test_link_type(self):
        run = self.run_actions([pebb(link_type=2), pebb(link_type=4)], fake="")
        self.assertEqual(run.codes, ["pass", "unsupported"])

    def test_the_schedule_is_rvs_s(self):
        keys = dict(count=0, wait=10**9, device="1000 1001", device_index="1 2")
        self.assertEqual(self.run_actions([pebb(**keys)], fake="devices=3").step.device, 1)

    def test_sweeps_repeat_for_the_duration(self):
        run = self.run_actions([pebb(duration=400, log_interval=1)], fake="copy=sleep:2")
        self.assertGreater(len(run.step.samples), 1)
        run = self.run_actions([pebb(hot_calls=10**12)], "--duration", "50ms", fake="")
        self.assertEqual(run.status, 0)

    def test_a_device_that_fails_or_hangs_does_not_hold_up_the_others(self):
        for fault, code in (("fail", "out-of-memory"), ("hang", "hang")):
            fake = f"devices=3 1:allocate@2={fault}"
            run = self.run_actions([pebb(parallel=True)], "--hang-timeout", "1s", fake=fake)
            self.assertEqual(run.codes, ["pass", code, "pass"])


class PeerLinks(ProgramTest):
    def run_pbqt(self, *flags, fake="", **keys):
        self.last = self.run_actions([pbqt(**keys)], *flags, fake=f"devices=3 {fake}")
        return " ".join(sorted({a[3:] + b[3:] for step in self.last.steps for a, b, _ in step.links}))

    def test_which_pairs_are_measured(self):
        all_to_all = dict(transferbench_test="alltoall", device=1000, peers=1001, **BENCH)
        self.assertEqual(self.run_pbqt(), "01 02 10 12 20 21")
        self.assertEqual(self.run_pbqt(parallel=True, use_remote_read=1), "01 02 10 12 20 21")
        self.assertEqual(self.run_pbqt(device=1000, peers=1002), "02")
        self.assertEqual(self.run_pbqt(device=1000, peers=1002, bidirectional=True), "02 20")
        self.assertEqual(self.run_pbqt(peer_deviceid=29858), "01 21")
        self.assertEqual(self.run_pbqt("--devices", "0,2", peers="1001 1002"), "02")
        self.assertEqual(self.run_pbqt(**all_to_all), "01 02 10 12 20 21")
        self.assertEqual(self.run_pbqt(a2a_num_gpus=2, a2a_local=1, **all_to_all), "00 01 10 11")
        self.assertEqual(self.run_pbqt(fake="0:connect/2=far", **all_to_all), "01 10 12 20 21")
        self.assertEqual(self.run_pbqt(fake="connect=far", a2a_direct=0, **all_to_all), "01 02 10 12 20 21")
        self.assertEqual(self.last.status, 0)

    def test_who_drives_the_copy(self):
        for pulls, rate in ((0, 1), (1, 0.25)):
            self.run_pbqt(fake="1:copy=takes:4", device=1000, peers=1001, use_remote_read=pulls)
            self.assertAlmostEqual(self.last.step.links["gpu0", "gpu1", MB], rate)

    def test_a_pair_that_is_not_peers_warns_and_is_labelled(self):
        self.run_pbqt(fake="0:connect/2=none", executor="gfx")
        self.assertEqual(self.last.status, 0)
        self.assertIn("warning: gpu2 and gpu0 are not peers", self.last.stdout)
        self.assertRegex(self.last.stdout, r"gpu0 +- +1.0 +\*1.0\n")
        self.assertIn("gpu0 to gpu2 (through the host)", self.last.stdout)

    def test_an_all_to_all_says_which_pairs_it_leaves_out(self):
        self.run_pbqt(fake="0:connect/2=none", transferbench_test="alltoall")
        self.assertIn("warning: gpu2 and gpu0 are not peers, so no copy between them is tested", self.last.stdout)

    def test_it_fails_if_the_config_expects_them_to_be(self):
        for keys in (dict(peers="1000 1001 1002"), dict(require_peers=True, test_bandwidth=False)):
            self.run_pbqt(fake="0:connect/2=none", **keys)
            self.assertEqual(self.last.codes, ["not-peers", "pass", "not-peers"])

    def test_asking_without_copying(self):
        self.assertEqual(self.run_pbqt(fake="2:connect=none", test_bandwidth=False), "")
        self.assertEqual(self.last.codes, ["pass", "pass", "unsupported"])
        self.assertIn("gpu0 and gpu1 are peers (xGMI)", self.last.stdout)

    def test_a_listed_peer_that_is_absent(self):
        self.run_pbqt(device=1000, peers="1001 77")
        self.assertEqual((self.last.status, self.last.step.code), (1, "device-missing"))

    def test_one_corrupted_link_fails_its_source_alone(self):
        self.run_pbqt(fake="1:copy@3=flip")
        self.assertEqual(self.last.codes, ["pass", "corrupt-transfer", "pass"])
        self.assertIn("from gpu1 to gpu2", self.last.steps[1].message)
        self.assertIn("--devices GPU-fake-0,GPU-fake-1,GPU-fake-2", self.last.steps[1].outcome["replay"])

    def test_one_slow_pair_warns(self):
        self.run_pbqt(fake="0:copy@3-4=takes:10", hot_calls=1, warm_calls=0)
        self.assertEqual(self.last.status, 0)
        self.assertIn("the link to gpu2 moved only 0.1 GB/s, where another like it moved 1", self.last.stdout)

    def test_pairs_that_share_a_pcie_link_are_judged_by_their_share(self):
        keys = dict(fake="connect=pcie copy=takes:2", block_size=20 * MB, min_share=0.5)
        for parallel, status in ((True, 0), (False, 1)):
            self.run_pbqt(parallel=parallel, **keys)
            self.assertEqual(self.last.status, status, self.last)


class BadKeys(ProgramTest):
    def test_they_are_refused(self):
        bad = [
            pebb(block_size=0),
            pebb(block_size=list(range(1, 66))),
            pebb(link_type=3),
            pebb(**BENCH),
            pebb(block_size=None, source_memory="cpu", **BENCH),
            pebb(source_memory="cpu", executor="dma", **BENCH),
            pbqt(transferbench_test="alltoall", a2a_mode=1, peers=5),
            pbqt(test_bandwidth=False, min_rate=100),
            action("mem", exclude=11),
            action("mem", exclude=list(range(11))),
            *(action("mem", max_memory=size) for size in ("96 megs", "1", "-1GiB", "nanMiB")),
            action("babel", num_iter=1),
            action("babel", min_share=50),
        ]
        run = self.run_actions(bad)
        self.assertEqual((run.status, run.errors, run.steps), (2, ["bad-input"] * len(bad), []))
