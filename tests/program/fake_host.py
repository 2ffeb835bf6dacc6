"""A made-up /sys, /proc and /dev, which umockdev shows to the program in place of the real ones."""

import shutil
import subprocess
import time
import unittest
from pathlib import Path

from harness import BUILD, GPUVET, ProgramTest, Run, config_text

MASKS = ("CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL")


def address(index):
    """Of the fake platform's device."""
    return f"0000:{10 + index:02x}:00.0"


@unittest.skipUnless(shutil.which("umockdev-run"), "umockdev is not installed")
class FakeHostTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.new_host()

    def new_host(self):
        """umockdev's test bed lasts until its command's input is closed."""
        command = ["umockdev-run", "--", "sh", "-c", 'echo "$UMOCKDEV_DIR"; echo "$LD_PRELOAD"; cat']
        bed = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.addCleanup(bed.communicate)
        self.variables = {name: bed.stdout.readline().strip() for name in ("UMOCKDEV_DIR", "LD_PRELOAD")}
        self.host = Path(self.variables["UMOCKDEV_DIR"])
        self.records = 0
        (self.host / "sys/bus/pci/devices").mkdir(parents=True)
        self.put("dev/kmsg", "")

    def environment(self, fake=""):
        variables = {name: value for name, value in super().environment(fake).items() if name not in MASKS}
        # ASan would insist on being loaded before umockdev.
        variables["ASAN_OPTIONS"] = variables.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        return {**variables, **self.variables}

    def put(self, path, text, folder=None):
        file = (folder or self.host) / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)

    def put_during_step(self, path, text):
        """It happens at the call that the script gives the action `shell`."""
        self.put(path, text, self.folder / "later")
        self.variables["GPUVET_FAKE_SHELL"] = (
            f"cd {self.folder}/later && find . -type f | while read -r file; do "
            f'case $file in *kmsg) cat "$file" >> "{self.host}/$file" ;; '
            f'*) cp "$file" "{self.host}/$file" ;; esac; rm "$file"; done'
        )

    def record(self, text, age_s=0.0):
        """A record of the kernel's log."""
        self.records += 1
        microseconds = max(0, round((time.monotonic() - age_s) * 1e6))
        return f"4,{self.records - 1},{microseconds},-;{text}\n SUBSYSTEM=pci\n"

    def install_as(self, platform):
        """A copy of the program whose only plug-in is the fake one, under a vendor's name."""
        home = self.folder / f"as-{platform}"
        (home / "plugins").mkdir(parents=True, exist_ok=True)
        shutil.copy(BUILD / "plugins/fake.so", home / f"plugins/{platform}.so")
        return shutil.copy(GPUVET, home)

    def run_as(self, platform, actions, *flags, fake=""):
        self.config.write_text(config_text(actions))
        command = ["run", self.config, "--results", self.results, *flags]
        done = self.gpuvet(*command, fake=fake, program=self.install_as(platform))
        self.assertNotIn("Sanitizer", done.stderr)
        self.assertNotIn("runtime error", done.stderr)
        return Run(done.returncode, done.stdout, done.stderr, self.results)
