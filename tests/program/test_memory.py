"""mem and babel. The classes that name no fake platform also run on GPUs."""

import itertools

from harness import PLATFORM, ProgramTest, action

ON_GPU = PLATFORM != "cpu"
KERNELS = "read write copy mul add triad dot".split()
ALL_TESTS = set(range(1, 12))
# The fake platform's second allocation is the memory under test.
OFFSET = 0x12340


def mem(**keys):
    return action("mem", **{"max_memory": "256KiB", "fade_time": 0, **keys})


def babel(**keys):
    return action("babel", **{"array_size": 10_001, "num_iter": 3, **keys})


def only(*tests):
    return dict(exclude=[test - 1 for test in sorted(ALL_TESTS - set(tests))])


class Mem(ProgramTest):
    def test_healthy_memory_passes_all_eleven(self):
        size = (1 << 30 if ON_GPU else 1 << 20) + 4096
        keys = dict(max_memory=size, num_passes=20, num_iter=21, mem_blocks=1, thrds_per_blk=100)
        run = self.run_actions([mem(**keys), mem(mapped_memory=True, **only(3, 6, 11))])
        self.assertEqual(run.codes, ["pass", "pass"], run)
        self.assertEqual(run.steps[0].measurements["bytes_tested"], size)
        self.assertEqual(run.stdout.count("no errors in"), 11 + 3)
        self.assertIn("with 20 of 20 repeats", run.stdout)

    def test_every_test_finds_an_injected_bit(self):
        run = self.run_actions([mem(**only(test)) for test in ALL_TESTS], "--inject", "bitflip")
        for test, step in zip(ALL_TESTS, run.steps):
            self.assertEqual((step.code, step.evidence["failed_tests"]), ("memory-error", str(test)))
            self.assertEqual((step.evidence["wrong_words"], step.evidence["reread"]), (1, "the same"))
            self.assertEqual(int(step.evidence["flipped_bits"], 16).bit_count(), 1)


class FaultyCells(ProgramTest):
    def find(self, fault, fake="", **keys):
        run = self.run_actions([mem(**keys)], fake=f"allocate@2={fault}:{OFFSET} {fake}")
        self.assertEqual((run.status, run.step.code), (1, "memory-error"), run)
        self.evidence, self.stdout = run.step.evidence, run.stdout
        return {int(test) for test in self.evidence["failed_tests"].split()}

    def assert_at(self, offset, bit):
        self.assertEqual(int(self.evidence["offset"], 16), offset)
        self.assertEqual(int(self.evidence["flipped_bits"], 16), 1 << bit)
        self.assertEqual(self.evidence["lanes"], f"bit {bit} x1")
        self.assertEqual(self.evidence["ranges"], f"{offset:#x}-{offset + 15:#x}")

    def test_a_stuck_bit(self):
        self.assertLessEqual(ALL_TESTS - {9}, self.find("stuck"))
        self.assert_at(OFFSET, 70)
        self.assertEqual(self.evidence["reread"], "the same")

    def test_reads_do_not_come_from_a_cache(self):
        self.assertEqual(self.find("cached"), self.find("stuck"))
        unflushed = self.run_actions([mem()], fake=f"allocate@2=cached:{OFFSET} memory_copy=skip")
        self.assertEqual(unflushed.status, 0)

    def test_a_flip_after_the_write(self):
        for test in ALL_TESTS:
            self.assertEqual(self.find("flip", **only(test)), {test})
            self.assert_at(OFFSET, 70)

    def test_a_bad_read_of_a_good_cell(self):
        self.find("misread")
        self.assertEqual(self.evidence["reread"], "right")

    def test_a_bit_that_fades(self):
        self.assertEqual(self.find("fade", fade_time=150, **only(10)), {10})
        self.assert_at(OFFSET, 70)

    def test_two_addresses_that_alias(self):
        self.assertLessEqual({1, 2, 3, 5, 8}, self.find("alias"))
        self.find("alias", **only(2))
        self.assertEqual(int(self.evidence["offset"], 16), OFFSET)
        self.assertEqual(int(self.evidence["actual_bits"], 16) % 2**64, OFFSET + 4096)

    def test_a_write_that_disturbs_a_word_above_or_below(self):
        for fault, victim in (("raise_next", OFFSET + 1024), ("raise_last", OFFSET - 1024)):
            self.assertLessEqual({3, 4, 7}, self.find(fault, **only(3, 4, 7)))
            self.assert_at(victim, 0)

    def test_a_write_that_disturbs_its_neighbour(self):
        self.assertEqual(self.find("neighbour", **only(9)), {9})
        self.assert_at(OFFSET + 16, 0)

    def test_a_flood_is_a_short_report(self):
        self.assertEqual(self.find("dead", max_memory="4MiB"), ALL_TESTS)
        self.assertEqual(self.evidence["wrong_words"], (4 << 20) // 16)
        self.assertEqual(self.evidence["ranges"], "0x0-0x3fffff")
        self.assertIn("and 123 more", self.evidence["lanes"])
        self.assertLess(len(self.stdout), 6000)

    def test_a_fault_in_a_later_block_or_window_has_its_own_offset(self):
        fake = f"largest=65536 allocate@6=stuck:{0x340}"
        run = self.run_actions([mem(num_iter=50, **only(11))], fake=fake)
        self.assertEqual(run.step.evidence["offset"], hex(2 * 65536 + 0x340))

    def test_a_later_error_does_not_hide_wrong_words(self):
        self.assertEqual(self.find("stuck", fake="memory_pass@3=fail"), {1})

    def test_nor_does_an_interrupt(self):
        process = self.start([mem(fade_time=600_000)], fake=f"allocate@2=stuck:{OFFSET}")
        self.wait_until(lambda: "test 8" in process.stdout.readline().lower())
        process.terminate()
        self.assertEqual(self.finish(process).codes, ["memory-error"])

    def test_a_pass_that_does_not_run(self):
        for call in (1, 2, 9):
            run = self.run_actions([mem()], fake=f"memory_pass@{call}=skip")
            self.assertEqual((run.status, run.step.code), (1, "check-blind"))


class MemCoverage(ProgramTest):
    def bytes_tested(self, fake, **keys):
        run = self.run_actions([mem(**{"max_memory": None, **only(2), **keys})], fake=fake)
        return run.step.measurements.get("bytes_tested", run.step)

    def test_all_free_memory_whatever_mem_blocks_says(self):
        self.assertEqual(self.bytes_tested("memory=8388608 free=8000000", mem_blocks=1), 7999488)

    def test_smaller_blocks_are_taken_where_a_large_one_cannot_be_had(self):
        self.assertEqual(self.bytes_tested("memory=8388608 largest=1000000"), 8388608)

    def test_memory_that_another_process_holds_is_an_error(self):
        fake = "memory=85899345920 free=42949672960"
        step = self.bytes_tested(fake)
        self.assertEqual(step.code, "out-of-memory")
        self.assertIn("only 40.0 GiB is free of the device's 80.0 GiB", step.message)
        self.assertEqual(self.bytes_tested(fake, max_memory="1MiB"), 1 << 20)

    def test_memory_that_is_reported_but_cannot_be_had_is_an_error(self):
        step = self.bytes_tested("memory=8388608 largest=2097152 allocate@5-=fail")
        self.assertIn("only 2.0 MiB is free", step.message)
        self.assertEqual(self.bytes_tested("memory=8388608 allocate@2-=fail").code, "out-of-memory")

    def test_repeats_stop_at_the_duration(self):
        run = self.run_actions([mem(num_passes=10**15, num_iter=10**15, duration=50)], fake="")
        self.assertEqual(run.status, 0)
        self.assertEqual(len(run.stdout.split(" of 999999999999999 repeats")), 3)


class Babel(ProgramTest):
    def test_every_kernel_type_and_tuning_passes(self):
        size = 10_000_001 if ON_GPU else 10_001
        tunings = zip(
            itertools.product((1, 2), ("default", "zero_init", "gpu_norm_dist"), (False, True)),
            itertools.cycle(("none", "all", "read", "write", "all")),
            itertools.cycle(((1, 1, 1), (4, 2, 1024), (4, 4, 500), (3, 5, 64))),
        )
        run = self.run_actions(
            babel(
                array_size=size, test_type=kind, data_init=init, sustained=sustained, nontemporal=hint,
                dwords_per_lane=dwords, chunks_per_block=chunks, tb_size=threads,
            )
            for (kind, init, sustained), hint, (dwords, chunks, threads) in tunings
        )
        self.assertEqual(run.codes, ["pass"] * 12, run)
        for step in run.steps:
            self.assertEqual(step.measurements["results_checked"], 3 * 7)

    def test_tiny_arrays(self):
        run = self.run_actions([babel(array_size=size) for size in (1, 5, 255)])
        self.assertEqual(run.codes, ["pass"] * 3, run)

    def test_every_kernel_finds_an_injected_bit(self):
        actions = [babel(**{kernel: True}, data_init="gpu_norm_dist") for kernel in KERNELS]
        for step in self.run_actions(actions, "--inject", "bitflip").steps:
            self.assertEqual((step.code, step.evidence["wrong_words"]), ("memory-error", 1), step)

    def test_arrays_that_cannot_fit(self):
        run = self.run_actions([babel(array_size=2**53, test_type=2)])
        self.assertEqual((run.status, run.step.code), (2, "out-of-memory"))


class BabelOnFakeDevices(ProgramTest):
    # One array is 1 MB, so a call that takes 1 ms moves it at 1 GB/s.
    def run_babel(self, fake, **keys):
        return self.run_actions([babel(array_size=250_000, **keys)], fake=fake)

    def kernels(self, **keys):
        return [name[:-10] for name in self.run_babel("", **keys).step.measurements if "best" in name]

    def test_which_kernels_run(self):
        self.assertEqual(self.kernels(), KERNELS)
        self.assertEqual(self.kernels(dot=True, copy=True, read=False), ["copy", "dot"])
        self.assertEqual(self.kernels(dot=True, test_type=3), ["triad"])

    def test_rates_count_each_kernel_s_arrays_and_not_the_first_call(self):
        run = self.run_babel("memory_speed=4 stream_sum@1=takes:900 stream_sum@3=takes:3")
        best = [run.step.measurements[f"{kernel}_best_rate"] for kernel in KERNELS]
        self.assertEqual([round(rate, 6) for rate in best], [1, 1, 2, 2, 3, 3, 2])
        self.assertAlmostEqual(run.step.measurements["read_mean_rate"], 0.5)
        self.assertIn("triad best 3.0 GB/s (75.0% of the theoretical rate)", run.stdout)
        self.assertIn("copy,1907.349,", self.run_babel("", mibibytes=True, **{"o/p_csv": True}).stdout)

    def copy_a_large_array(self, fake, **keys):
        return self.run_actions([babel(array_size=8_500_000, copy=True, **keys)], fake=fake).step

    def test_the_fastest_block_is_found_unless_the_config_names_one(self):
        for fake, keys, rate in (
            ("best_block=128", {}, 68),
            ("best_block=1024", {}, 68),
            ("best_block=512 stream_map@3=takes:50", {}, 68),
            ("best_block=512", dict(tb_size=256), 34),
        ):
            step = self.copy_a_large_array(fake, **keys)
            self.assertAlmostEqual(step.measurements["copy_worst_rate"], rate, msg=fake)

    def test_a_wrong_result_in_a_trial_of_blocks_fails(self):
        self.assertEqual(self.copy_a_large_array("stream_map@9=flip").code, "memory-error")

    def test_floors(self):
        for fake, keys, code, warns in (
            ("memory_speed=4", {}, "pass", False),
            ("memory_speed=7", {}, "pass", True),
            ("memory_speed=7", dict(min_rate=2.9), "pass", False),
            ("memory_speed=4", dict(min_rate=3.1), "below-floor", False),
            ("memory_speed=4", dict(min_share=0.7), "pass", False),
            ("memory_speed=4", dict(min_share=0.8), "below-floor", False),
            ("", dict(min_share=0.1), "bad-input", False),
        ):
            run = self.run_babel(fake, triad=True, **keys)
            self.assertEqual((run.step.code, "warning" in run.stdout), (code, warns), (fake, keys))

    def test_a_device_far_below_its_siblings_warns(self):
        run = self.run_babel("devices=3 1:stream_map=takes:1.4 2:stream_map=takes:1.1", triad=True)
        self.assertEqual((run.status, run.stderr.count("warning")), (0, 1))
        self.assertIn("[1] action: triad_mean_rate is 2.1 GB/s, 25% below the 2.9", run.stderr)

    def test_a_call_that_is_wrong_or_does_nothing(self):
        for fake in ("stream_map@3=flip", "stream_map@3=skip", "stream_sum@3=skip"):
            run = self.run_babel(fake, add=True, read=True, data_init="zero_init")
            self.assertEqual((run.status, run.step.code), (1, "memory-error"), fake)
        self.assertEqual(self.run_babel("stream_reference=skip stream_sum=skip").step.code, "check-blind")

    def test_a_duration_replaces_the_count(self):
        run = self.run_babel("stream_map=sleep:20", copy=True, num_iter=10**9, duration=100)
        self.assertIn(run.step.measurements["results_checked"], range(2, 8))
