"""A full disk, a closed pipe and an unwritable path, for every command and every file that it writes."""

import fcntl
import os
import re
import resource
import shutil
import subprocess
from xml.etree import ElementTree

from harness import GPUVET, config_text, gst
from test_fleet_protocol import StandInTest

REPORTS = ["--html", "--junit", "--prometheus"]
# Mounts a disk that only this command sees, and fills it but for $ROOM blocks of 4 KiB.
ON_SMALL_DISK = """
export PATH="$PATH:/usr/bin:/bin"
mount -t tmpfs -o size=$((4 + 4 * ROOM))k none disk && head -c 4096 /dev/zero >disk/filler || exit 99
"$@"; status=$?
ls -A disk >left; exit $status
"""


class LostOutputTest(StandInTest):
    def setUp(self):
        super().setUp()
        self.config.write_text(config_text([gst()]))
        (self.folder / "plan.ini").write_text("[job]\ntests_filters = mine\nsuite.s = command /bin/true\nsuite.s.tags = mine\n")
        (self.folder / "disk").mkdir()
        self.variables = dict(GITHUB_STEP_SUMMARY="", HIP_CATCH_EXCLUDE_FILE="")
        fake, kept = ["--platform", "fake"], ["--results", *REPORTS]
        # For each command, arguments with which it exits 0, and the flags that name its outputs.
        self.commands = {
            "check": (["passive", *fake], kept),
            "run": ([self.config, *fake], kept),
            "test": (["Fake_Pass", *fake], kept),
            "plan": (["plan.ini", *fake], [*kept, "--output"]),
            "fleet": (["--", "run", self.config], kept),
            "report": ([self.slurm / "results"], REPORTS),
            "catalog": (["--json", "-", *fake], ["--html", "--json"]),
            "selftest": (fake, kept),
            "list": (fake, []),
            "arch": (["gfx942"], []),
            "occupancy": (["--arch", "gfx942", "--block", "256", "--registers", "32"], []),
            "rvs": (["-c", self.config, *fake], [*kept, "-l", "-j"]),
        }

    def environment(self, fake=""):
        return {**super().environment(fake), **getattr(self, "variables", {})}

    def attempt(self, name, *flags, before=(), **options):
        arguments = self.commands[name][0]
        arguments = arguments[2:] if name == "catalog" and flags else arguments
        program, *words = *before, GPUVET, name, *flags, *arguments
        done = self.gpuvet(*words, program=program, cwd=self.folder, **options)
        self.assertNotRegex(done.stderr or "", "Sanitizer|runtime error|CRITICAL")
        return done

    def on_small_disk(self, name, *flags, room=0, **options):
        private = [shutil.which("unshare") or "/bin/false", "--map-root-user", "--mount"]
        if subprocess.run([*private, "mount", "-t", "tmpfs", "none", self.folder], capture_output=True).returncode:
            self.skipTest("this host allows no private mount")
        self.variables["ROOM"] = str(room)
        return self.attempt(name, *flags, before=[*private, "/bin/sh", "-c", ON_SMALL_DISK, "sh"], **options)

    def closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        return writer

    def assert_reported(self, done, words, status=2):
        self.assertEqual(done.returncode, status, done)
        self.assertIn(words, " ".join(f"{done.stdout} {done.stderr}".split()))


class Files(LostOutputTest):
    def outputs(self):
        return [(name, flag) for name, (_, flags) in self.commands.items() for flag in flags]

    def test_the_table_has_every_command_and_each_passes(self):
        listed = re.findall(r"^  gpuvet ([a-z]+) ", self.gpuvet("help").stdout, re.M)
        self.assertEqual(set(listed) - {"help"}, set(self.commands))
        for name in self.commands:
            self.assertEqual(self.attempt(name).returncode, 0, name)

    def test_an_unwritable_path_is_refused_before_any_work(self):
        for name, flag in self.outputs():
            with self.subTest(name=name, flag=flag):
                done = self.attempt(name, flag, "plan.ini/out")
                self.assert_reported(done, "plan.ini/out")
                self.assertNotIn("PASS", done.stdout)

    def test_a_full_disk(self):
        for name, flag in self.outputs():
            with self.subTest(name=name, flag=flag):
                self.assert_reported(self.on_small_disk(name, flag, "disk/out"), "disk/out")
                self.assertLessEqual(set((self.folder / "left").read_text().split()), {"filler", "out"})

    def test_a_closed_pipe(self):
        pipe = self.closed_pipe()
        for name, flag in self.outputs():
            with self.subTest(name=name, flag=flag):
                self.assert_reported(self.attempt(name, flag, f"/dev/fd/{pipe}", pass_fds=[pipe]), f"/dev/fd/{pipe}")

    def test_the_summary_for_github(self):
        self.variables["GITHUB_STEP_SUMMARY"] = "/dev/full"
        self.assert_reported(self.attempt("plan"), "/dev/full: No space")

    def test_a_disk_that_fills_in_mid_run_spoils_the_verdict_everywhere(self):
        self.config.write_text(config_text([gst(count=10)]))
        done = self.on_small_disk("run", "--results", "disk/out", "--junit", "junit.xml", room=2)
        self.assert_reported(done, "disk/out: No space")
        self.assertEqual(done.stdout.splitlines()[-2:], ["ERROR: 1 not tested, 10 passed", "  system"])
        (error,) = ElementTree.parse(self.folder / "junit.xml").findall(".//error")
        self.assertIn("No space", error.get("message"))

    def test_a_failure_outranks_lost_output_and_spares_the_other_files(self):
        for flag in ("--results", "--html", "--prometheus"):
            done = self.attempt("run", flag, "/dev/full", "--junit", flag[2:], fake="gemm@5=flip:0")
            self.assert_reported(done, "/dev/full: No space", status=1)
            self.assertTrue(ElementTree.parse(self.folder / flag[2:]).findall(".//failure"))

    def test_a_full_state_folder_matters_only_to_a_run_that_does_not_pass(self):
        self.variables["XDG_STATE_HOME"] = str(self.folder / "disk")
        self.assertEqual(self.on_small_disk("run").returncode, 0)
        self.assert_reported(self.on_small_disk("run", fake="gemm@5=flip:0"), "No space", status=1)

    def test_reports_do_not_need_the_temporary_folder(self):
        self.config.write_text(config_text([gst(count=10)]))
        for folder, room in (("absent", 0), ("disk", 0), ("disk", 2)):
            self.variables["TMPDIR"] = str(self.folder / folder)
            self.assertEqual(self.on_small_disk("run", "--prometheus", "metrics", room=room).returncode, 0)
            self.assertIn("\ngpuvet_status 0\n", (self.folder / "metrics").read_text())

    def test_a_report_of_results_that_were_cut_short_is_no_pass(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))

        self.config.write_text(config_text([gst(count=10)]))
        done = self.attempt("run", "--prometheus", "metrics", preexec_fn=limit_files)
        self.assert_reported(done, "cannot keep the results for a report: File too large")


class Streams(LostOutputTest):
    def test_standard_output(self):
        with open("/dev/full", "w") as full:
            for name in self.commands:
                for flags, stream in (([], full), ([], self.closed_pipe()), (["--help"], full)):
                    with self.subTest(name=name, flags=flags, stream=stream):
                        self.assert_reported(self.attempt(name, *flags, stdout=stream), "standard output")

    def test_a_reader_that_stalls_cannot_keep_a_signal_from_ending_the_run(self):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
        process = self.start([gst(count=0)], stdout=writer, stderr=writer)
        self.wait_for_results("testRunStart")
        process.terminate()
        self.assertEqual(self.finish(process).status, 143)

    def test_a_lost_standard_error_is_no_fault_of_the_gpu(self):
        """The fake's library prints there, as a vendor's may."""
        with open("/dev/full", "w") as full:
            for stream in (full, self.closed_pipe()):
                self.assertEqual(self.attempt("run", stderr=stream).returncode, 0)
