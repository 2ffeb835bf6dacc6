"""The command that a failure prints must show that failure again."""

import re
import shlex

from harness import action, config_text, gst
from planning import PlanTest


class Replays(PlanTest):
    def assert_replays(self, command, fake, code):
        first = self.gpuvet(*command, "--platform", "fake", fake=fake, cwd=self.folder)
        self.assertEqual(first.returncode, 1, first.stdout + first.stderr)
        replay = shlex.split(re.search(r"replay: +gpuvet (.*)", first.stdout)[1])
        again = self.gpuvet(*replay, fake=fake, cwd=self.folder)
        self.assertEqual(again.returncode, 1, (replay, again.stdout, again.stderr))
        self.assertIn(code, again.stdout)

    def test_rvs_runs_the_memory_tests_that_the_file_excludes(self):
        config = self.write("own.conf", config_text([action("mem", max_memory="256KiB", exclude="9 10", fade_time=150)]))
        self.assert_replays(["rvs", "-c", config], "allocate@2=fade:4096", "memory-error")

    def test_rvs_keeps_its_choice_of_gpus_and_actions(self):
        config = self.write("own.conf", config_text([gst("bad", alpha="x"), gst("my load", device_index=0)]))
        self.assert_replays(["rvs", "-c", config, "-i", 1, "-s", "my load"], "devices=2 1:gemm@4=flip:3", "wrong-result")

    def test_a_plan_s_watch_keeps_the_load_beside_it(self):
        watch = action("gm", "watch", monitor=True, duration=0, sample_interval=10, metrics=dict(temp="true 90 0"))
        self.write("own.conf", "# tags: mine\n" + config_text([watch, gst(duration=1000)]))
        self.write_job(configs="own.conf")
        self.assert_replays(["plan", self.plan], "identify=gfx:942 sensors@8-=temperature:99", "out-of-bounds")

    def test_a_health_step_has_a_whole_command(self):
        fake = "identify=gfx:942 counters@2-=ecc_uncorrectable:1"
        self.write_job(dict(s="command true"))
        self.assert_replays(["plan", self.plan], fake, "ecc-error")
        output = self.gpuvet("test", "Fake_Pass", "--platform", "fake", "--devices", 0, fake=fake).stdout
        self.assertRegex(output, r"replay: +gpuvet test --platform fake --seed \d+ --devices GPU-fake-0")
