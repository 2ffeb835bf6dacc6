"""`gpuvet arch` and `gpuvet occupancy`, and the table against the compiler and the AMD plug-in."""

import os
import random
import re
import subprocess
import unittest

from harness import BUILD, ProgramTest

AMD_CLANG = os.environ.get("GPUVET_AMD_CLANG")


def elf_machines(data):
    """The low byte of e_flags, for each AMD code object among these bytes."""
    return {match[1][0] for match in re.finditer(rb"\x7fELF.{14}\xe0\x00.{28}(.)", data, re.S)}


class ArchTest(ProgramTest):
    def output(self, *arguments):
        done = self.gpuvet(*arguments)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout.splitlines()

    def facts(self, name):
        return dict(line.split(": ", 1) for line in self.output("arch", name))

    def assert_refused(self, arguments, part):
        done = self.gpuvet(*arguments)
        self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
        self.assertIn(part, done.stderr)


class Facts(ArchTest):
    def test_features_and_generic_targets(self):
        labels = ["architecture", "fine-grained memory", "HMM", "textures", "generic target", "wave size"]
        for name, *expected in [
            ("gfx942:sramecc+:xnack-", "gfx942", "yes", "yes", "no", "gfx9-4-generic", "64"),
            ("amdgcn-amd-amdhsa--gfx90a:xnack+", "gfx90a", "yes", "yes", "no", "none", "64"),
            ("gfx908", "gfx908", "no", "no", "yes", "none", "64"),
            ("gfx1151", "gfx1151", "no", "no", "yes", "gfx11-generic", "32"),
            ("gfx1170", "gfx1170", "no", "no", "yes", "gfx11-7-generic", "32"),
            ("sm_90a", "sm_90", "yes", "yes", "yes", "none", "32"),
        ]:
            facts = self.facts(name)
            self.assertEqual([facts[label] for label in labels], expected)

    def test_modes(self):
        for name, *expected in [("gfx942:xnack-:sramecc+", "on", "off"), ("gfx942:xnack+", "any", "on")]:
            self.assertEqual([self.facts(name)[mode] for mode in ("sramecc", "xnack")], expected)

    def test_families_are_a_table_and_no_wildcard(self):
        for name, members in [
            ("gfx94X-dcgpu", "gfx942"),
            ("gfx101X-all", "gfx1010 gfx1011 gfx1012"),
            ("gfx103X-igpu", "gfx1033 gfx1035 gfx1036"),
            ("gfx110X-all", "gfx1100 gfx1101 gfx1102 gfx1103"),
            ("dcgpu-all", "gfx908 gfx90a gfx942 gfx950 gfx1250"),
            ("gfx9-4-generic:xnack+", "gfx940 gfx941 gfx942 gfx950"),
        ]:
            self.assertEqual(self.facts(name)["architectures"], members)

    def test_bad_names(self):
        for name, part in [
            ("", "such as"), ("MI300X", "such as"), ("gfx942\n", "such as"), ("sm_90:xnack+", "such as"),
            ("gfx" + "9" * 100, "such as"), ("gfx9999", "not in the table"), ("gfx942:", "xnack+"),
            ("gfx942:xnack", "xnack+"), ("gfx942:xnack+:xnack-", "twice"), ("gfx1100:xnack+", "no xnack"),
        ]:
            with self.subTest(name):
                self.assert_refused(["arch", name], part)

    def test_random_names_are_accepted_exactly_when_they_fit_the_grammar(self):
        draw = random.Random(1)
        pieces = [":xnack+", ":xnack-", ":sramecc+", ":sramecc-", ":", "xnack", "+", " ", "é"]
        for _ in range(80):
            name = "gfx942" + "".join(draw.choices(pieces, [4] * 4 + [1] * 5, k=draw.randint(1, 3)))
            fits = re.fullmatch(r"gfx942(:xnack[+-](:sramecc[+-])?|:sramecc[+-](:xnack[+-])?)", name)
            self.assertEqual(self.gpuvet("arch", name).returncode, 0 if fits else 2, name)


@unittest.skipUnless(AMD_CLANG, "the AMD plug-in is not built")
class AgainstTheCompiler(ArchTest):
    def built_machines(self, target):
        """Empty if the compiler cannot build for the target without a warning."""
        version = 6 if "generic" in target else 5
        flags = f"--target=amdgcn-amd-amdhsa -mcpu={target} -mcode-object-version={version}"
        command = [AMD_CLANG, *flags.split(), "-nogpulib", "-Werror", "-c", "-xc", "/dev/null", "-o-"]
        return elf_machines(subprocess.run(command, capture_output=True).stdout)

    def amd_facts(self):
        return [self.facts(name) for name in self.output("arch") if name.startswith("gfx")]

    def test_every_generic_target_that_can_be_built_is_embedded(self):
        embedded = elf_machines((BUILD / "plugins" / "amd.so").read_bytes())
        self.assertLess(set(), self.built_machines("gfx90a"))
        for target in {facts["generic target"] for facts in self.amd_facts()} - {"none"}:
            with self.subTest(target):
                built = self.built_machines(target)
                self.assertLessEqual(built, {int(self.facts(target)["ELF machine"], 16)})
                self.assertLessEqual(built, embedded, "add it to AMD_TARGETS")

    def test_elf_machines(self):
        for facts in self.amd_facts():
            if "ELF machine" in facts:
                name = facts["architecture"]
                self.assertLessEqual(self.built_machines(name), {int(facts["ELF machine"], 16)}, name)


class Occupancy(ArchTest):
    def test_blocks_come_first_and_then_the_limit(self):
        for flags, expected in [
            ("gfx1170 --registers 100 --block 256", "4 blocks per WGP, limited by registers"),
            ("gfx1250 --registers 32 --block 64 --shared 65536", "5 blocks per CU, limited by shared memory"),
            ("gfx942:xnack- --registers 130 --block 256", "3 blocks per CU, limited by registers"),
            ("gfx950 --registers 24 --block 64 --shared 20000", "8 blocks per CU, limited by shared memory"),
            ("gfx90a --registers 16 --block 256 --scalar-registers 102", "7 blocks per CU, limited by scalar registers"),
            ("gfx1100 --registers 100 --block 256", "6 blocks per WGP, limited by registers"),
            ("gfx1100 --registers 100 --block 512 --cu-mode --wave-size 64", "1 block per CU, limited by registers"),
            ("sm_90 --registers 32 --block 256", "8 blocks per SM, limited by thread slots and registers"),
            ("sm_90 --registers 32 --block 2048", "0 blocks per SM, limited by block size"),
            ("sm_90 --registers 32 --block 128 --shared 49153", "0 blocks per SM, limited by shared memory"),
            ("sm_90 --registers 32 --block 128 --shared 49153 --opt-in", "4 blocks per SM, limited by shared memory"),
        ]:
            self.assertEqual(self.output("occupancy", "--arch", *flags.split())[0], expected)

    def test_other_answers_are_mentioned(self):
        flags = ["--registers", 24, "--block", 256, "--shared"]
        self.assertIn("up to 4", self.output("occupancy", "--arch", "gfx1100", *flags, 32768)[-1])
        self.assertIn("--opt-in", self.output("occupancy", "--arch", "sm_90", *flags, 60000)[-1])

    def test_bad_flags(self):
        for flags, part in [
            ("sm_90 --block 32", "--registers"),
            ("sm_90 --registers 8 --block 0", "--block"),
            ("sm_90 --registers -1 --block 32", "--registers"),
            ("sm_90 --registers 8 --block 32 --shared 4K", "--shared"),
            ("sm_90 --registers 8 --block 32 --cu-mode", "does not apply"),
            ("gfx1100 --registers 8 --block 32 --wave-size 16", "32 or 64"),
            ("gfx110X-all --registers 8 --block 32", "one of gfx1100"),
            ("gfx1310 --registers 8 --block 32", "no occupancy limits"),
        ]:
            with self.subTest(flags):
                self.assert_refused(["occupancy", "--arch", *flags.split()], part)
