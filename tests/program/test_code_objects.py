"""The code objects in the AMD plug-in, held to what each GPU and HIP's loader need."""

import os
import re
import subprocess
import unittest

from code_objects import embedded_in
from harness import BUILD, CORPUS, ROOT, ProgramTest, needs_corpus

PLUGINS = BUILD / "plugins"
CLANG = os.environ.get("GPUVET_AMD_CLANG")
# What ROCm's own CI tests on.
PLANNED = "gfx90a gfx942 gfx950 gfx103X-all gfx110X-all gfx1150 gfx1151 gfx1153 gfx120X-all".split()
KERNELS = set(re.findall(r"X\(KERNEL_\w+, (\w+)\)", (ROOT / "src/kernels/kernels.h").read_text()))
# Those that run inside a timed loop, where a spill would add to the traffic that is measured.
HOT = {"digest_compare", "memory_pass", "memory_copy", "stream_pass", "stream_map", "stream_sum"}
OS_ABI_HSA = 64
XNACK_AND_SRAMECC_SET = 0xA00
GENERIC_VERSION_SHIFT = 24


def clang_release():
    return int(subprocess.check_output([CLANG, "-dumpversion"], text=True).split(".")[0]) if CLANG else 0


@unittest.skipUnless(clang_release() >= 22, "the AMD plug-in is not built by a clang that knows every target")
class CodeObjects(ProgramTest):
    @classmethod
    def setUpClass(cls):
        cls.objects = embedded_in(PLUGINS / "amd.so")

    def facts(self, name):
        return dict(line.split(": ", 1) for line in self.gpuvet("arch", name).stdout.splitlines())

    def members(self, name):
        return self.facts(name).get("architectures", name).split()

    def planned(self):
        """Each architecture, with each object that the plug-in may load on it."""
        for name in (member for family in PLANNED for member in self.members(family)):
            facts = self.facts(name)
            yield name, facts, [found for found in self.objects if found.target in (name, facts["generic target"])]

    def test_every_planned_architecture_has_every_kernel(self):
        for name, facts, objects in self.planned():
            with self.subTest(name):
                self.assertIn(KERNELS, [set(found.kernels) for found in objects])
                self.assertTrue(any("core_integer" in found.kernels for found in objects))
                sizes = {kernel[".wavefront_size"] for found in objects for kernel in found.kernels.values()}
                self.assertEqual(sizes, {int(facts["wave size"])})

    def test_headers_suit_the_loader_in_any_mode(self):
        for found in self.objects:
            with self.subTest(found.target):
                is_generic = "generic" in found.target
                self.assertEqual((found.os_abi, found.version), (OS_ABI_HSA, 6 if is_generic else 5))
                self.assertEqual(found.flags & 0xFF, int(self.facts(found.target)["ELF machine"], 16))
                self.assertEqual(found.flags >> GENERIC_VERSION_SHIFT > 0, is_generic)
                self.assertEqual(found.flags & XNACK_AND_SRAMECC_SET, 0)

    def test_none_needs_a_device_library_or_a_stack(self):
        of_cases = embedded_in(PLUGINS / "conformance-amd.so")
        self.assertTrue(of_cases)
        for found in self.objects + of_cases:
            with self.subTest(found.target):
                self.assertEqual(found.undefined_symbols(), [])
                self.assertEqual([name for name, kernel in found.kernels.items() if kernel[".uses_dynamic_stack"]], [])

    def test_kernels_take_one_structure_and_the_largest_block(self):
        for found in self.objects:
            for name in KERNELS & found.kernels.keys():
                kernel = found.kernels[name]
                kinds = [argument[".value_kind"] for argument in kernel[".args"]]
                given = [kind for kind in kinds if not kind.startswith("hidden_")]
                self.assertEqual((given, kernel[".max_flat_workgroup_size"]), (["by_value"], 1024), (found.target, name))

    def test_hot_kernels_keep_out_of_scratch_memory(self):
        self.assertLess(HOT, KERNELS)
        for name, _, objects in self.planned():
            for found in objects:
                for kernel in HOT & found.kernels.keys():
                    usage = [found.kernels[kernel][key] for key in (".vgpr_spill_count", ".private_segment_fixed_size")]
                    self.assertEqual(usage, [0, 0], (name, found.target, kernel))

    @needs_corpus
    def test_the_list_here_is_the_test_plan_s(self):
        plan = (CORPUS / "mission/testplan.ini").read_text()
        self.assertEqual(set(re.findall(r"^\s*gpu_arch = (\S+)", plan, re.M)), set(PLANNED))
