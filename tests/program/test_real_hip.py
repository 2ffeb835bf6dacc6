"""AMD's own HIP 6 runtime, on a machine with no GPU.

GPUVET_HIP_6 is the absolute path of its home, and GPUVET_HIP_6_PLUGINS a folder of plug-ins built for it.
"""

import os
import shutil
import subprocess
import unittest
from pathlib import Path

from fake_host import FakeHostTest
from harness import BUILD, GPUVET, ProgramTest, Run, config_text, gst

RUNTIME = os.environ.get("GPUVET_HIP_6")
HAS_ROCM = Path("/dev/kfd").exists() or Path("/opt/rocm").exists()
# The runtime lacks these, so each case that makes one must declare it, and then skips.
NEWER_CALLS = {"hipGraphExecGetFlags", "hipGraphNodeSetParams", "hipOccupancyAvailableDynamicSMemPerBlock"}
needs_runtime = unittest.skipIf(not RUNTIME or HAS_ROCM, "GPUVET_HIP_6 is not set, or this machine has ROCm")


def symbols(path, kind):
    listing = subprocess.check_output(["nm", "--dynamic", kind, "--format=just-symbols", path], text=True)
    return {name.split("@")[0] for name in listing.split() if "hip" in name[:5]}


@needs_runtime
class NoDevice(ProgramTest):
    def environment(self, fake=""):
        return {**super().environment(fake), "ROCM_PATH": RUNTIME}

    def setUp(self):
        super().setUp()
        self.plugins = shutil.copytree(os.environ["GPUVET_HIP_6_PLUGINS"], self.folder / "hip-6/plugins")
        self.program = shutil.copy(GPUVET, self.plugins.parent)

    def test_list_says_what_is_absent(self):
        done = self.gpuvet("list", "--platform", "amd", program=self.program)
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertIn("(no-device): amd: the runtime sees no device; there is no /dev/kfd", done.stderr)

    def test_nothing_passes(self):
        self.config.write_text(config_text([gst()]))
        for command in (["run", self.config], ["test"]):
            self.results.unlink(missing_ok=True)
            done = self.gpuvet(*command, "--platform", "amd", "--results", self.results, program=self.program)
            run = Run(done.returncode, done.stdout, done.stderr, self.results)
            self.assertEqual((run.status, run.errors, run.steps), (2, ["no-device"], []), run)
            self.assertIn("the runtime sees no device", run.stderr)

    def test_it_has_every_call_that_the_plug_ins_bind_lazily(self):
        offered = symbols(Path(RUNTIME) / "lib/libamdhip64.so.6", "--defined-only")
        for plugin, newer in (("amd", set()), ("conformance-amd", NEWER_CALLS)):
            wanted = symbols(self.plugins / f"{plugin}.so", "--undefined-only")
            self.assertIn("hipModuleLoadData", wanted)
            self.assertEqual(wanted - offered, newer)


@needs_runtime
class OtherVersion(FakeHostTest):
    def test_a_build_for_hip_7_asks_to_be_rebuilt(self):
        self.variables["ROCM_PATH"] = RUNTIME
        if b"libamdhip64.so.7" not in (BUILD / "plugins/amd.so").read_bytes():
            self.skipTest("this build is not for HIP 7")
        self.put("sys/class/kfd/kfd/topology/nodes/0/gpu_id", "6059\n")
        self.put("sys/class/kfd/kfd/topology/nodes/0/properties", "location_id 7424\n")
        done = self.gpuvet("list", "--platform", "amd")
        self.assertEqual(done.returncode, 2)
        self.assertIn("built for HIP 7, but HIP 6 is installed", done.stderr)
