"""Links and libraries that another user has left where gpuvet writes or starts."""

import os
import re
import shutil
import subprocess
import unittest

from harness import BUILD, GPUVET, config_text, gst
from planning import PlanTest

OTHER_USER = 1
REFUSAL = f"is a link that another user ({OTHER_USER}) made"


class LinkTest(PlanTest):
    def setUp(self):
        super().setUp()
        self.variables["SUDO_UID"] = "0"
        self.actions = self.write("actions.conf", config_text([gst()]))
        self.write_job({"one": "command true"})
        self.victim = self.write("private/victim", "precious")
        self.private = self.victim.parent

    def attempt(self, *arguments, **popen):
        done = self.gpuvet(*arguments, fake="identify=gfx:942", cwd=self.folder, **popen)
        self.assertNotRegex(done.stderr, "Sanitizer|runtime error")
        return done

    def run_with(self, *flags, **popen):
        return self.attempt("run", self.actions, "--platform", "fake", *flags, **popen)

    def writers(self, path):
        """A command line for each kind of file that a user can name."""
        run = ["run", self.actions, "--platform", "fake"]
        rvs = ["rvs", "-c", self.actions, "--platform", "fake"]
        return [
            *([*run, flag, path] for flag in ("--results", "--html", "--junit", "--prometheus")),
            *([*rvs, flag, path] for flag in ("-l", "-j")),
            ["plan", self.plan, "--platform", "fake", "--results", path],
            ["catalog", "--platform", "fake", "--json", path],
        ]


class OwnLinks(LinkTest):
    def test_every_output_follows_them(self):
        (self.folder / "near").symlink_to("private/../private//")
        (self.folder / "far").symlink_to(self.folder / "near" / "victim")
        for arguments in self.writers("./far"):
            with self.subTest(arguments):
                self.victim.unlink(missing_ok=True)
                done = self.attempt(*arguments)
                self.assertEqual(done.returncode, 0, done.stderr)
                self.assertGreater(self.victim.stat().st_size, 0)
                self.assertTrue((self.folder / "far").is_symlink())

    def test_open_descriptors(self):
        self.assertIn("testRunEnd", self.run_with("--results", "/dev/stdout").stdout)
        with self.victim.open("r+") as file:
            self.run_with("--junit", f"/dev/fd/{file.fileno()}", pass_fds=[file.fileno()])
            self.assertRegex(file.read(), r"^<\?xml")

    def test_paths_that_lead_nowhere(self):
        (self.folder / "loop").symlink_to("loop")
        for path, cause in [("loop", "Too many levels"), ("loop/r", "Too many levels"), ("private/", "Is a directory"),
                            ("private/victim/r", "Not a directory"), ("absent/r", "No such file")]:
            for flag in ("--results", "--junit"):
                done = self.run_with(flag, path)
                self.assertEqual(done.returncode, 2)
                self.assertIn(f"{path}: {cause}", done.stderr)


class PlantedLinks(LinkTest):
    def setUp(self):
        super().setUp()
        self.to_file = self.plant("to-file", self.victim)
        self.to_folder = self.plant("to-folder", self.private)

    def plant(self, name, target):
        link = self.folder / name
        link.symlink_to(target)
        try:
            os.lchown(link, OTHER_USER, OTHER_USER)
        except OSError:
            self.skipTest("only root can give a link away")
        return link

    def assert_spared(self, done, status=2, reason=REFUSAL):
        self.assertEqual({path.name: path.read_text() for path in self.private.iterdir()}, {"victim": "precious"})
        self.assertIn(reason, done.stdout + done.stderr)
        self.assertEqual(done.returncode, status, done.stderr)

    def test_no_output_follows_one_in_any_part_of_its_path(self):
        (self.folder / "own").symlink_to(self.plant("to-nothing", self.private / "new"))
        for path in (self.to_file, "to-folder/victim", "own"):
            for arguments in self.writers(path):
                with self.subTest(arguments):
                    self.assert_spared(self.attempt(*arguments))

    def test_no_folder_is_made_through_one(self):
        self.assert_spared(self.attempt("plan", self.plan, "--platform", "fake", "--output", "to-folder/new"))
        self.assert_spared(self.attempt("rvs", "-c", self.actions, "--platform", "fake", "-l", "to-folder/new/log"))

    def test_the_state_and_lock_folders_only_warn(self):
        for variable in ("XDG_STATE_HOME", "GPUVET_LOCK_DIR"):
            environment = {**self.environment(), variable: str(self.to_folder)}
            self.assert_spared(self.run_with("--inject", "bitflip", env=environment), status=1)

    def test_one_that_comes_while_a_plan_runs(self):
        for name, flags in [("counts.json", []), ("summary.md", []), ("late.xml", ["--junit", "late.xml"])]:
            self.write_job({"plant": f"command cp -a to-file {name}"})
            self.assert_spared(self.ask_plan("--platform", "fake", *flags))
        self.variables["GITHUB_STEP_SUMMARY"] = str(self.to_file)
        self.assert_spared(self.ask_plan("--platform", "fake"))

    def test_a_hard_link_where_others_can_make_one(self):
        os.link(self.victim, self.results)
        self.folder.chmod(0o1777)
        self.assert_spared(self.run_with("--results", self.results), reason="hard link")
        self.folder.chmod(0o755)
        self.assertEqual(self.run_with("--results", self.results).returncode, 0)

    def test_the_caller_of_sudo_keeps_their_own(self):
        self.variables["SUDO_UID"] = str(OTHER_USER)
        self.assertEqual(self.run_with("--results", self.to_file).returncode, 0)
        self.assertIn("testRunEnd", self.victim.read_text())


class WorkingDirectory(LinkTest):
    def test_no_library_is_looked_for_there(self):
        environment = {**self.environment(), "LD_DEBUG": "libs", "LD_LIBRARY_PATH": "", "CUDA_HOME": ".", "ROCM_PATH": "."}
        for name in ("lib/libcublasLt.so.13", "lib/libamdhip64.so.7", "lib/libamdhip64.so.6"):
            self.write(name, "no library")
        for platform in ("cpu", "nvidia", "amd"):
            log = self.attempt("list", "--platform", platform, env=environment).stderr
            self.assertIn("trying file=/", log)
            self.assertNotRegex(log, r"(trying |\t)file=(?!/)|too short", platform)

    @unittest.skipUnless(shutil.which("readelf"), "readelf is not installed")
    def test_every_run_path_is_absolute(self):
        files = [GPUVET, *BUILD.glob("plugins/*.so")]
        tags = subprocess.run(["readelf", "--dynamic", *files], capture_output=True, text=True, check=True).stdout
        self.assertIn("NEEDED", tags)
        for run_path in re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", tags):
            for entry in run_path.split(":"):
                self.assertRegex(entry, r"^(/|\$ORIGIN/)", run_path)

    def test_no_program_is_looked_for_there_when_there_is_no_path(self):
        self.write("planted", "#!/bin/sh\n: >ran\n").chmod(0o755)
        self.write_job({"one": "command planted"})
        unset = {name: value for name, value in self.environment("identify=gfx:942").items() if name != "PATH"}
        for environment in (unset, {**unset, "PATH": ""}):
            done = self.attempt("plan", self.plan, "--platform", "fake", env=environment)
            self.assertIn("nothing-ran", done.stdout)
            self.assertFalse((self.folder / "ran").exists())
