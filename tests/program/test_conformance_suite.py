"""The real conformance cases, as far as a machine with no GPU can take them."""

import json
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import BUILD, CORPUS, GPUVET, ProgramTest, Run, needs_corpus

VENDORS = [name for name in ("nvidia", "amd") if (BUILD / f"plugins/conformance-{name}.so").exists()]
BUNDLER = max(Path("/usr/bin").glob("clang-offload-bundler-2?"), default=None)
PROBES = BUILD / "kernels" / "conformance-amd"


class SuiteTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.variables = {}

    def environment(self, fake=""):
        return {**super().environment(fake), "HIP_CATCH_EXCLUDE_FILE": "", **self.variables}

    def names(self, platform, *flags):
        return self.gpuvet("test", "--list", "--platform", platform, *flags).stdout.splitlines()

    def run_on(self, platform, *flags, program=GPUVET):
        done = self.gpuvet("test", "--platform", platform, "--results", self.results, *flags, program=program)
        self.assertNotIn("Sanitizer", done.stderr)
        self.assertNotIn("runtime error", done.stderr)
        return Run(done.returncode, done.stdout, done.stderr, self.results)


class NotBuilt(SuiteTest):
    def test_a_build_without_the_cases_says_so(self):
        (self.folder / "plugins").mkdir()
        shutil.copy(BUILD / "plugins" / "cpu.so", self.folder / "plugins")
        run = self.run_on("cpu", program=shutil.copy(GPUVET, self.folder))
        self.assertEqual((run.status, run.errors), (2, ["not-built"]))
        self.assertIn("no conformance cases", run.stdout + run.stderr)


@unittest.skipUnless(VENDORS, "no GPU plug-in was built")
class Catalog(SuiteTest):
    def test_every_platform_declares_the_same_cases_once_each(self):
        names = self.names("cpu", "--hazardous")
        self.assertGreater(len(names), 100)
        self.assertEqual(len(names), len(set(names)))
        for vendor in VENDORS:
            self.assertEqual(self.names(vendor, "--hazardous"), names)

    def test_every_case_skips_on_the_cpu(self):
        run = self.run_on("cpu", "--hazardous")
        self.assertEqual([step.name for step in run.steps], self.names("cpu", "--hazardous"))
        self.assertEqual((run.status, set(run.codes)), (2, {"unsupported"}))

    def test_the_cases_that_take_all_free_memory_are_hazardous(self):
        self.assertEqual(
            set(self.names("cpu", "--hazardous")) - set(self.names("cpu")),
            {"Unit_hipMallocManaged_OverSubscription", "Unit_hipMemRangeGetAttribute_TstCountParam"},
        )

    @needs_corpus
    def test_every_name_of_the_sample_list_exists(self):
        listed = json.loads((CORPUS / "mission" / "disabled-tests.json").read_text())["DisabledTests"]
        self.assertEqual(set(listed) - set(self.names("cpu", "--hazardous")), set())


@unittest.skipUnless("amd" in VENDORS, "the AMD plug-in was not built")
class OnIdleRuntime(SuiteTest):
    """Its calls report success and do nothing."""

    def run_idle(self, *flags, arch="gfx942", **script):
        self.variables.update(LD_LIBRARY_PATH=str(BUILD / "idle-hip"), IDLE_HIP_ARCH=arch)
        self.variables.update({f"IDLE_HIP_{name.upper()}": str(value) for name, value in script.items()})
        return self.run_on("amd", *flags)

    def step_on_first(self, name, **script):
        return self.run_idle(name, "--devices", "0", **script).step

    def test_every_case_fails_by_a_check_of_its_own(self):
        steps = self.run_idle("-k", "not AvailableDynamicSMem and not generic_target").steps
        self.assertGreater(len(steps), 200)
        self.assertEqual([step for step in steps if step.code not in ("nonconforming", "disabled")], [])

    def test_no_generic_target_case_passes(self):
        codes = self.run_idle("-k", "generic_target").codes
        self.assertEqual(len(codes), 8)
        # Whether each can run depends on this build's clang.
        self.assertLessEqual(set(codes), {"nonconforming", "unsupported"})

    def test_a_missing_symbol_skips_its_cases_by_name(self):
        step = self.step_on_first("Unit_hipOccupancyAvailableDynamicSMemPerBlock_Positive")
        self.assertEqual(step.code, "unsupported")
        self.assertIn("needs hipOccupancyAvailableDynamicSMemPerBlock", step.message)

    def test_the_device_outranks_the_table_which_serves_when_it_is_silent(self):
        for arch, images, code in [
            ("gfx942", 1, "nonconforming"),
            ("gfx942", "unknown", "unsupported"),
            ("gfx1100", 0, "unsupported"),
            ("gfx1100", "unknown", "nonconforming"),
        ]:
            with self.subTest(arch=arch, images=images):
                name = "Unit_Feature_Textures_ArrayRoundTrip - char"
                step = self.step_on_first(name, arch=arch, images=images)
                self.assertEqual(step.code, code, step)

    def test_an_architecture_without_a_family_skips_the_generic_cases(self):
        step = self.step_on_first("Unit_test_generic_target_only_in_regular_fatbin", arch="gfx90a")
        self.assertEqual(step.code, "unsupported")
        self.assertIn("needs a generic target", step.message)

    def test_an_architecture_without_kernels_is_an_error(self):
        step = self.step_on_first("Unit_hipStreamQuery_WithPendingWork", arch="gfx1999")
        self.assertEqual(step.code, "not-built")
        self.assertIn("gfx1999", step.message)

    def test_blocking_launches_skip_the_cases_that_hold_a_stream(self):
        self.variables["HIP_LAUNCH_BLOCKING"] = "1"
        step = self.step_on_first("Unit_hipStreamQuery_WithPendingWork")
        self.assertEqual(step.code, "unsupported")
        self.assertIn("HIP_LAUNCH_BLOCKING", step.message)

    @unittest.skipUnless(BUNDLER and (PROBES / "probe-gfx9-4-generic.image").exists(), "needs a recent clang")
    def test_clang_reads_back_the_bundles_that_we_write(self):
        bundle, member = self.folder / "bundle", self.folder / "member"
        built = {path.stem.removeprefix("probe-") for path in PROBES.glob("probe-*.image")}
        generic = {target for target in built if "generic" in target}

        def bundler(*flags):
            command = [BUNDLER, "--type=o", f"--input={bundle}", *flags]
            return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout

        for name, targets in [
            ("Unit_test_generic_target_only_in_regular_fatbin", generic),
            ("Unit_test_generic_target_in_regular_fatbin", built),
        ]:
            self.step_on_first(name, bundle=bundle)
            entries = [entry for entry in bundler("--list").split() if not entry.startswith("host")]
            self.assertCountEqual(entries, [f"hipv4-amdgcn-amd-amdhsa--{target}" for target in targets])
            bundler("--unbundle", "--targets=hipv4-amdgcn-amd-amdhsa--gfx9-4-generic", f"--output={member}")
            self.assertEqual(member.read_bytes(), (PROBES / "probe-gfx9-4-generic.image").read_bytes())
