"""The man page and the completion against the program's own help, and what installing leaves."""

import re
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import BUILD, GPUVET, ROOT, ProgramTest

needs_build = unittest.skipUnless((BUILD / "cmake_install.cmake").exists(), "the program is not in its build folder")


class HelpTest(ProgramTest):
    def flags_by_command(self):
        commands = set(re.findall(r"^  gpuvet (?!help)([a-z]+)", self.gpuvet("help").stdout, re.M))
        self.assertLessEqual({"check", "fleet", "report", "rvs"}, commands)
        helps = {command: self.gpuvet(command, "--help").stdout for command in commands}
        return {command: set(re.findall(r"^ +(?:-.,? )?(--[\w-]+)", text, re.M)) for command, text in helps.items()}


@needs_build
class Manual(HelpTest):
    def test_every_flag_has_an_entry_under_its_command(self):
        page = (BUILD / "gpuvet.1").read_text().replace("\\-", "-")
        sections = dict(re.findall(r"^\.SS (\w+)\n(.*?)(?=^\.S[SH] )", page, re.M | re.S))
        for command, flags in self.flags_by_command().items():
            entries = re.findall(r"^\.TP\n\\fB(?:-.,? )?(--[\w-]+).*\n\\&\S", sections[command], re.M)
            self.assertEqual(set(entries), flags - {"--help"}, command)

    @unittest.skipUnless(shutil.which("groff"), "groff is not installed")
    def test_groff_has_no_complaint(self):
        done = subprocess.run(["groff", "-man", "-ww", "-Tutf8", "-z", BUILD / "gpuvet.1"], capture_output=True)
        self.assertEqual((done.returncode, done.stderr), (0, b""))


class Completion(HelpTest):
    def complete(self, *words):
        script = """. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _gpuvet "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
        command = ["bash", "-c", script, ROOT / "packaging/completion.bash", GPUVET, *words]
        return set(subprocess.check_output(command, text=True).split())

    def test_every_command_and_flag(self):
        flags_by_command = self.flags_by_command()
        self.assertEqual(self.complete(""), {*flags_by_command, "help", "--version"})
        for command, flags in flags_by_command.items():
            self.assertEqual(self.complete(command, "-"), flags, command)

    def test_values(self):
        self.assertEqual(self.complete("check", "--brief", ""), {"passive", "quick", "standard", "burn-in"})
        self.assertEqual(self.complete("run", "--platform", ""), {"amd", "nvidia", "cpu"})
        self.assertEqual(self.complete("run", "--platform", "=", "n"), {"nvidia"})
        self.assertEqual(self.complete("help", "gs"), {"gst"})
        self.assertEqual(self.complete("fleet", "--nodes", "n1", "--", "check", "q"), {"quick"})

    def test_files_are_left_to_bash(self):
        self.assertEqual(self.complete("check", "--results", ""), set())
        self.assertEqual(self.complete("run", ""), set())


class Installing(ProgramTest):
    def install(self, path=""):
        """Only the rule for rvs, since the whole would write a manifest into the build folder."""
        (self.folder / "bin").mkdir(exist_ok=True)
        command = [shutil.which("cmake"), f"-DCMAKE_INSTALL_PREFIX={self.folder}", "-P", "InstallRvs.cmake"]
        subprocess.run(command, cwd=ROOT / "cmake", env={"PATH": str(path)}, check=True, capture_output=True)
        return self.folder / "bin/rvs"

    @unittest.skipIf(Path("/opt/rocm/bin/rvs").exists(), "this machine has RVS")
    def test_rvs_is_made_where_the_name_is_free(self):
        self.install()
        self.assertEqual(self.install().readlink(), Path("gpuvet"))

    def test_another_rvs_is_neither_hidden_nor_replaced(self):
        other = self.folder / "rvs"
        other.write_text("other")
        self.assertFalse(self.install(path=self.folder).is_symlink())
        other.rename(self.folder / "bin/rvs")
        self.assertEqual(self.install().read_text(), "other")


@unittest.skipUnless(shutil.which("cmake"), "cmake is not installed")
class KernelCompiler(ProgramTest):
    def test_amds_kernels_take_rocms_own_clang_though_another_is_newer(self):
        for folder, version in ("rocm/llvm/bin", 19), ("bin", 99):
            clang = self.folder / folder / "clang"
            clang.parent.mkdir(parents=True)
            clang.write_text(f"#!/bin/sh\necho {version}.0.0\n")
            clang.chmod(0o755)
        (self.folder / "probe.cmake").write_text(f"""
            cmake_minimum_required(VERSION 3.22)
            set(PROJECT_BINARY_DIR {self.folder})
            set(KERNEL_SOURCES "")
            include("{ROOT}/cmake/Sdks.cmake")
            include("{ROOT}/cmake/Kernels.cmake")
            find_kernel_clang(amd ${{AMD_KERNEL_FLAGS}})
            find_kernel_clang(nvidia ${{NVIDIA_KERNEL_FLAGS}})
            message("${{amd}} ${{nvidia}}")
        """)
        variables = dict(PATH=str(self.folder / "bin"), ROCM_PATH=str(self.folder / "rocm"))
        command = [shutil.which("cmake"), "-P", self.folder / "probe.cmake"]
        done = subprocess.run(command, env=variables, capture_output=True, text=True)
        self.assertEqual(done.stderr, f"{self.folder}/rocm/llvm/bin/clang {self.folder}/bin/clang\n")
