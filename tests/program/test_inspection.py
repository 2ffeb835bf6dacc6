"""peqt, smqt, gpup, gm, pesm and rcqt."""

import contextlib
import os
import signal
import struct

from harness import CORPUS, ProgramTest, Run, action, gst, needs_corpus
from inspecting import BUDGET, EXPRESS, PackageTest, SysfsTest, config_space, gm, needs_dpkg, needs_rpm, peqt, smqt


def kill_children(test, process):
    """As the kernel does when it runs out of memory."""
    for pid in test.processes():
        if pid != process.pid:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


class Peqt(SysfsTest):
    def test_every_capability_in_order_with_no_context(self):
        step = self.inspect(action("peqt"), fake="open=fail")
        expected = {
            "atomic_op_128_CAS_completer": "FALSE",
            "atomic_op_32_completer": "TRUE",
            "atomic_op_64_completer": "TRUE",
            "atomic_op_routing": "TRUE",
            "bus_id": "A",
            "dev_serial_num": "01-23-45-67-89-ab-cd-ef",
            "device_id": "29857",
            "kernel_driver": "amdgpu",
            "link_cap_max_speed": "16 GT/s",
            "link_cap_max_width": "x16",
            "link_stat_cur_speed": "16 GT/s",
            "link_stat_neg_width": "x16",
            "slot_physical_num": "#7",
            "slot_pwr_limit_value": "75.000W",
            "vendor_id": "4098",
        }
        self.assertEqual((step.code, list(step.measurements.items())), ("pass", list(expected.items())))

    def test_power_budgets_leave_the_registers_as_they_were(self):
        step = self.inspect(peqt(D0_Maximum_Power_3_3V="", D0_Sustained_Power_12V=""))
        self.assertEqual(list(step.measurements.values()), ["9.900W", "NOT SUPPORTED"])
        self.assertEqual((self.card / "config").read_bytes(), config_space())

    def test_a_short_empty_or_looping_config_space_is_unknown(self):
        looping = config_space()
        struct.pack_into("<I", looping, 0x50, 0x5001)
        struct.pack_into("<I", looping, 0x100, 0x10010001)
        for space in (b"", config_space()[:64], config_space()[: EXPRESS + 6], looping, b"\xff" * 4096):
            (self.card / "config").write_bytes(space)
            step = self.inspect(peqt(atomic_op_routing="", dev_serial_num="", link_cap_max_speed="16.*"))
            self.assertEqual((step.code, *step.measurements.values()), ("pass", "unknown", "unknown", "16 GT/s"))

    def test_a_capability_that_the_device_lacks_fails_its_pattern(self):
        space = config_space()
        struct.pack_into("<I", space, 0x100, BUDGET << 20 | 0x10001)
        (self.card / "config").write_bytes(space)
        self.assertEqual(self.inspect(peqt(dev_serial_num="[-0-9a-f]+")).code, "not-as-required")

    def test_an_unknown_value_matches_no_pattern(self):
        self.drop_root()
        self.assertEqual(self.inspect(peqt(dev_serial_num=".+", kernel_driver="amdgpu")).code, "unsupported")

    def test_patterns_match_whole_values_within_a_limit(self):
        for pattern, code in (("amd|amdgpu", "pass"), ("amd", "not-as-required"), ("amd(*ACCEPT)", "not-as-required")):
            self.assertEqual(self.inspect(peqt(kernel_driver=pattern)).code, code, pattern)
        self.assertEqual(self.inspect(peqt(dev_serial_num=r"((.*)*)*\1\d")).code, "bad-input")
        self.assertEqual(self.run_actions([peqt(kernel_driver="a)|(.*")], fake="").errors, ["bad-input"])

    def test_a_slow_hop_is_judged_under_load(self):
        self.set_link(generation=1, folder=self.bridge)
        speed = peqt(link_stat_cur_speed="")
        self.assertEqual(self.inspect(speed, fake="link_wakes=1").code, "pass")
        self.assertEqual(self.inspect(speed, fake="open=fail").verdict, "skip")
        self.assertEqual(self.inspect(speed).code, "link-fault")

    def test_a_link_need_only_reach_what_both_ends_support(self):
        for width, code in ((8, "pass"), (4, "link-fault")):
            self.set_link(width=width)
            self.set_link(width=width, max_generation=5, folder=self.bridge)
            self.write(self.bridge, max_link_width=8)
            self.assertEqual(self.inspect(action("peqt")).code, code)

    def test_a_pattern_can_allow_a_narrow_link(self):
        self.set_link(width=8)
        step = self.inspect(peqt(link_stat_neg_width="x8|x16"))
        self.assertEqual((step.code, step.logs[-1][0]), ("pass", "WARNING"))

    @needs_corpus
    def test_amd_s_actions_never_fail_a_healthy_card(self):
        for verdicts in ({"pass"}, {"pass", "skip"}):
            path = CORPUS / "rvs/nv21/peqt_single.conf"
            done = self.gpuvet("run", path, "--platform", "fake", "--results", self.results)
            run = Run(done.returncode, done.stdout, done.stderr, self.results)
            self.assertEqual({step.verdict for step in run.steps}, verdicts, run)
            self.drop_root()


class Smqt(SysfsTest):
    def test_places(self):
        step = self.inspect(smqt(bar4_base_addr_min="0xe0000000", bar4_base_addr_max=0xE0000000))
        self.assertEqual((step.code, step.measurements["bar4_base_addr"]), ("pass", 0xE0000000))
        for keys in (dict(bar1_base_addr_max=2**32), dict(bar4_base_addr_min=2**32)):
            self.assertEqual(self.inspect(smqt(**keys)).code, "not-as-required")

    def test_only_the_rom_may_be_absent(self):
        for bar, code in ((6, "pass"), (2, "not-as-required")):
            self.set_bars({bar: None})
            self.assertEqual(self.inspect(smqt()).code, code)

    def test_a_short_file_is_a_skip(self):
        self.write(self.card, resource="0x0")
        self.assertEqual(self.inspect(smqt()).verdict, "skip")


class Gpup(SysfsTest):
    def test_all(self):
        step = self.inspect(action("gpup", properties=dict(all=None)), fake="open=fail")
        self.assertEqual((step.code, len(step.measurements)), ("pass", 6))
        self.assertEqual(step.measurements["properties.unique_id"], str(2**64 - 1))
        self.assertEqual(step.measurements["io_links.1.type"], "11")

    def test_a_name_that_another_vendor_lacks_is_a_skip(self):
        asks = action("gpup", **{"io_links-properties": dict(flags="")})
        self.assertEqual([self.inspect(asks, fake).verdict for fake in ("", "partial=1")], ["fail", "skip"])

    def test_another_gpu_s_node_is_not_read(self):
        self.write(self.node, gpu_id=5)
        self.assertEqual(self.inspect(action("gpup")).verdict, "skip")


class LinkGate(SysfsTest):
    change = "echo 4 >current_link_width"

    def environment(self, fake=""):
        return {**super().environment(fake), "GPUVET_FAKE_SHELL": f"cd {self.card}; {self.change}"}

    def test_lanes_that_are_lost_during_any_load_fail_it(self):
        step = self.inspect(gst(), "gemm@2=shell")
        self.assertEqual(step.code, "link-fault")
        self.assertIn("went from 16 lanes to 4", step.message)

    def test_a_loss_that_is_first_seen_at_rest_fails_once_the_link_is_awake(self):
        self.change += "; speed=2.5; [ -e seen ] && speed=16; touch seen; echo $speed >current_link_speed"
        self.assertEqual(self.run_actions([gst("first"), gst("second")], fake="plan=shell").codes, ["pass", "link-fault"])

    def test_lanes_that_only_save_power_do_not(self):
        self.set_link(generation=1)
        self.assertEqual(self.inspect(gst(), "gemm@2=shell").code, "pass")
        self.set_link()
        self.write(self.card, pp_dpm_pcie="0: 16.0GT/s, x4 156Mhz\n1: 16.0GT/s, x16 623Mhz *")
        self.assertEqual(self.inspect(gst(), "gemm@2=shell").code, "pass")


class Pesm(SysfsTest):
    def test_an_idle_link_may_slow_down(self):
        slow = (lambda: self.write(self.card, current_link_speed="2.5 GT/s PCIe"), "changed to 2.5")
        run = self.watch_link(slow, fake="link_wakes=1 sensors=power:90")
        self.assertEqual(run.codes, ["pass"] * 3, run)
        facts = run.steps[0].measurements
        self.assertEqual((facts["speed_change"], facts["width_change"], facts["stopped_by"]), ("true", "false", "stop"))

    def test_a_busy_one_may_not_even_if_it_recovers(self):
        slow = (lambda: self.write(self.card, current_link_speed="2.5 GT/s PCIe"), "under load")
        self.assertEqual(self.watch_link(slow, (self.set_link, "changed to 16")).steps[0].code, "link-fault")

    def test_one_that_is_slow_from_the_start_fails_under_load_unless_traffic_wakes_it(self):
        self.set_link(generation=1)
        for fake, code in (("", "link-fault"), ("link_wakes=1", "pass"), ("sensors=power:90", "pass"), ("open=fail", "unsupported")):
            self.assertEqual(self.watch_link(fake=fake).steps[0].code, code, fake)

    def test_a_guest_s_older_slot_is_left_alone(self):
        self.set_link(generation=3)
        run = self.watch_link(fake="vm=1 open=crash")
        self.assertEqual((run.steps[0].code, "warning" in run.stdout), ("pass", False))

    def test_a_level_of_amdgpu_s_own_table_is_a_fault_only_if_traffic_does_not_lift_it(self):
        self.write(self.card, pp_dpm_pcie="0: 2.5GT/s, x1 78Mhz\n1: 16.0GT/s, x4 156Mhz\n2: 16.0GT/s, x16 623Mhz *")
        narrow = (lambda: self.write(self.card, current_link_width=4), "changed to 16 GT/s x4")
        self.assertEqual(self.watch_link(narrow, (self.set_link, "changed to 16 GT/s x16")).status, 0)
        self.assertIn("did not bring it back", self.watch_link(narrow).steps[0].message)
        self.set_link()
        unlisted = (lambda: self.write(self.card, current_link_width=1), "went from")
        self.assertEqual(self.watch_link(unlisted, (self.set_link, "changed to 16 GT/s x16")).status, 1)

    def test_a_device_may_sleep(self):
        def sleep():
            self.write(self.card / "power", runtime_status="suspended")
            self.write(self.card, power_state="D3cold", current_link_speed="Unknown")

        self.assertEqual(self.watch_link((sleep, "D3cold"), fake="open=fail").status, 0)

    def test_a_fault_outlives_the_worker(self):
        process = self.start([action("pesm"), gm("long", duration=10**9)])
        self.wait_for_results("measurementSeriesElement")
        self.write(self.card, current_link_width=8)
        self.wait_for_results("went from")
        kill_children(self, process)
        run = self.finish(process)
        self.assertEqual((run.status, run.codes[0]), (1, "link-fault"), run)

    def test_a_link_that_goes_down(self):
        down = (lambda: self.write(self.card, current_link_width=63), "went down")
        self.assertEqual(self.watch_link(down).steps[0].code, "link-fault")


class Gm(ProgramTest):
    HOT = dict(temp="true 90 0")

    def test_it_watches_later_actions_until_it_is_stopped(self):
        actions = [gm(metrics=self.HOT), gst("load"), gm("stop", monitor=False), gst("after")]
        run = self.run_actions(actions, fake="sensors@2-=temperature:95")
        self.assertEqual(run.codes, ["out-of-bounds", "pass", "out-of-bounds", "pass"], run)
        self.assertEqual(run.steps[0].measurements["stopped_by"], "stop")

    def test_terminate_stops_the_run_with_a_whole_report(self):
        actions = [gm(metrics=self.HOT, terminate=True, force=True), gst("endless", duration=10**9), gst("never")]
        run = self.run_actions(actions, fake="sensors@5-=temperature:95")
        self.assertEqual((run.status, run.codes[0]), (1, "out-of-bounds"))
        self.assertIn(run.codes[1:], ([], ["interrupted"]))

    def test_an_interrupted_watch_is_no_pass(self):
        process = self.start([gm(duration=10**9)])
        self.wait_for_results("measurementSeriesElement")
        process.send_signal(signal.SIGTERM)
        run = self.finish(process)
        self.assertEqual((run.status, run.codes), (143, ["interrupted"]))

    def test_a_violation_outlives_the_worker(self):
        process = self.start([gm(metrics=self.HOT, duration=10**9)], fake="sensors@2=temperature:95")
        self.wait_for_results("temp_violation")
        kill_children(self, process)
        run = self.finish(process)
        self.assertEqual((run.status, run.codes), (1, ["out-of-bounds"]), run)

    def test_a_sensor_that_crashes_the_watch(self):
        self.assertEqual(self.run_actions([gm()], fake="sensors@2=crash").steps[0].code, "crash")

    def test_only_a_fan_may_have_bounds_and_no_reading(self):
        watch = gm(metrics=dict(temp="true 90 0", fan="true 100 0", power="false 1 0"))
        for missing, verdict in (("fan", "pass"), ("temperature", "skip")):
            self.assertEqual(self.run_actions([watch], fake=f"sensors={missing}:nan").step.verdict, verdict)

    def test_bad_metrics(self):
        for metrics in (dict(temp="true 0 90"), dict(temp="90"), dict(tmep="true 90 0"), dict(tmep=""), dict(temp=[1]), "temp"):
            self.assertEqual(self.run_actions([gm(metrics=metrics)], fake="").errors, ["bad-input"], metrics)


class SilentSensor(SysfsTest):
    def watch(self, silent_looks):
        watch = gm(metrics=Gm.HOT, duration=1000)
        return self.inspect(watch, fake=f"sensors@{silent_looks}=temperature:nan").code

    def test_one_that_never_answers_again_is_no_pass(self):
        self.assertEqual(self.watch("2-"), "health-unknown")

    def test_one_may_come_back(self):
        self.assertEqual(self.watch("2-6"), "pass")

    def test_a_device_may_sleep(self):
        self.write(self.card / "power", runtime_status="suspended")
        self.assertEqual(self.watch("2-"), "pass")


class Cpu(ProgramTest):
    def test_what_needs_a_gpu_is_a_skip(self):
        actions = [action("peqt"), smqt(), action("gpup"), gm(), action("pesm")]
        self.assertEqual(self.run_actions(actions).codes, ["unsupported"] * 5)


class Rcqt(PackageTest):
    def packages(self, step):
        return {name: value for name, value in step.measurements.items() if "." in name}

    @needs_dpkg
    def test_dpkg(self):
        self.add_deb("meta", Depends="gone | real (>= 1.9), virtual (= 3), real:any, old (>> 1:0), removed")
        self.add_deb("real", "1.10", Provides="virtual (= 3)")
        self.add_deb("old")
        self.add_deb("removed", status="deinstall ok config-files")
        step = self.rcqt(package="meta")
        found = {"package.real": "1.10", "package.real:any": "1.10", "package.virtual": "3", "package.old": "1.0-1", "package.removed": "N/A"}
        self.assertEqual(self.packages(step), {**found, "required.old": ">> 1:0"})
        counts = [step.measurements[f"packages_{what}"] for what in ("checked", "installed", "missing", "mismatched")]
        self.assertEqual((step.code, counts), ("package-missing", [5, 3, 1, 1]))
        self.assertEqual(self.rcqt(package="real", debpackagelist=["meta", "old"]).code, "pass")
        self.assertEqual(self.rcqt(rpmpackagelist="real").verdict, "skip")

    @needs_rpm
    def test_rpm(self):
        self.add_rpm("real", "1.10", Provides="virtual = 3")
        self.add_rpm("good", Requires="real >= 1.9, virtual = 3, (gone or real)")
        self.add_rpm("bad", Requires="real = 2, gone")
        self.assertEqual(self.rcqt(package="good", rpmpackagelist="real", debpackagelist="gone").code, "pass")
        step = self.rcqt(package="bad")
        expected = {"package.gone": "N/A", "required.real": "= 2", "package.real": "1.10-1"}
        self.assertEqual((step.code, self.packages(step)), ("package-missing", expected))

    @needs_dpkg
    def test_a_broken_database_is_an_error(self):
        self.status.write_text("nonsense\n")
        self.assertEqual(self.rcqt(debpackagelist="a").code, "system")

    @needs_dpkg
    def test_it_runs_where_other_actions_find_no_gpu(self):
        self.add_deb("a")
        run = self.run_actions([gst(), action("rcqt", debpackagelist="a")], fake="devices=0")
        self.assertEqual((run.status, run.errors, run.codes), (2, ["no-device"], ["pass"]))

    def test_only_names_are_taken(self):
        for name in ("--help", "a;b", "rocm*", "$(id)"):
            self.assertEqual(self.run_actions([action("rcqt", package=name)], fake="").errors, ["bad-input"])
