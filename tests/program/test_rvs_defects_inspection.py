"""RVS's verdict defects in the inspection modules, by their numbers, and that gpuvet lacks them."""

from harness import ProgramTest, action
from inspecting import ANY_SPEED, PackageTest, SysfsTest, gm, needs_dpkg, peqt, smqt


class Sensors(ProgramTest):
    def test_16_gm_fails_on_a_violation_in_true_units_and_ignores_failed_reads(self):
        for metric, bounds in (("temp", "59 0"), ("power", "299 0"), ("clock", "3000 1501"), ("mem_clock", "1 0"), ("fan", "39 0")):
            run = self.run_actions([gm(metrics={metric: f"true {bounds}"})], fake="")
            self.assertEqual((run.status, run.codes), (1, ["out-of-bounds"]), metric)
        within = dict(temp="true 60 60", power="true 300 300", clock="true 1500 1500")
        step = self.run_actions([gm(metrics=within)], fake="sensors@1=clock:nan").step
        averages = [step.measurements[f"{metric}_average"] for metric in within]
        self.assertEqual((step.code, averages), ("pass", [60, 300, 1500]))

    def test_32_gm_selects_by_index(self):
        step = self.run_actions([gm(device_index=1)], fake="devices=2").step
        self.assertEqual((step.device, step.code, step.measurements["temp_average"]), (1, "pass", 61))


class Bus(SysfsTest):
    def test_17_pesm_fails_on_a_change_of_speed_width_or_power_state(self):
        for name, change in (
            ("speed", lambda: self.write(self.card, current_link_speed="8.0 GT/s PCIe")),
            ("width", lambda: self.write(self.card, current_link_width=8)),
            ("power", lambda: self.write(self.card, power_state="D3hot")),
        ):
            self.set_link()
            run = self.watch_link((change, "changed to"))
            self.assertEqual((run.status, run.codes[:3]), (1, ["link-fault", "pass", "link-fault"]), run)
            self.assertEqual(run.steps[0].measurements[f"{name}_change"], "true")
        self.assertEqual(self.run_actions([action("pesm", deviceid=26720)], fake="").status, 2)

    def test_19_peqt_refuses_what_it_cannot_check_and_compares_the_link_with_its_maximum(self):
        for capability in (dict(vendor_id="[a-b][d-"), dict(vendor_id="", link_width="x16"), dict(deviceid="")):
            run = self.run_actions([peqt(**capability), peqt(vendor_id="4098")], fake="")
            self.assertEqual((run.status, run.errors, run.codes), (2, ["bad-input"], ["pass"]))
        self.assertEqual(self.inspect(peqt(atomic_op_128_CAS_completer="TRUE")).code, "not-as-required")
        self.set_link(width=8)
        self.assertEqual(self.inspect(peqt(link_stat_neg_width="")).code, "link-fault")

    def test_20_gpup_fails_on_a_missing_property_and_filters_alone(self):
        self.assertEqual(self.inspect(action("gpup", properties=dict(simd_cuont=""))).code, "not-as-required")
        step = self.inspect(action("gpup", properties=dict(simd_count="")))
        self.assertEqual([name for name in step.measurements if name.startswith("prop")], ["properties.simd_count"])

    def test_21_smqt_s_sizes_are_all_minimums_and_its_devices_must_exist(self):
        for bar in "1245":
            self.assertEqual(self.inspect(smqt(**{f"bar{bar}_req_size": 1})).code, "pass")
            self.assertEqual(self.inspect(smqt(**{f"bar{bar}_req_size": 1 << 40})).code, "not-as-required")
        run = self.run_actions([smqt(device=7)], fake="")
        self.assertEqual((run.status, run.errors), (1, ["device-missing"]))

    def test_30_peqt_needs_no_root_and_knows_every_speed(self):
        for generation, speed in ((1, "2.5 GT/s"), (6, "64 GT/s")):
            self.set_link(generation, max_generation=generation)
            for _ in ("with root", "without"):
                step = self.inspect(peqt(link_stat_cur_speed=ANY_SPEED, link_cap_max_width="x16"))
                self.assertEqual((step.code, step.measurements["link_stat_cur_speed"]), ("pass", speed))
                self.drop_root()
        self.assertEqual(self.inspect(peqt(atomic_op_routing="TRUE|FALSE")).verdict, "skip")


@needs_dpkg
class Packages(PackageTest):
    def test_18_rcqt_fails_on_missing_and_mismatched_packages_and_needs_a_key(self):
        self.add_deb("meta", Depends="old (>= 2)")
        self.add_deb("old")
        for keys in (dict(debpackagelist="old absent"), dict(package="meta"), dict(package="absent")):
            self.assertEqual(self.rcqt(**keys).code, "package-missing", keys)
        self.assertEqual(self.rcqt(packagelist="old").verdict, "skip")

    def test_32_rcqt_asks_the_package_manager_whatever_the_distribution(self):
        self.add_deb("present")
        step = self.rcqt(debpackagelist="present", rpmpackagelist="absent")
        self.assertEqual((step.code, step.measurements["package.present"]), ("pass", "1.0-1"))
