"""The plan file, its matrix, and which jobs and cases run."""

import configparser
import json
import shlex
import shutil
import subprocess
import unittest

from harness import CORPUS, ROOT, action, config_text, gst, needs_corpus
from planning import PlanTest, shell

DIALECT = """\
; A comment.
[first] dropped
  Runs_On: a=b
  gpu_arch = gfx942
  name = renamed
  tests_filters =
     ci.nightly
  # Skipped, even here.

     and hw.gpu


[DEFAULT]
\tshared = 100%% of %(GPU_ARCH)s
\tgpu_arch = sm_90
[ caf\u00e9 [x] ]
empty =
shared = "own" # kept
 [no header]
[DEFAULT]
late = %(shared)s!
[default]
target_available = false"""


class AsPeopleWriteThem(PlanTest):
    def test_a_single_value_may_be_quoted(self):
        for quote in ("", '"', "'"):
            keys = dict(gpu_arch="gfx942", timeout=600, retries=0, target_available="Yes")
            suite = {"s.gpus": "All", "s.expect": "all good", "s.forbid": "BAD"}
            quoted = [{key: f"{quote}{value}{quote}" for key, value in each.items()} for each in (suite, keys)]
            for printed, code in [("all good", "pass"), ("all good BAD", "test-failed")]:
                self.write_job({"s": f"command echo {printed}", **quoted[0]}, **quoted[1])
                self.assertEqual(self.codes(self.run_plan(fake="devices=2")), {"s": code})

    def test_quotes_inside_a_phrase_stay(self):
        self.write_job({"s": shell("""echo '"ok": "no"'"""), "s.forbid": '"ok": "no"'})
        self.assertEqual(self.codes(self.run_plan()), {"s": "test-failed"})

    def test_tags_may_have_commas_and_brackets(self):
        for tags in ("mine größe", "mine,größe", "mine,\tgröße", "[mine, größe]", """["mine", 'größe']"""):
            self.write("é.conf", f"\ufeff#\tTags : {tags}\n{config_text([gst('ü')])}".replace("\n", "\r\n"))
            self.write_job({"s": "command true", "s.tags": tags}, tests_filters="mine and größe", configs="é.conf")
            self.assertEqual(self.selected(), ["é/ü", "s"], tags)

    def test_a_listing_may_have_crlf(self):
        self.write_job({"s": "gtest sh -c " + shlex.quote(r"printf 'A.\r\n  b\r\n'")})
        self.assertEqual(self.selected(), ["s/A.b"])


class Matrix(PlanTest):
    def matrix(self, text):
        self.plan.write_text(text)
        done = self.ask_plan("--matrix")
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def assert_read_as_python_does(self, text, mark=""):
        parser = configparser.ConfigParser()
        parser.read_string(text)
        targets = [{"name": name, **dict(parser.items(name))} for name in parser.sections()]
        skipped = [name for name in parser.sections() if parser[name].get("target_available") == "false"]
        expected = f"targets={json.dumps(targets)}\nskipped_targets={json.dumps(skipped)}\n"
        self.assertEqual(self.matrix(mark + text).replace("\\u00E9", "\\u00e9"), expected)

    def test_dialect(self):
        self.assert_read_as_python_does(DIALECT)
        self.assert_read_as_python_does(DIALECT.replace("\n", "\r\n"), mark="\ufeff")
        self.assert_read_as_python_does("[a]\n\xa0 gpu_arch\xa0=\xa0cpu\xa0\n\xa0\xa0runs_on = b\n\xa0 \xa0c\n\xa0# d")

    @needs_corpus
    def test_published_plans(self):
        for source in ("mission", "rocm-tests"):
            self.assert_read_as_python_does((CORPUS / source / "testplan.ini").read_text())

    def test_every_word_for_off_becomes_false(self):
        words = ["no", "OFF", "0", "False", "yes", "on", "1", "TRUE"]
        output = self.matrix("".join(f"[{word}]\ntarget_available = {word}\n" for word in words))
        targets, skipped = (json.loads(line.split("=", 1)[1]) for line in output.splitlines())
        self.assertEqual(skipped, words[:4])
        self.assertEqual([each["name"] for each in targets if each["target_available"] == "false"], words[:4])

    def test_bad_plans_give_line_and_column(self):
        doubling = "".join(f"k{i} = {f'%(k{i + 1})s' * 20}\n" for i in range(9))
        for text, place in [
            ("", "1:1"),
            ("x = 1", "1:1"),
            ("[a]\n[a]", "2:1"),
            ("[a]\n x = 1\n X = 2", "3:2"),
            ("[a]\n  words", "2:3"),
            ("[a]\n= 1", "2:1"),
            ("[a]\nx = 5% more", "2:6"),
            ("[a]\nx = %(y)s", "2:5"),
            ("[a]\nx = %(x)s", "2:5"),
            (f"[a]\n{doubling}k9 =", r"\d+:1"),
            ("[a]\ntarget_available = false # why", "2:20"),
            ("[a]\ntarget_available =", "2:19"),
            ("[a]\ntests_filters = a && b", "2:19"),
            ("[a]\ntests_filters = a and\n# note\n   (b c)", "4:7"),
            ("[a]\nretries = many", "2:11"),
            ("[a]\ntimeout = 0", "2:11"),
            ("[a]\nenvironment = HIP_VISIBLE_DEVICES=0", "2:15"),
            ("[a]\nconfigs = 'open", "2:11"),
            ("[a]\nconfigs = [a.conf]", "2:11"),
            ("[a]\ndisabled =\n - a.json", "2:11"),
            ("[a]\nenvironment = A=1, B=2", "2:15"),
            ("[a]\nsuite.x = pytest .", "2:11"),
            ("[a]\nsuite.x = command true\nsuite.x.expekt = OK", "3:1"),
            ("[a]\nsuite.y.tags = t", "2:1"),
            ("".join(f"[{i}]\n" for i in range(1001)), "1001:1"),
        ]:
            with self.subTest(text[:60]):
                self.plan.write_text(text)
                done = self.ask_plan("--matrix")
                self.assertEqual((done.returncode, done.stdout), (2, ""))
                self.assertRegex(done.stderr, rf"error \(bad-input\): \S+testplan.ini:{place}: ")

    def test_traps_warn(self):
        self.plan.write_text("[a]\ngpu_arch = gfx110x-all\ntest_filters = x\nruns_on = a\n  retries = 1")
        warnings = self.ask_plan("--matrix").stderr
        self.assertRegex(warnings, "ini:2:12: .*fits no machine")
        self.assertRegex(warnings, "ini:3:1: .*nearest is tests_filters")
        self.assertRegex(warnings, "ini:4:1: .*continues this value")

    @unittest.skipUnless(shutil.which("actionlint"), "actionlint is not installed")
    def test_example_workflow(self):
        done = subprocess.run(["actionlint", ROOT / "examples/github-workflow.yml"], capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stdout), (0, ""))


class Jobs(PlanTest):
    def write_jobs(self, **arches):
        common = f"[DEFAULT]\ntests_filters = mine\nsuite.s = {shell('echo $WHO >>ran')}\nsuite.s.tags = mine\n"
        jobs = "".join(f"[{name}]\ngpu_arch = {arch}\nenvironment = WHO={name}\n" for name, arch in arches.items())
        self.plan.write_text(common + jobs)

    def test_available_jobs_that_fit_run(self):
        self.write_jobs(target="gfx942", other="sm_90", family="gfx94X-dcgpu", rdna="gfx110X-all", off="gfx942")
        self.plan.write_text(self.plan.read_text() + "target_available = no\n")
        done = self.ask_plan("--platform", "fake", "--results", self.results)
        self.assertEqual((done.returncode, self.lines("ran")), (0, ["target", "family"]), done.stderr)
        self.assertEqual(self.counts(), dict(platform="target, family", passed=2, skipped=0, failed=0, error=0, total=2))
        self.assertEqual(sorted(path.name for path in self.folder.glob("*.jsonl")), ["results.1.jsonl", "results.3.jsonl"])
        self.assertIn("| off | | | | | | not available |", self.lines("summary.md"))
        self.assertIn("| Total | 2 | 2 | 0 | 0 | 0 | PASS |", self.lines("summary.md"))

    def test_other_hardware_is_refused(self):
        self.write_jobs(hopper="sm_90", host="cpu")
        for flags, text in [(["--job", "hopper"], "this machine has gfx942"), (["--job", "host"], "is for cpu"), ([], "no available job fits")]:
            done = self.ask_plan("--platform", "fake", *flags)
            self.assertEqual((done.returncode, self.lines("ran"), self.counts()["passed"]), (2, [], 0))
            self.assertIn(text, done.stderr)
        self.assertIn("the nearest is hopper", self.ask_plan("--job", "hoper").stderr)

    def test_a_cpu_job_needs_no_flag(self):
        self.write_jobs(host="cpu")
        self.assertEqual((self.ask_plan().returncode, self.lines("ran")), (0, ["host"]))

    def test_a_broken_driver_is_no_misfit(self):
        self.write_jobs(a="gfx942")
        self.assertEqual(self.run_plan(fake="list=fail").errors, ["driver"])

    def test_a_mixed_machine_lends_only_what_fits(self):
        self.write_job(dict(a="command true", b="command true"), gpu_arch="gfx110X-all")
        done = self.gpuvet("plan", self.plan, "--platform", "fake", fake="devices=2 1:identify=gfx:1100", cwd=self.folder)
        self.assertEqual((done.returncode, done.stdout.count("PASS [1]")), (0, 2), done.stderr)
        self.assertIn("leaves other devices untested", done.stderr)

    def test_the_nightly_set(self):
        self.write_job(tests_filters="ci.nightly and hw.gpu")
        names = set(self.selected())
        self.assertLess({"gst/fp32", "mem/patterns", "babel/bandwidth", "pebb/host-links", "Fake_Pass"}, names)
        self.assertFalse(names & {"pbqt/peer-links", "gst-soak/fp16", "Fake_Hazardous", "Fake_Threads"})

    def test_both_spellings_of_multi_gpu(self):
        for word in ("hw.multigpu", "hw.multi_gpu"):
            self.write_job(tests_filters=word)
            self.assertEqual(self.selected(), ["pbqt/peer-links", "Fake_SkipTwoGpus"])

    def test_a_shipped_config_tests_every_device(self):
        self.write_job(tests_filters="")
        run = self.run_plan("--job", "job", "--case", "pebb/host-links", fake="devices=2")
        self.assertEqual([(step.device, step.code) for step in run.steps], [(0, "pass"), (1, "pass")], run)

    def test_selecting_nothing_is_an_error(self):
        self.write_job(tests_filters="hw.gpu and ci.nihgtly")
        run = self.run_plan()
        self.assertEqual((run.status, self.counts()["error"]), (2, 1))
        self.assertRegex(run.stderr, "ini:3:28: .*the nearest is ci.nightly")
        self.assertRegex(run.stderr, "ini:3:17: job job selects none")

    def test_skipping_everything_is_red(self):
        self.write_job(dict(a=shell("exit 77")))
        self.assertEqual((self.run_plan().status, self.counts()["error"]), (2, 1))

    def test_a_bad_plan_leaves_no_old_counts(self):
        self.write_job(dict(a="command true"))
        self.assertEqual(self.run_plan().status, 0)
        self.plan.write_text("broken")
        self.assertEqual((self.ask_plan().returncode, self.lines("counts.json")), (2, []))

    def test_own_configs_and_lists(self):
        self.write("own.conf", "# tags: mine\n" + config_text([gst("a"), gst("a"), gst("off")]))
        self.json_list("own/off", "Gone")
        self.write_job(configs="own.conf", disabled="list.json")
        run = self.run_plan()
        self.assertEqual(self.codes(run), {"own/a": "pass", "own/a #2": "pass", "own/off": "disabled"})
        self.assertIn("1 of 2 entries matches no case", run.stderr)

    def test_a_check_of_the_host_names_no_device(self):
        self.write("own.conf", "# tags: mine\n" + config_text([action("rcqt", debpackagelist="no-such-package")]))
        self.write_job(configs="own.conf")
        self.assertNotEqual(self.run_plan().status, 0)
        self.assertTrue(any("own/action: " in line for line in self.lines("summary.md")))

    def test_names_stay_text_in_the_summary(self):
        self.variables["GITHUB_STEP_SUMMARY"] = str(self.write("step.md", "earlier\n"))
        self.write_job(dict(a="command false"))
        self.plan.write_text(self.plan.read_text().replace("[job]", "[a|<b>*c*]"))
        self.assertEqual(self.run_plan().status, 1)
        self.assertIn(r"| a\|\<b\>\*c\* | 1 | 0 | 0 | 1 | 0 | FAIL |", self.lines("summary.md"))
        self.assertEqual(self.lines("step.md"), ["earlier", *self.lines("summary.md")])

    def test_results_never_replace_an_input(self):
        config = self.write("own.conf", "# tags: mine\n" + config_text([gst()]))
        self.json_list("Gone")
        self.write_job(configs="own.conf", disabled="list.json")
        for path in (self.plan, config, self.folder / "list.json"):
            before = path.read_text()
            done = self.ask_plan("--platform", "fake", "--results", path)
            self.assertEqual((done.returncode, path.read_text()), (2, before))
            self.assertIn("would overwrite", done.stderr)
