"""GPUs that are on a made-up PCI bus, but that the runtime does not list."""

from pathlib import Path

from fake_host import FakeHostTest, address
from harness import BUILD, gst

VENDORS = dict(nvidia=0x10DE, amd=0x1002, intel=0x8086)
VGA, CONTROLLER_3D, OTHER_DISPLAY, ACCELERATOR, AUDIO = 0x030000, 0x030200, 0x038000, 0x120000, 0x040300
LISTED_MODEL = 29857


class Bus(FakeHostTest):
    def add(self, index, vendor, driver, kind=None, model=0x1234, has_file=True, function=0):
        place = address(index)[:-1] + str(function)
        folder = self.host / "sys/bus/pci/devices" / place
        kind = kind or (CONTROLLER_3D if vendor == "nvidia" else ACCELERATOR)
        for name, value in (("vendor", VENDORS[vendor]), ("device", model), ("class", kind)):
            self.put(name, f"{value:#06x}\n", folder)
        if driver:
            (folder / "driver").symlink_to(f"../../../bus/pci/drivers/{driver}")
        # High numbers, since umockdev lets real device files show through.
        if driver == "nvidia":
            self.put(f"proc/driver/nvidia/gpus/{place}/information", f"Device Minor: \t {200 + index}\n")
        if driver == "amdgpu":
            (folder / f"drm/renderD{900 + index}").mkdir(parents=True)
        for name in (f"nvidia{200 + index}", f"dri/renderD{900 + index}", "kfd") if has_file else ():
            self.put(f"dev/{name}", "")

    def node(self, vendor, listed, more, **traits):
        self.new_host()
        driver = "nvidia" if vendor == "nvidia" else "amdgpu"
        for index in range(listed + more):
            self.add(index, vendor, **{"driver": driver, **(traits if index >= listed else {})})

    def verdict(self, vendor, listed, *flags):
        run = self.run_as(vendor, [gst()], *flags, fake=f"devices={listed}")
        self.stderr = run.stderr
        return run.status, run.errors

    def test_missing_gpus_fail_by_address_and_the_rest_are_tested(self):
        for vendor in ("nvidia", "amd"):
            for traits in ({}, dict(driver=None, has_file=False)):
                self.node(vendor, 2, 2, **traits)
                run = self.run_as(vendor, [gst()], fake="devices=2")
                self.assertEqual((run.status, run.errors, run.codes), (1, ["gpu-missing"], ["pass", "pass"]))
                self.assertEqual([address(i) in run.stderr for i in range(4)], [False, False, True, True])

    def test_a_runtime_that_sees_none_of_them_fails(self):
        self.node("nvidia", 0, 2)
        self.assertEqual(self.verdict("nvidia", 0), (1, ["no-device", "gpu-missing"]))

    def test_a_plan_does_not_take_them_for_another_machine(self):
        plan = self.folder / "testplan.ini"
        plan.write_text("[DEFAULT]\ntests_filters = mine\nsuite.s = command true\nsuite.s.tags = mine\n"
                        "[host]\ngpu_arch = cpu\n[gpu]\ngpu_arch = gfx942\n")
        program = self.install_as("amd")
        links = {"data": "data", "plugins/cpu.so": "plugins/cpu.so", "plugins/conformance-amd.so": "plugins/conformance-fake.so"}
        for link, target in links.items():
            (Path(program).parent / link).symlink_to(BUILD / target)
        for listed, fake in [(0, ""), (2, "0:identify=gfx:942 1:identify=gfx:1100")]:
            self.node("amd", listed, 1)
            done = self.gpuvet("plan", plan, fake=f"devices={listed} {fake}", program=program, cwd=self.folder)
            self.assertEqual(done.returncode, 1, done.stderr)
            self.assertIn("gpu-missing", done.stdout + done.stderr)

    def test_a_container_or_a_guest_explains_them(self):
        for vendor in ("nvidia", "amd"):
            for traits in (dict(has_file=False), dict(driver="vfio-pci"), dict(driver="pci-stub")):
                self.node(vendor, 4, 4, **traits)
                run = self.run_as(vendor, [gst()], fake="devices=4")
                self.assertEqual((run.status, run.codes), (0, 4 * ["pass"]))

    def test_a_container_does_not_explain_a_gpu_that_it_was_given(self):
        self.node("nvidia", 1, 1)
        self.add(2, "nvidia", "nvidia", has_file=False)
        self.add(3, "nvidia", None, has_file=False)
        self.assertEqual(self.verdict("nvidia", 1), (1, ["gpu-missing"]))
        self.assertEqual([address(i) in self.stderr for i in range(4)], [False, True, False, False])

    def test_a_mask_explains_only_what_it_leaves_out(self):
        for vendor, name, mask, status in [
            ("nvidia", "CUDA_VISIBLE_DEVICES", "0,1", 0),
            ("nvidia", "CUDA_VISIBLE_DEVICES", "GPU-fake-0,GPU-fake-1,-1,2", 0),
            ("nvidia", "CUDA_VISIBLE_DEVICES", "0,1,2", 1),
            ("nvidia", "HIP_VISIBLE_DEVICES", "0,1", 1),
            ("amd", "ROCR_VISIBLE_DEVICES", "0,1", 0),
            ("amd", "HIP_VISIBLE_DEVICES", "0,1,2", 1),
            ("amd", "CUDA_VISIBLE_DEVICES", "", 1),
        ]:
            with self.subTest(name=name, mask=mask):
                self.node(vendor, 2, 1)
                self.variables[name] = mask
                self.assertEqual(self.verdict(vendor, 2)[0], status)

    def test_display_adapters_need_no_runtime(self):
        self.node("amd", 1, 0)
        self.add(1, "intel", "i915", VGA)
        self.add(2, "amd", "amdgpu", VGA)
        self.add(3, "amd", "amdgpu", OTHER_DISPLAY)
        self.add(3, "amd", "snd_hda_intel", AUDIO, function=1)
        self.add(4, "nvidia", "nouveau", VGA)
        self.add(5, "nvidia", "nvidia", VGA)
        self.assertEqual(self.verdict("amd", 1), (0, []))

    def test_a_graphics_card_is_missed_if_its_twin_computes(self):
        self.node("amd", 1, 1, kind=VGA, model=LISTED_MODEL)
        self.assertEqual(self.verdict("amd", 1), (1, ["gpu-missing"]))

    def test_another_vendors_accelerator_is_an_error_unless_a_platform_is_named(self):
        self.node("nvidia", 1, 0)
        self.add(1, "amd", "amdgpu", OTHER_DISPLAY)
        self.assertEqual(self.verdict("nvidia", 1), (2, ["not-built"]))
        self.assertIn(address(1), self.stderr)
        self.assertEqual(self.verdict("nvidia", 1, "--platform", "nvidia"), (0, []))

    def test_with_named_devices_it_only_warns(self):
        self.node("nvidia", 1, 1)
        self.assertEqual(self.verdict("nvidia", 1, "--devices", "0"), (0, []))
        self.assertIn(address(1), self.stderr)
        self.assertEqual(self.verdict("nvidia", 1, "--devices", "all"), (1, ["gpu-missing"]))

    def test_under_a_mask_the_list_the_choice_and_the_sensors_agree(self):
        readers = BUILD / "plugins/amd.so"
        if not readers.exists():
            self.skipTest("the amd plug-in is not built")
        self.node("amd", 8, 0)
        for card in range(8):
            self.put(f"sys/bus/pci/devices/{address(card)}/hwmon/hwmon0/power1_input", f"{100 + card}000000\n")
        self.variables.update(ROCR_VISIBLE_DEVICES="4,5,6,7", GPUVET_FAKE_TELEMETRY=str(readers))
        fake = "devices=4 hidden=4"
        rows = self.gpuvet("list", fake=fake, program=self.install_as("amd")).stdout.splitlines()[1:]
        self.assertEqual([row.split()[4] for row in rows], [address(card) for card in (4, 5, 6, 7)])
        for flags, indexes in (([], [0, 1, 2, 3]), (["--devices", f"{address(5)},GPU-fake-3"], [1, 3])):
            run = self.run_as("amd", [gst()], *flags, fake=fake)
            powers = {step.device: step.sensors[0]["metadata"]["powerW"] for step in run.steps}
            self.assertEqual((run.status, powers), (0, {index: 104 + index for index in indexes}), run)
        self.assertEqual(self.run_as("amd", [gst()], "--devices", address(0), fake=fake).errors, ["usage"])

    def test_partitions_stand_for_their_gpu(self):
        self.node("amd", 1, 0)
        run = self.run_as("amd", [gst()], fake="devices=4 partitions=4")
        self.assertEqual((run.status, run.codes), (0, 4 * ["pass"]))

    def test_another_vendor_s_broken_runtime_matters_only_if_it_may_have_a_gpu(self):
        for shown, vendors, status in ((1, [], 0), (1, ["amd"], 2), (0, [], 2)):
            self.node("nvidia", shown, 0)
            for vendor in vendors:
                self.add(5, vendor, "amdgpu")
            self.put("as-nvidia/plugins/amd.so", "not a library", self.folder)
            self.assertEqual(self.verdict("nvidia", 1)[0], status, self.stderr)
