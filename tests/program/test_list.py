"""What `gpuvet list` says of a platform that cannot be used."""

import os
import shutil
import subprocess
from pathlib import Path

from fake_host import FakeHostTest
from harness import BUILD, GPUVET

NOBODY, SOME_GROUP = 65534, 1
FILES = dict(amd=["kfd", "dri/renderD128"], nvidia=["nvidiactl", "nvidia0"])


class Unusable(FakeHostTest):
    def explanations(self, program, *flags, status=2, fake="", **popen):
        done = self.gpuvet("list", *flags, program=program, fake=fake, **popen)
        self.assertEqual(done.returncode, status, done.stderr)
        lines = [line.split(": ", 2) for line in done.stderr.splitlines() if line.startswith("not usable")]
        return {platform: f"{kind} {reason}" for kind, platform, reason in lines}

    def real_plugin(self, name):
        if not (BUILD / f"plugins/{name}.so").exists():
            self.skipTest(f"the {name} plug-in is not built")

    def give_files(self, platform):
        for name in FILES[platform]:
            self.put(f"dev/{name}", "")

    def test_one_that_is_not_built_is_named_beside_one_that_works(self):
        found = self.explanations(self.install_as("nvidia"), status=0)
        self.assertEqual(found, {"amd": "not usable (not-built) this build of gpuvet has no amd plug-in"})

    def test_an_absent_device_file(self):
        if any(Path("/dev", name).exists() for names in FILES.values() for name in names):
            self.skipTest("this machine has a GPU's device files")
        for platform, (control, _) in FILES.items():
            program = self.install_as(platform)
            self.assertIn(f"there is no /dev/{control}:", self.explanations(program, fake="devices=0")[platform])
            self.give_files(platform)
            self.assertRegex(self.explanations(program, fake="devices=0")[platform], "sees no device$")

    def ordinary_user(self):
        """Popen's arguments for one, since root may open any file."""
        user = dict(user=NOBODY, group=NOBODY, extra_groups=[]) if os.geteuid() == 0 else {}
        try:
            subprocess.run(["test", "-x", self.folder.parent], check=True, cwd="/", **user)
        except (OSError, subprocess.SubprocessError):
            self.skipTest("no ordinary user can reach the test's folder")
        return user

    def test_a_device_file_that_this_user_may_not_open(self):
        user = self.ordinary_user()
        for platform, fake, name in (("amd", "devices=0", "kfd"), ("nvidia", "list=fail", "nvidiactl")):
            self.new_host()
            self.give_files(platform)
            program = self.install_as(platform)
            for path in (self.folder, *self.folder.rglob("*"), self.host, self.host / "dev"):
                path.chmod(0o755)
            file = self.host / "dev" / name
            file.chmod(0o060)
            if user:
                shutil.chown(file, group=SOME_GROUP)
            reason = self.explanations(program, fake=fake, cwd="/", **user)[platform]
            self.assertIn(f"this user may not open /dev/{name}: join the group ", reason)

    def test_a_mask_that_hides_everything(self):
        self.give_files("amd")
        self.variables["ROCR_VISIBLE_DEVICES"] = "7"
        reason = self.explanations(self.install_as("amd"), fake="devices=0")["amd"]
        self.assertIn("sees no device under ROCR_VISIBLE_DEVICES=7", reason)

    def test_an_amd_gpu_without_its_runtime(self):
        self.real_plugin("amd")
        if list(Path("/opt").glob("rocm*")) or list(Path("/usr/lib").glob("*/libamdhip64.so*")):
            self.skipTest("this machine has a HIP runtime")
        self.variables.update(ROCM_PATH="", LD_LIBRARY_PATH="")
        self.put("sys/class/kfd/kfd/topology/nodes/0/gpu_id", "6059\n")
        self.put("sys/class/kfd/kfd/topology/nodes/0/properties", "location_id 7424\n")
        self.assertIn("an AMD GPU but no HIP runtime", self.explanations(GPUVET, "--platform", "amd")["amd"])

    def test_an_nvidia_driver_that_is_too_old(self):
        self.real_plugin("nvidia")
        self.variables["LD_LIBRARY_PATH"] = str(BUILD / "tests/management/old-cuda")
        reason = self.explanations(GPUVET, "--platform", "nvidia")["nvidia"]
        self.assertRegex(reason, r"\(driver\) the driver is too old: it supports CUDA 11.4, but this build needs CUDA 1[23]")
