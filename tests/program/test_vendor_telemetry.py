"""The real plug-ins' readers, on made-up sysfs trees and stand-ins for the management libraries."""


from fake_host import FakeHostTest, address
from harness import BUILD, action, gst

CARD = f"sys/bus/pci/devices/{address(0)}"


class VendorTest(FakeHostTest):
    def use(self, plugin):
        path = BUILD / f"plugins/{plugin}.so"
        if not path.exists():
            self.skipTest(f"the {plugin} plug-in is not built")
        self.variables["GPUVET_FAKE_TELEMETRY"] = str(path)

    def use_library(self, name, readings=""):
        folder = BUILD / "tests/management" / name
        if not list(folder.glob("lib*")):
            self.skipTest(f"the header of {name} was not found")
        self.put("readings", readings)
        self.variables.update(LD_LIBRARY_PATH=str(folder), STAND_IN_READINGS=str(self.host / "readings"))

    def step(self):
        return self.run_actions([gst()], fake="open=shell" if "GPUVET_FAKE_SHELL" in self.variables else "").step


class Amd(VendorTest):
    def new_host(self):
        super().new_host()
        self.use("amd")
        hwmon = dict(
            power1_input=412_000_000,
            power1_cap=750_000_000,
            power1_cap_default=750_000_000,
            temp1_input=48_000,
            temp2_input=71_000,
            temp3_input=62_000,
            freq1_input=2_100_000_000,
            freq2_input=1_300_000_000,
            pwm1=51,
        )
        for name, value in hwmon.items():
            self.put(f"{CARD}/hwmon/hwmon3/{name}", f"{value}\n")
        self.put(f"{CARD}/pcie_replay_count", "4\n")
        self.put(f"{CARD}/ras/features", "feature mask: 0x3fbb\n")
        self.put(f"{CARD}/ras/umc_err_count", "ue: 0\nce: 5\nde: 0\n")
        self.put(f"{CARD}/ras/gfx_err_count", "ue: 0\nce: 1\n")
        self.put(f"{CARD}/ras/xgmi_wafl_err_count", "ue: 0\nce: 2\n")
        self.put(f"{CARD}/ras/gpu_vram_bad_pages", "")

    def test_a_healthy_card_without_smi(self):
        step = self.step()
        (warning,) = [text for severity, text in step.logs if severity == "WARNING"]
        self.assertEqual(step.code, "pass")
        self.assertIn("the throttle state cannot be read", warning)
        known = dict(ecc_correctable=6, peer_link_correctable=2, pcie_replays=4, pages_retired=0, ecc_off=0)
        self.assertLessEqual(known.items(), step.health["totals"].items())
        self.assertEqual(list(step.sensors[0]["metadata"].values()), [412, 71, 2100, 48, 62, 1300, 20, 750])

    def test_the_board_is_identified(self):
        self.put(f"{CARD}/serial_number", "692300000001\n")
        self.put(f"{CARD}/vbios_version", "113-M3000100-102\n")
        known = dict(serial="692300000001", firmware="113-M3000100-102", powerLimitW=750)
        self.assertLessEqual(known.items(), self.step().health["board"].items())

    def test_a_second_die_has_no_power(self):
        for name in ("power1_input", "power1_cap"):
            self.put(f"{CARD}/hwmon/hwmon3/{name}", "0\n")
        step = self.step()
        self.assertFalse({"powerW", "powerLimitW"} & step.sensors[0]["metadata"].keys())
        self.assertNotIn("power_limit_cut_w", step.health["totals"])

    def test_faults_in_sysfs(self):
        page = "0x00000001 : 0x00001000 : "
        for name, text, code in [
            ("ras/gfx_err_count", "ue: 1\nce: 1\n", "ecc-error"),
            ("ras/umc_err_count", "ue: 0\nce: 5\nde: 1\n", "ecc-error"),
            ("ras/umc_err_count", "ue: 0\nce: 9\nde: 0\n", "pass"),
            ("ras/umc_err_count", "Query currently inaccessible\n", "health-unknown"),
            ("ras/xgmi_wafl_err_count", "ue: 1\nce: 2\n", "link-fault"),
            ("ras/gpu_vram_bad_pages", f"{page}R\n", "pass"),
            ("ras/gpu_vram_bad_pages", f"{page}P\n{page}R\n", "reset-needed"),
            ("ras/gpu_vram_bad_pages", f"{page}R\n{page}F\n", "memory-worn-out"),
            ("pcie_replay_count", "5000\n", "link-fault"),
        ]:
            with self.subTest(name=name, text=text):
                self.new_host()
                self.put_during_step(f"{CARD}/{name}", text)
                step = self.step()
                self.assertEqual(step.code, code)
                self.assertTrue(step.health["rises"] or code == "health-unknown")

    def test_partitions_share_their_gpus_counters_and_another_gpus_stay_unknown(self):
        run = self.run_actions([gst()], fake="devices=4 partitions=2")
        self.assertEqual([step.health["totals"].get("ecc_correctable") for step in run.steps], [6, 6, None, None])
        self.assertEqual(run.status, 0)

    def test_a_job_is_a_process_with_memory_on_this_gpu(self):
        self.put("sys/class/kfd/kfd/proc/70/vram_1000", f"{1 << 20}\n")
        self.put("sys/class/kfd/kfd/proc/71/vram_1001", f"{1 << 30}\n")
        self.assertEqual(self.run_actions([action("idle")], fake="devices=2").codes, ["pass", "busy"])

    def test_faults_that_only_smi_shows(self):
        self.assert_faults_show_in("smi")

    def test_the_smi_of_rocm_7_serves_a_build_with_another_header(self):
        self.assert_faults_show_in("smi-26")

    def assert_faults_show_in(self, library):
        for readings, code in [
            ("ppt=900000", "pass"),
            ("throttlers=1", "pass"),
            (f"throttlers={1 << 34}", "slowdown"),
            ("hbm_thermal=900000", "slowdown"),
            ("naks_sent=101", "link-fault"),
            ("links_down=1", "link-fault"),
        ]:
            with self.subTest(readings):
                self.new_host()
                self.use_library(library, readings if "throttlers" in readings else "")
                self.put_during_step("readings", readings)
                step = self.step()
                self.assertEqual((step.code, step.health["totals"]["pages_allowed"]), (code, 128))
                self.assertNotIn("pcie_recoveries", step.health["totals"])

    def test_a_missing_symbol_costs_only_its_reading(self):
        self.use_library("old-smi")
        totals = self.step().health["totals"]
        self.assertEqual(("thermal_ticks" in totals, "peer_links_down" in totals), (True, False))


class Nvidia(VendorTest):
    def new_host(self):
        super().new_host()
        self.use("nvidia")

    def test_a_compute_process_makes_it_busy(self):
        for readings, code in (("", "pass"), ("jobs=1", "busy")):
            self.use_library("nvml", readings)
            self.assertEqual(self.run_actions([action("idle")], fake="").step.code, code)

    def test_power_is_the_instants(self):
        self.use_library("nvml")
        step = self.step()
        self.assertEqual((step.code, step.sensors[0]["metadata"]["powerW"]), ("pass", 650))

    def test_the_board_is_identified(self):
        self.use_library("nvml")
        known = dict(serial="1650000000001", firmware="96.00.74.00.01", driver="570.86.15")
        self.assertLessEqual(known.items(), self.step().health["board"].items())

    def test_a_missing_symbol_costs_only_its_readings(self):
        self.use_library("old-nvml")
        step = self.step()
        self.assertEqual((step.code, step.sensors[0]["metadata"]["powerW"]), ("pass", 400))
        self.assertEqual(step.health["totals"]["ecc_uncorrectable"], 0)
        self.assertNotIn("peer_link_recoveries", step.health["totals"])
        self.assertEqual(("serial" in step.health["board"], "firmware" in step.health["board"]), (False, True))

    def test_faults(self):
        for readings, code in [
            ("uncorrected=1", "ecc-error"),
            ("remap_pending=1", "reset-needed"),
            ("remap_failed=1", "memory-worn-out"),
            ("replays=5000", "link-fault"),
            ("links_down=1", "link-fault"),
            ("link_recoveries=1", "link-fault"),
            ("lost=1", "gpu-missing"),
            ("reasons=4", "pass"),
            ("reasons=32", "slowdown"),
            ("reasons=128", "slowdown"),
        ]:
            with self.subTest(readings):
                self.new_host()
                self.use_library("nvml", readings if "reasons" in readings else "")
                self.put_during_step("readings", readings)
                self.assertEqual(self.step().code, code)
