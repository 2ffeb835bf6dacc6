"""JUnit and Prometheus, through their real consumers; and the report flags of other commands."""

import os
import resource
import shutil
import signal
import subprocess
import unittest
from xml.etree import ElementTree

from harness import action, config_text
from planning import PlanTest, shell
from reporting import HOSTILE, ReportTest, load

try:
    import junitparser
except ImportError:
    junitparser = None


class FilesTest(ReportTest):
    def setUp(self):
        super().setUp()
        self.junit, self.metrics, self.page = (self.folder / f"report.{kind}" for kind in ("xml", "prom", "html"))
        self.flags = ["--junit", self.junit, "--prometheus", self.metrics, "--html", self.page]

    def mixed_fleet(self):
        healthy = self.record("devices=2", [load(count=2)])
        self.save("healthy", healthy + healthy)
        self.save("faulty", self.record("devices=3 1:gemm@4=flip:3 2:plan=unsupported"))
        self.save("cut", healthy[: healthy.index("mean_rate")])
        self.save("empty", self.record("devices=0"))
        self.save("unreadable", "text\n")
        return self.folder / "fleet"

    def series(self):
        pairs = [line.rsplit(" ", 1) for line in self.metrics.read_text().split("\n") if line.startswith("gpuvet")]
        self.assertEqual(len(dict(pairs)), len(pairs), "a series is repeated")
        return {name: float(value) for name, value in pairs}


class Junit(FilesTest):
    @unittest.skipUnless(junitparser, "junitparser is not installed")
    def test_a_consumer_reads_each_verdict_and_agrees_on_the_counts(self):
        self.report(self.mixed_fleet(), *self.flags, status=1)
        suites = {suite.name: suite for suite in junitparser.JUnitXml.fromfile(str(self.junit))}
        results = {}
        for suite in suites.values():
            written = (suite.tests, suite.failures, suite.errors, suite.skipped)
            suite.update_statistics()
            self.assertEqual((suite.tests, suite.failures, suite.errors, suite.skipped), written)
            results |= {(case.classname, case.name): [(type(r).__name__, r.type) for r in case.result] for case in suite}
        self.assertEqual(len(results), sum(suite.tests for suite in suites.values()), "a name is repeated")
        self.assertEqual({key: value for key, value in results.items() if value}, {
            ("gpuvet.run", "bad-input"): [("Error", "bad-input")],
            ("cut.gpu0", "load"): [("Error", "incomplete")],
            ("cut.gpu1", "load"): [("Error", "incomplete")],
            ("empty.run", "no-device"): [("Error", "no-device")],
            ("faulty.gpu1", "load"): [("Failure", "wrong-result")],
            ("faulty.gpu2", "load"): [("Skipped", None)],
            ("faulty.run", "unsupported"): [("Skipped", None)],
        })
        self.assertEqual(suites["healthy"].tests, 8)

    def test_a_run_cut_between_steps_has_an_error(self):
        text = self.record()
        self.report(self.save("n1", text[: text.rindex('{"sequenceNumber"')]), *self.flags, status=2)
        self.assertEqual([error.get("type") for error in ElementTree.parse(self.junit).iter("error")], ["incomplete"])

    def test_a_failure_does_not_share_its_name_with_a_pass(self):
        # As a round does that check repeats, and the verdict on its lag.
        text = self.record("gemm@4=flip:3", [action("idle", "NAME"), load()])
        self.report(self.save("n1", text.replace("NAME", "load")), *self.flags, status=1)
        self.assertEqual([case.get("name") for case in ElementTree.parse(self.junit).iter("testcase")], ["load", "load, 2"])

    def test_names_stay_text(self):
        done = self.report(self.hostile_results(), *self.flags, status=1)
        self.assertNotRegex(done.stdout, "[\x1b\x07]")
        spelt = HOSTILE.replace("\x1b", "\\x1b").replace("\x07", "\\x07").replace("\uffff", "\ufffd")
        (suite,) = ElementTree.parse(self.junit).getroot()
        self.assertEqual((suite.get("name"), suite[0].get("name")), (spelt, spelt))
        self.assertIn(f"serial: {spelt}", suite[0].find("failure").text)


class Prometheus(FilesTest):
    def test_values(self):
        self.report(self.mixed_fleet(), *self.flags, status=1)
        series = self.series()
        gpu = 'node="faulty",gpu="{0}",uuid="GPU-fake-{0}"'.format
        nodes = [series[f'gpuvet_node_status{{node="{node}"}}'] for node in ("healthy", "faulty", "cut", "empty")]
        self.assertEqual((series["gpuvet_status"], nodes), (1, [0, 1, 2, 2]))
        self.assertEqual([series[f"gpuvet_gpu_status{{{gpu(index)}}}"] for index in range(3)], [0, 1, 3])
        self.assertEqual(series[f'gpuvet_case_status{{{gpu(1)},case="load"}}'], 1)
        self.assertEqual(series[f'gpuvet_problem{{{gpu(1)},code="wrong-result"}}'], 1)
        rate = series[f'gpuvet_case_rate{{{gpu(0)},case="load",metric="mean_rate",unit="GFLOPS"}}']
        self.assertAlmostEqual(rate, 2 * 48 * 40 * 56 / 0.02 / 1e9)

    def test_a_node_with_a_skipped_gpu_is_not_called_healthy(self):
        self.report(self.save("n1", self.record("devices=2 1:jobs=count:1", [action("idle", "idle"), load()])), *self.flags, status=0)
        self.assertEqual([self.series()[name] for name in ("gpuvet_status", 'gpuvet_node_status{node="n1"}')], [3, 3])

    def test_the_time_is_the_runs_and_not_the_reports(self):
        text = "".join(line[:line.index('"timestamp"')] + '"timestamp":"2026-01-01T00:00:00Z' + line[line.index('Z"') + 1 :]
                       for line in self.record().splitlines(True))
        self.report(self.save("n1", text), *self.flags, status=0)
        self.assertEqual(self.series()['gpuvet_node_last_run_timestamp_seconds{node="n1"}'], 1767225600)

    @unittest.skipUnless(shutil.which("promtool"), "promtool is not installed")
    def test_promtool_accepts_it(self):
        self.hostile_results()
        self.report(self.mixed_fleet(), *self.flags, status=1)
        escaped = HOSTILE.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
        self.assertEqual(self.series()[f'gpuvet_node_status{{node="{escaped}"}}'], 1)
        with self.metrics.open() as metrics:
            done = subprocess.run(["promtool", "check", "metrics"], stdin=metrics, capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_the_file_is_replaced_whole_or_not_at_all(self):
        results = self.save("n1", self.record())
        link = self.folder / "link.prom"
        link.symlink_to(self.metrics)
        self.metrics.write_text("old")
        self.metrics.chmod(0o604)
        before = set(self.folder.iterdir())

        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        self.assertIn("cannot write", self.report(results, "--prometheus", link, status=2, preexec_fn=limit_files).stderr)
        self.assertEqual(self.metrics.read_text(), "old")
        with self.metrics.open() as being_read:
            self.report(results, "--prometheus", link, status=0)
            self.assertEqual(being_read.read(), "old")
        self.assertEqual((self.series()["gpuvet_status"], self.metrics.stat().st_mode & 0o777), (0, 0o604))
        self.assertEqual((set(self.folder.iterdir()), link.is_symlink()), (before, True))

    def test_a_pipe_is_written_in_place(self):
        done = self.report(self.save("n1", self.record()), "--prometheus", "/dev/stderr", status=0)
        self.assertIn("gpuvet_status 0\n", done.stderr)


class OtherCommands(FilesTest):
    def setUp(self):
        super().setUp()
        self.config.write_text(config_text([load()]))

    def test_each_writes_all_three(self):
        for command, fake, status in [
            (["run", self.config], "", 0),
            (["run", self.config, "--results", "/dev/null"], "gemm@4=flip:3", 1),
            (["run", self.folder / "absent.conf"], "", 2),
            (["check", "passive"], "", 0),
            (["test", "-k", "Fake_Pass"], "", 0),
            (["rvs", "-c", self.config], "gemm@4=flip:3", 1),
        ]:
            with self.subTest(command):
                done = self.gpuvet(*command, "--platform", "fake", *self.flags, fake=fake)
                self.assertEqual((done.returncode, self.series()["gpuvet_status"]), (status, status), done)
                self.assertEqual(ElementTree.parse(self.junit).getroot()[0].get("name"), "NODE")
                self.assertNotIn("/proc/self", self.page.read_text())
                for path in self.flags[1::2]:
                    path.unlink()

    def test_an_interrupted_run_writes_them(self):
        process = self.start([load(duration=600_000)], *self.flags)
        self.wait_for_results("gpuvet.step")
        process.send_signal(signal.SIGTERM)
        self.assertEqual((self.finish(process).status, self.series()["gpuvet_status"]), (143, 2))

    def test_no_file_serves_two_purposes(self):
        results = self.save("n1", self.record())
        broken = self.save("n2", "text")
        (self.folder / "alias").symlink_to("new")
        run = ["run", self.config, "--platform", "fake"]
        kept = {path: path.read_bytes() for path in (results, broken, self.config)}
        for arguments, message in [
            (["report", results, "--html", results], "an input"),
            (["report", results.parent, "--junit", broken], "an input"),
            (["report", "--html", results, broken], "a results file"),
            (["report", results, "--html", "new", "--junit", "fleet/../new"], "name the same file"),
            (["report", results, "--html", "new", "--prometheus", "alias"], "name the same file"),
            (["report", results, "--html", "fleet"], "Is a directory"),
            ([*run, "--html", "absent/new"], "No such file"),
            ([*run, "--html", "new", "--results", "./new"], "--results"),
            ([*run, "--junit", self.config], "--junit would overwrite the config"),
            ([*run, "--dry-run", "--html", "new"], "runs nothing"),
            (["check", self.config, "--prometheus", self.config], "the config"),
            (["check", "--baseline", results, "--html", results], "a results file"),
            (["test", "--disabled", self.config, "--html", self.config], "a disabled list"),
            (["test", "--list", "--junit", "new"], "runs nothing"),
            (["rvs", "-c", self.config, "--platform", "fake", "-l", "new", "--html", "new"], "the log"),
        ]:
            with self.subTest(arguments):
                done = self.gpuvet(*arguments, cwd=self.folder)
                self.assertEqual(done.returncode, 2, done)
                self.assertIn(message, done.stderr)
                self.assertEqual({path: path.read_bytes() for path in kept}, kept)
                self.assertFalse(os.path.exists(self.folder / "new"))


class Plans(PlanTest):
    def ask(self, *flags, first="true"):
        jobs = f"[first]\nsuite.s = {shell(first)}\n[second]\nsuite.s = {shell('true')}\n"
        self.plan.write_text("[DEFAULT]\ntests_filters = mine\nsuite.s.tags = mine\n" + jobs)
        return self.ask_plan("--platform", "fake", *flags)

    def outcomes(self):
        cases = ElementTree.parse(self.folder / "report.xml").iter("testcase")
        return [[child.get("type") for child in case] for case in cases]

    def test_one_report_has_every_job(self):
        self.assertEqual(self.ask("--junit", "report.xml", first="false").returncode, 1)
        self.assertEqual(self.outcomes(), [["test-failed"], []])

    def test_a_job_that_never_began_is_an_error(self):
        self.assertEqual(self.ask("--results", "results.jsonl").returncode, 0)
        (self.folder / "results.2.jsonl").write_text("spoilt\n")
        self.assertEqual(self.ask("--results", "results.jsonl", "--resume", "--junit", "report.xml").returncode, 2)
        self.assertEqual(self.outcomes(), [[], ["untested"]])

    def test_a_report_spares_the_plans_files(self):
        for name in ("testplan.ini", "summary.md", "results.2.json"):
            done = self.ask("--results", "results.json", "--html", name)
            self.assertEqual((done.returncode, "would overwrite" in done.stderr), (2, True), done)


class Dash(ReportTest):
    def test_it_is_refused_as_an_output(self):
        for flag in ("--results", "--html", "--junit", "--prometheus"):
            done = self.gpuvet("check", "passive", "--platform", "fake", flag, "-", cwd=self.folder)
            self.assertEqual((done.returncode, (self.folder / "-").exists()), (2, False))
            self.assertIn("name a file", done.stderr)


class Skips(PlanTest):
    def junit_counts(self):
        suite = ElementTree.parse(self.folder / "junit.xml").find("testsuite")
        return [int(suite.get(count)) for count in ("errors", "skipped")]

    def test_a_later_job_does_not_make_up_for_one_that_skipped_everything(self):
        jobs = dict(skips=shell("exit 77"), passes="command true")
        self.plan.write_text("[DEFAULT]\ntests_filters = mine\nsuite.s.tags = mine\n" + "".join(f"[{name}]\nsuite.s = {suite}\n" for name, suite in jobs.items()))
        done = self.ask_plan("--platform", "fake", "--junit", "junit.xml")
        self.assertEqual((done.returncode, self.junit_counts()), (2, [1, 1]))
