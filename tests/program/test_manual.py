"""The manual's examples work, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

from harness import BUILD, GPUVET, ROOT, ProgramTest

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^    (\$ )?(?:sudo )?(?:build/)?((?:gpuvet|rvs) .*)\n((?:    .*\n)*)", re.M)
# A synopsis has a word in capitals, or the shell's; a fleet needs Slurm.
IS_NO_EXAMPLE = re.compile(r"[ \[][A-Z]{3,}\b|\$|^gpuvet fleet").search
NEEDS_NO_GPU = re.compile(r"^gpuvet (arch|occupancy|catalog|report|help)|--(list|matrix|dry-run|print|platform cpu)\b").search
NEEDS_CASES = re.compile(r"^gpuvet (test|catalog)\b").search
HAS_CASES = any(BUILD.glob("plugins/conformance-[an]*"))


def examples():
    """Each command, with the output that the page shows, if it does."""
    for page in PAGES:
        text = page.read_text()
        for line in re.finditer(r"^    ", text, re.M):
            if found := EXAMPLE.match(text, line.start()):
                command = found[2].split("  #")[0].strip()
                if not IS_NO_EXAMPLE(command):
                    yield command, re.sub(r"(?m)^    ", "", found[3]) if found[1] else None


class Examples(ProgramTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        shutil.copy(ROOT / "examples/testplan.ini", self.folder)
        for name in ("my.conf", "short.conf"):
            shutil.copy(ROOT / "examples/gst-cpu.conf", self.folder / name)
        for name in ("list.json", "config_amd_linux"):
            (self.folder / name).write_text('{"DisabledTests": ["Unit_hipEventIpc"]}')
        for name in ("good", "results"):
            (self.folder / name).mkdir()
            self.gpuvet("check", "--only", "memory-rate", "--platform", "cpu", "--results", self.folder / name / "node.jsonl")

    def environment(self, fake=""):
        return {**super().environment(), "CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1"}

    def run_example(self, command):
        command, _, output = command.partition(" > ")
        name, *words = shlex.split(command)
        done = self.gpuvet(*words, program=Path(GPUVET).with_name(name), cwd=self.folder)
        if output:
            (self.folder / output).write_text(done.stdout)
        return done

    def test_those_that_need_no_gpu_pass_and_the_others_lack_only_a_gpu(self):
        found = list(examples())
        self.assertGreater(len(found), 25)
        for command, shown in found:
            with self.subTest(command):
                done = self.run_example(command)
                if NEEDS_CASES(command) and not HAS_CASES:
                    self.assertEqual(done.returncode, 2, done)
                    self.assertIn("(not-built)", done.stderr)
                elif NEEDS_NO_GPU(command):
                    self.assertEqual(done.returncode, 0, done)
                    self.assertEqual(done.stdout, shown or done.stdout)
                else:
                    self.assertNotEqual(done.returncode, 0, done)
                    self.assertIn("no GPU found", done.stdout + done.stderr)

    def test_the_config_for_the_cpu_passes(self):
        done = self.run_example("gpuvet run examples/gst-cpu.conf --platform cpu --duration 0.1s")
        self.assertEqual(done.returncode, 0, done)


class Links(ProgramTest):
    def test_each_names_a_file_and_a_heading_that_exist(self):
        for page in PAGES:
            for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
                with self.subTest(page=page.name, target=target, anchor=anchor):
                    path = page.parent / target if target else page
                    self.assertTrue(path.exists())
                    if anchor:
                        headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
                        self.assertIn(anchor, [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings])
