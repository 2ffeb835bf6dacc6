"""Runs `gpuvet check` and `gpuvet selftest`."""

import os
import signal
import subprocess

from harness import GPUVET, ProgramTest, Run


class CheckTest(ProgramTest):
    def own_command(self, name, *flags, fake=None):
        """On the fake platform if there is a script for it, even an empty one."""
        platform = "cpu" if fake is None else "fake"
        seed = [] if "--seed" in flags else ["--seed", os.environ.get("GPUVET_TEST_SEED", "1")]
        done = self.gpuvet(name, "--platform", platform, "--results", self.results, *seed, *flags, fake=fake or "")
        self.assertNotIn("Sanitizer", done.stderr)
        self.assertNotIn("runtime error", done.stderr)
        run = Run(done.returncode, done.stdout, done.stderr, self.results)
        run.text = " ".join(run.stdout.split())  # The screen wraps its lines.
        run.faults = [(step.device, step.code) for step in run.steps if step.verdict in ("fail", "error")]
        return run

    def check(self, *flags, fake=None):
        return self.own_command("check", *flags, fake=fake)

    def stopped_at(self, text, *flags, fake, then=lambda: None):
        """Checks the config. Once the results hold the text, it calls `then` and sends SIGTERM."""
        command = [GPUVET, "check", self.config, "--platform", "fake", "--results", self.results, *flags]
        pipes = dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        with subprocess.Popen(command, env=self.environment(fake), **pipes) as process:
            try:
                self.wait_for_results(text)
                then()
            finally:
                process.send_signal(signal.SIGTERM)
            return self.finish(process)

    def edited(self, level, old, new):
        text = self.gpuvet("check", level, "--print", "--platform", "cpu").stdout
        self.assertIn(old, text)
        self.config.write_text(text.replace(old, new))
        return self.config
