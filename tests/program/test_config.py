"""Reading configs, good and bad."""

import re

from harness import CORPUS, ROOT, ProgramTest, config_text, gst, needs_corpus

CLEAN = """\
actions:
- name: größe
  module: gst
  device: 7 9
  parallel: true
  target_stress: 2000
  matrix_size_a: 64
  ops_type: dgemm
"""
PLAN = "größe: gst on GPU ids 7 9 at once: fp64 64 x 5760 x 5760 NT for 1 call, target 2000 GFLOPS\n"


class ConfigTest(ProgramTest):
    def dry_run(self, content):
        self.config.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self.gpuvet("run", self.config, "--dry-run")

    def assert_refused(self, content, line, text):
        done = self.dry_run(content)
        self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
        (message,) = done.stderr.splitlines()
        self.assertIn(f"{self.config}:{line}: ", message)
        self.assertIn(text, message)


class GoodFiles(ConfigTest):
    def test_files_as_people_save_them(self):
        for content in (
            CLEAN,
            CLEAN.replace("\n", "\r\n"),
            CLEAN.encode("utf-8-sig"),
            CLEAN.encode("utf-16"),
            CLEAN.rstrip(),
            "---\n" + CLEAN + "---\n",
            CLEAN.replace(": ", " :\t").replace("\n", "   # note\n"),
            CLEAN.replace("true", "Yes").replace("dgemm", "DGEMM"),
            CLEAN.replace("2000", '"2e3"').replace("64", "' 64 '"),
            CLEAN.replace("7 9", "[7, 9]"),
            CLEAN.replace("7 9", "7, 9"),
            CLEAN.replace("7 9", "7\t9").replace("true", "'True'"),
            CLEAN.replace("7 9", '"[7, 9]"'),
            CLEAN.replace("7 9", "\n  - '7'\n  - 9"),
            CLEAN.replace("7 9", "|\n    7\n    9"),
            "shared: &a {matrix_size_a: 1, ops_type: dgemm}\n" + CLEAN.replace("ops_type: dgemm", "<<: *a"),
        ):
            done = self.dry_run(content)
            self.assertEqual((done.returncode, done.stdout, done.stderr), (0, PLAN, ""), content)

    def test_names_are_listed_as_ids_are(self):
        plans = {self.dry_run(f"actions: [{{name: a, module: rcqt, package: {names}}}]").stdout
                 for names in ("bash dash", "[bash, dash]", "'bash, dash'")}
        self.assertEqual(plans, {self.dry_run(config_text([dict(name="a", module="rcqt", package="bash dash")])).stdout} - {""})

    def test_an_unknown_key_warns_with_the_nearest(self):
        done = self.dry_run(CLEAN + "  hotcalls: 9\n  colour: red\nduration: 5\n")
        self.assertEqual((done.returncode, done.stdout), (0, PLAN))
        self.assertRegex(done.stderr, r'test.conf:9: .*"hotcalls".*did you mean hot_calls\?')
        self.assertRegex(done.stderr, r'test.conf:10: .*"colour".*gpuvet help gst')
        self.assertRegex(done.stderr, r'test.conf:11: "duration" is outside any action')

    def test_a_map_that_lost_its_indent_warns(self):
        for key, warns in (("metrics", True), ("capability", True), ("shared", False)):
            self.assertEqual("is outside any action" in self.dry_run(CLEAN + f"{key}:\n  a: 1\n").stderr, warns, key)
        anchored = "metrics: &m {temp: true 90 0}\nactions: [{name: a, module: gm, monitor: true, metrics: *m}]"
        self.assertEqual(self.dry_run(anchored).stderr, "")

    def test_formats(self):
        for keys, text in (
            ({}, "fp32 "),
            (dict(ops_type="hgemm"), "fp16 summed in fp16 "),
            (dict(data_type="fp16_r"), "fp16 4"),
            (dict(data_type="fp32_r", compute_type="xf32_r"), "tf32 to fp32 "),
            (dict(data_type="fp8_r"), "fp8-e4m3-fnuz "),
            (dict(data_type="fp4_r"), "block-scaled fp4-e2m1 to fp16 "),
            (dict(data_type="fp8_e5m2_r", scale_a="block"), "block-scaled fp8-e5m2 to fp16 "),
            (dict(gemm_mode="batched", batch_size=3, transa=2), "fp32 48 x 40 x 56 TT, batch of 3"),
        ):
            self.assertIn(f"in turn: {text}", self.dry_run(config_text([gst(**keys)])).stdout)

    def test_the_examples(self):
        for path in (ROOT / "examples").glob("*.conf"):
            done = self.gpuvet("run", path, "--dry-run")
            self.assertEqual((done.returncode, done.stderr), (0, ""), path)

    @needs_corpus
    def test_every_action_of_the_corpus(self):
        for path in [*CORPUS.glob("rvs/**/*.conf"), CORPUS / "mission/gst_1.conf"]:
            actions = re.findall(r"^\s+module\s*: ", path.read_text(), re.MULTILINE)
            done = self.gpuvet("run", path, "--dry-run")
            refused = done.stderr.count("no regular expression")
            self.assertEqual(refused, path.read_text().count("'[a-b][d-'"), path)
            self.assertEqual(len(done.stdout.splitlines()), len(actions) - refused, path)
            for line in done.stderr.splitlines():
                self.assertRegex(line, 'no regular expression|"(hotcalls|subtest|packagelist|(peer_)?device_?id)"')


class BadFiles(ConfigTest):
    def test_files(self):
        for content, line, text in (
            ("", 1, 'no "actions:" key'),
            ("hello", 1, 'no "actions:" key'),
            ("actions:\n", 1, "must be a list"),
            ("actions: []\n", 1, "must be a list"),
            ("actions:\n- gst\n", 2, "must be a map"),
            (CLEAN.replace("  device", "\tdevice"), 4, "not tabs"),
            (CLEAN.replace("name: ", "name:\xa0"), 3, "no-break spaces, as line 2 has"),
            (CLEAN.replace("7 9", "7\xa09"), 4, '"7<U+00A0>9"'),
            (CLEAN.replace("  device", " device"), 4, "not valid YAML"),
            (CLEAN + "  wait: *nowhere\n", 9, "undefined alias"),
            (CLEAN.encode("latin-1"), 2, "UTF-8"),
            (CLEAN + "\0", 9, "UTF-8"),
            (CLEAN + "---\n" + CLEAN, 10, "second YAML document"),
            (CLEAN + CLEAN, 9, "already set on line 1"),
            (CLEAN + "  parallel: false\n", 9, "already set on line 5"),
            (CLEAN.replace("name: größe\n  ", ""), 2, "has no name"),
            (CLEAN.replace("  module: gst\n", ""), 2, "has no module"),
            (CLEAN.replace("gst", "gts"), 3, 'no module "gts"; use one of: '),
            (CLEAN.replace("  target_stress: 2000\n", ""), 2, "target_stress is missing"),
        ):
            with self.subTest(content):
                self.assert_refused(content, line, text)

    def test_values(self):
        for keys in (
            *(dict(target_stress=bad) for bad in ("2,000", "2000 GFLOPS", "nan", "inf", -1, "", [1])),
            *(dict(duration=bad) for bad in (-1, 1.5, "10s", "0x10", 2**64, {"a": 1})),
            *(dict(device=bad) for bad in ("gpu0", "1 all", "", [], [[1]], "1\0 2")),
            dict(matrix_size_a=0),
            dict(matrix_size_a=2**31),
            dict(tolerance=7),
            dict(parallel="maybe"),
            dict(data_type="fp17_r"),
            dict(matrix_init="random"),
            dict(alpha=0),
            dict(scale_b="block"),
            dict(data_type="bf16_r", compute_type="i32_r"),
            dict(data_type="fp64_r", out_data_type="fp16_r"),
            dict(data_type="i8_r", out_data_type="i32_r", beta=0.5),
            dict(gemm_mode="batched", batch_size=2, stride_c=10),
        ):
            with self.subTest(keys):
                text = config_text([gst(**keys)])
                line = text[: text.index(f"  {list(keys)[-1]}:")].count("\n") + 1
                self.assert_refused(text, line, "; ")

    def test_files_that_cannot_be_read(self):
        for path, text in (
            (self.folder / "absent", "No such file"),
            (self.folder, "Is a directory"),
            ("/dev/zero", "limit of 4 MiB"),
        ):
            done = self.gpuvet("run", path, "--platform", "cpu")
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            self.assertRegex(done.stderr, f"^gpuvet: error .*{path}: .*{text}.*\n$")

    def test_a_bad_action_is_reported_first_and_the_others_run(self):
        run = self.run_actions([gst("a"), gst("b", alpha="one"), gst("c")])
        self.assertEqual((run.status, run.errors, run.codes), (2, ["bad-input"], ["pass", "pass"]))
        self.assertIn("error", run.lines[2]["testRunArtifact"])


class CommandLine(ProgramTest):
    def test_mistakes(self):
        self.config.write_text(CLEAN)
        for arguments, text in (
            ([], "a command is needed"),
            (["rum"], "try `gpuvet run`"),
            (["run"], "one config file"),
            (["run", self.config, self.config], "one config file"),
            (["run", self.config, "--fast"], "--fast"),
            (["run", self.config, "--platform", "../x"], "amd, nvidia or cpu"),
            (["run", self.config, "--seed", "-1"], "--seed"),
            (["run", self.config, "--inject", "fire"], "bitflip"),
            (["run", self.config, "--devices", ""], "--devices"),
            (["run", self.config, "--results", self.config], "overwrite the config"),
            *((["run", self.config, "--duration", x], "90s") for x in ("0", "-5s", "ten", "5x", "nan")),
        ):
            done = self.gpuvet(*arguments)
            self.assertEqual((done.returncode, done.stdout), (2, ""), arguments)
            self.assertIn(text, done.stderr)
        self.assertEqual(self.config.read_text(), CLEAN)

    def test_the_reference_pages_are_the_program_s_help(self):
        pages = sorted((ROOT / "docs" / "reference").glob("*.md"))
        modules = re.findall(r"(?m)^  (\w+) ", self.gpuvet("help").stdout.partition("Modules:")[2])
        self.assertEqual({page.stem for page in pages}, {"codes", *modules})
        self.assertIn("| `hang` | fail |", self.gpuvet("help", "hang").stdout)
        for page in pages:
            self.assertEqual(page.read_text(), self.gpuvet("help", page.stem).stdout)
