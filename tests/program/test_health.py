"""The health gates' rules, each with a fault planted in the fake platform's telemetry."""

import json
from pathlib import Path

from harness import GPUVET, ProgramTest, Run, action, config_text, gst

POWER_CAP, THERMAL, HARDWARE, POWER_BRAKE = 1, 2, 4, 8


def warnings(step):
    return [text for severity, text in step.logs if severity == "WARNING"]


class Counters(ProgramTest):
    def step_with(self, fake):
        return self.run_actions([gst()], fake=fake).step

    def test_a_healthy_device_passes_quietly_and_gives_its_totals(self):
        step = self.step_with("counters=ecc_lifetime_correctable:7 counters=remap_failed:nan")
        self.assertEqual((step.code, warnings(step), step.health["rises"]), ("pass", [], {}))
        self.assertEqual(step.health["totals"]["ecc_lifetime_correctable"], 7)
        self.assertNotIn("remap_failed", step.health["totals"])

    def test_rises_that_fail(self):
        for name, rise, code in [
            ("ecc_uncorrectable", 1, "ecc-error"),
            ("ecc_deferred", 1, "ecc-error"),
            ("thermal_ticks", 10**5, "slowdown"),
            ("pcie_replays", 40, "link-fault"),
            ("pcie_recoveries", 101, "link-fault"),
            ("pcie_naks_sent", 101, "link-fault"),
            ("pcie_naks_received", 101, "link-fault"),
            ("peer_links_down", 1, "link-fault"),
            ("peer_link_correctable", 10**6, "link-fault"),
            ("peer_link_uncorrectable", 1, "link-fault"),
            ("peer_link_recoveries", 1, "link-fault"),
        ]:
            with self.subTest(name):
                run = self.run_actions([gst()], fake=f"counters@1={name}:3 counters={name}:{3 + rise}")
                step = run.step
                self.assertEqual((run.status, step.code, step.health["rises"]), (1, code, {name: rise}))
                self.assertEqual([step.evidence[f"{name}_{end}"] for end in ("before", "after")], [3, 3 + rise])
                self.assertTrue(step.outcome["nextStep"] and step.outcome["replay"])

    def test_rises_that_only_warn(self):
        for name, rise in [
            ("ecc_correctable", 10**6),
            ("rows_remapped", 1),
            ("pages_retired", 1),
            ("power_limit_cut_w", 100),
            ("thermal_ticks", 10),
            ("pcie_replays", 15),
            ("pcie_naks_sent", 100),
            ("peer_link_correctable", 99),
            ("peer_link_replays", 10**6),
        ]:
            with self.subTest(name):
                step = self.step_with(f"counters@2-={name}:{rise}")
                self.assertEqual((step.code, len(warnings(step))), ("pass", 1))
                self.assertIn(f"from 0 to {rise}", warnings(step)[0])

    def test_states_that_fail_however_old_they_are(self):
        for state, code in [
            ("remap_pending:1", "reset-needed"),
            ("pages_pending:2", "reset-needed"),
            ("reset_requested:1", "reset-needed"),
            ("remap_failed:1 counters=remap_pending:1", "memory-worn-out"),
            ("pages_retired:101", "memory-worn-out"),
            ("pages_unreservable:1", "memory-worn-out"),
            ("pages_still_failing:1", "memory-worn-out"),
            ("sram_worn_out:1", "memory-worn-out"),
            ("memory_unrepairable:1", "memory-worn-out"),
            ("gpu_lost:1", "gpu-missing"),
        ]:
            with self.subTest(state):
                run = self.run_actions([gst("a"), gst("b")], fake=f"counters={state}")
                self.assertEqual((run.status, run.codes), (1, [code, code]))

    def test_old_counts_and_links_that_were_down_warn_once(self):
        for name in ("ecc_uncorrectable", "ecc_off", "rows_remapped", "power_limit_cut_w", "peer_links_down"):
            with self.subTest(name):
                run = self.run_actions([gst("a"), gst("b")], fake=f"counters={name}:1")
                self.assertEqual((run.status, [len(warnings(step)) for step in run.steps]), (0, [1, 0]))
                self.assertIn(name, warnings(run.steps[0])[0])

    def test_links_that_are_down_fail_a_config_that_expects_them(self):
        pair = action("pbqt", device=1000, peers=1001, duration=0, block_size=100_000)
        run = self.run_actions([pair], fake="devices=2 counters=peer_links_down:7 connect=none")
        self.assertEqual((run.status, run.codes), (1, ["not-peers"]))

    def test_a_device_near_its_page_limit_warns(self):
        self.assertIn("plan an RMA", str(warnings(self.step_with("counters=pages_retired:90"))))

    def test_a_count_that_a_reset_cleared_is_judged_from_zero(self):
        for now, code in ((0, "pass"), (2, "ecc-error")):
            fake = f"counters@1=ecc_uncorrectable:5 counters=ecc_uncorrectable:{now}"
            self.assertEqual(self.step_with(fake).code, code)

    def test_only_the_faulty_device_fails_and_only_once(self):
        actions = [gst("a", parallel=True), gst("b", parallel=True)]
        run = self.run_actions(actions, fake="devices=3 1:counters@2-=ecc_uncorrectable:1")
        self.assertEqual(run.codes, ["pass", "ecc-error", "pass"] + 3 * ["pass"])

    def test_a_step_that_failed_anyway_keeps_its_code_and_gains_the_evidence(self):
        for fault, code in (("flip:3", "wrong-result"), ("crash", "crash"), ("hang", "hang")):
            flags = ["--hang-timeout", "1s"] if fault == "hang" else []
            fake = f"gemm@5={fault} counters@2-=ecc_uncorrectable:2"
            step = self.run_actions([gst()], *flags, fake=fake).step
            self.assertEqual((step.code, step.evidence["ecc_uncorrectable_after"]), (code, 2))
            self.assertIn("uncorrectable ECC errors", step.message)

    def test_a_new_fault_outranks_an_error_or_a_skip(self):
        for fault in ("open=fail", "plan=unsupported"):
            self.assertEqual(self.step_with(f"{fault} counters@2-=ecc_uncorrectable:1").code, "ecc-error")

    def test_a_peer_that_ran_no_step_is_judged_too(self):
        pair = action("pbqt", device=1000, peers=1001, duration=0, block_size=100_000)
        run = self.run_actions([pair], fake="devices=2 1:counters@2-=peer_link_recoveries:1")
        self.assertEqual([(step.device, step.code) for step in run.steps], [(0, "pass"), (1, "link-fault")])

    def test_conformance_cases_are_gated_as_a_batch(self):
        command = ["test", "Fake_Data", "--platform", "fake", "--results", self.results]
        for fake, status in (("", 0), ("counters@2-=ecc_uncorrectable:1", 1)):
            done = self.gpuvet(*command, fake=fake)
            run = Run(done.returncode, done.stdout, done.stderr, self.results)
            self.assertEqual((run.status, run.codes.count("ecc-error")), (status, status))

    def test_rvs_shows_a_fault_that_belongs_to_no_action(self):
        pair = action("pbqt", device=1000, peers=1001, duration=0, block_size=100_000)
        self.config.write_text(config_text([pair]))
        fake = "devices=2 1:counters@2-=peer_link_recoveries:1"
        done = self.gpuvet("-c", self.config, "--platform", "fake", fake=fake, program=Path(GPUVET).with_name("rvs"))
        self.assertEqual(done.returncode, 1)
        self.assertIn("recoveries of peer links", done.stdout + done.stderr)
        self.assertIn("FAIL", done.stdout)


class Silence(ProgramTest):
    def test_counters_that_never_answer_are_unknown_and_say_so(self):
        step = self.run_actions([gst()], fake="counters=fail sensors=fail").step
        self.assertEqual((step.code, step.health["totals"], step.sensors), ("pass", {}, []))
        self.assertEqual(step.samples[0]["metadata"], {})
        self.assertEqual(warnings(step), ["no health counter of this device can be read"])

    def test_counters_that_stop_answering_are_an_error_unless_by_chance(self):
        for calls, code in (("2-", "health-unknown"), ("2", "pass")):
            self.assertEqual(self.run_actions([gst()], fake=f"counters@{calls}=fail").step.code, code)

    def test_a_refused_first_reading_hides_no_error(self):
        for refused, first_count, code in (("1", 3, "ecc-error"), ("1-2", 3, "health-unknown"), ("1-2", 99, "pass")):
            fake = f"counters@{refused}=fail counters@{first_count}-=ecc_uncorrectable:5"
            self.assertEqual(self.run_actions([gst()], fake=fake).step.code, code, fake)

    def test_a_counter_that_answers_late_is_judged_then(self):
        for name, code in (("ecc_uncorrectable", "health-unknown"), ("rows_remapped", "pass")):
            step = self.run_actions([gst()], fake=f"counters@1={name}:nan counters={name}:5").step
            self.assertEqual(step.code, code)
            self.assertIn(f"({name} 5), which may be new", step.message + str(warnings(step)))

    def test_a_device_that_stops_the_monitor_is_an_error_and_the_others_are_still_judged(self):
        for fault in ("sensors=crash", "counters=exit", "counters@2=crash", "counters@2=hang"):
            with self.subTest(fault):
                flags = ["--hang-timeout", "2s"] if "hang" in fault else []
                fake = f"devices=3 0:{fault} 2:counters@2-=ecc_uncorrectable:1"
                run = self.run_actions([gst()], *flags, fake=fake)
                self.assertEqual(run.codes, ["health-unknown", "pass", "ecc-error"])

    def test_an_interrupt_does_not_wait_for_a_hung_monitor(self):
        process = self.start([gst()], "--hang-timeout", "1h", fake="counters=hang")
        self.wait_for_results("testStepStart")
        process.terminate()
        self.assertEqual(self.finish(process).codes, ["interrupted"])


class Slowdown(ProgramTest):
    variables = {}

    def environment(self, fake=""):
        return {**super().environment(fake), **self.variables}

    def test_a_lasting_slowdown_fails_even_the_shortest_step(self):
        for reason, name in ((THERMAL, "thermal"), (HARDWARE, "hardware"), (POWER_BRAKE, "power brake")):
            step = self.run_actions([gst()], fake=f"sensors=throttle:{reason + POWER_CAP}").step
            self.assertEqual((step.code, step.evidence["slowdown"]), ("slowdown", name))

    def test_the_power_cap_and_a_blip_pass(self):
        for fake in (f"sensors=throttle:{POWER_CAP}", f"sensors@1=throttle:{HARDWARE}"):
            step = self.run_actions([gst()], fake=fake).step
            self.assertEqual((step.code, warnings(step)), ("pass", []))

    def test_a_slowdown_that_comes_and_goes_fails(self):
        flags = " ".join(f"sensors@{n}-{n + 2}=throttle:{THERMAL}" for n in (1, 5, 9))
        # The step lasts until the monitor has taken those readings.
        gate = self.folder / "read"
        self.variables = {"GPUVET_FAKE_SHELL": f"echo >> {gate}; until [ $(wc -l < {gate}) = 2 ]; do sleep 0.05; done"}
        step = self.run_actions([gst()], fake=f"{flags} sensors@13=shell open=shell").step
        self.assertEqual(step.code, "slowdown")

    def test_flags_that_fall_silent_warn(self):
        gate = self.folder / "read"
        self.variables = {"GPUVET_FAKE_SHELL": f"echo >> {gate}; until [ $(wc -l < {gate}) = 2 ]; do sleep 0.05; done"}
        for readings, warns in ((["2-"], True), ([2, 4, 6, 8], False)):
            gate.write_text("")
            fake = "".join(f"sensors@{each}=throttle:nan " for each in readings) + "sensors@9=shell open=shell"
            step = self.run_actions([gst()], fake=fake).step
            self.assertEqual("the throttle state went unread" in str(warnings(step)), warns)


class Series(ProgramTest):
    def test_every_known_sensor_is_recorded(self):
        step = self.run_actions([gst()], fake=f"sensors=fan:nan sensors=throttle:{POWER_CAP}").step
        self.assertEqual(
            step.sensors[0]["metadata"],
            dict(
                powerW=300,
                temperatureC=60,
                clockMHz=1500,
                edgeTemperatureC=50,
                memoryTemperatureC=55,
                memoryClockMHz=1200,
                powerLimitW=500,
                throttleReasons=["power-cap"],
            ),
        )

    def test_a_day_of_eight_gpus_fits_in_100_mb(self):
        run = self.run_actions([gst()], fake=f"sensors=throttle:{POWER_CAP}")
        line = next(line for line in run.lines if "powerLimitW" in str(line))
        elements = 8 * (300 + 24 * 3600 // 10)
        self.assertLess(elements * len(json.dumps(line)), 100e6)
