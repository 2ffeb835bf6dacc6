"""The results file and the console."""

import json
import os
import pty
import re
import signal
import subprocess

from harness import CORPUS, ProgramTest, gst, needs_corpus


def ocp_validator():
    import jsonschema

    schemas = [json.loads(path.read_text()) for path in (CORPUS / "ocp").glob("*.json")]
    store = {schema["$id"]: schema for schema in schemas}
    root = store["https://github.com/opencomputeproject/ocp-diag-core/output"]
    resolver = jsonschema.RefResolver.from_schema(root, store=store)
    return jsonschema.Draft202012Validator(root, resolver=resolver)


class Results(ProgramTest):
    def kept(self):
        return list((self.folder / "state").rglob("*.jsonl"))

    def run_without_results(self, fake):
        self.command([gst()], [], "fake")
        return self.gpuvet("run", self.config, "--platform", "fake", fake=fake)

    @needs_corpus
    def test_every_kind_of_line_fits_the_ocp_schema(self):
        actions = [gst(typo=1), gst("bad", alpha=0), gst("none", deviceid=1), gst("gone", device=9)]
        fake = "devices=5 1:gemm@5=flip:3 2:open=fail 3:plan=unsupported 4:gemm@6=crash"
        run = self.run_actions(actions, fake=fake)
        validator = ocp_validator()
        self.assertEqual(run.codes, ["pass", "wrong-result", "driver", "unsupported", "crash"])
        for line in run.lines:
            validator.validate(line)
            self.assertRegex(line["timestamp"], r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z$")
        self.assertFalse(validator.is_valid({**run.lines[-1], "extra": 1}))

    def test_statuses_diagnoses_and_identities(self):
        run = self.run_actions([gst()], fake="devices=4 1:gemm@5=flip:3 2:open=fail 3:plan=unsupported")
        artifacts = [line.get("testStepArtifact", {}) for line in run.lines]
        diagnoses = [artifact["diagnosis"] for artifact in artifacts if "diagnosis" in artifact]
        self.assertEqual([step.status for step in run.steps], ["COMPLETE", "COMPLETE", "ERROR", "SKIP"])
        self.assertEqual([(d["hardwareInfoId"], d["type"]) for d in diagnoses], [("0", "PASS"), ("1", "FAIL")])
        self.assertEqual(run.end, {"status": "COMPLETE", "result": "FAIL"})
        self.assertEqual(run.start["dutInfo"]["hardwareInfos"][1]["serialNumber"], "GPU-fake-1")
        self.assertEqual(run.start["parameters"]["seed"], "1")

    def test_a_pass_leaves_nothing_and_a_failure_leaves_its_results(self):
        self.assertEqual((self.run_without_results("").returncode, self.kept()), (0, []))
        done = self.run_without_results("gemm@5=flip:0")
        (path,) = self.kept()
        self.assertEqual(done.stdout.splitlines()[-1], f"results: {path}")
        self.assertIn("testRunEnd", path.read_text().splitlines()[-1])

    def test_an_unwritable_state_folder_only_warns(self):
        (self.folder / "state").write_text("a file")
        done = self.run_without_results("")
        self.assertEqual(done.returncode, 0)
        self.assertIn("warning: cannot write results", done.stderr)

    def test_a_bad_file_replaces_an_earlier_pass(self):
        self.run_actions([gst()])
        self.assertEqual(self.run_actions([gst(module="none")]).end["status"], "ERROR")

    def test_a_closed_pipe_loses_neither_the_verdict_nor_the_results(self):
        reader, writer = os.pipe()
        os.close(reader)
        run = self.finish(self.start([gst()], fake="gemm@5=flip:0", stdout=writer))
        os.close(writer)
        self.assertEqual((run.status, run.codes), (1, ["wrong-result"]))

    def test_closed_streams_do_not_write_into_the_results(self):
        def close_streams():
            os.closerange(0, 3)

        run = self.finish(self.start([gst()], stdout=None, stderr=None, preexec_fn=close_streams))
        self.assertEqual(run.codes, ["pass"])


class Console(ProgramTest):
    def test_a_pipe_gets_plain_lines(self):
        run = self.run_actions([gst()], fake="gemm@4=sleep:600")
        self.assertRegex(run.stdout, r"\[0\] action: [\d.]+ s  [\d.]+ GFLOPS  300 W  60 C\n")
        self.assertNotRegex(run.stdout, "[\x1b\r]|vendor")
        self.assertTrue(run.stdout.endswith("PASS: 1 passed\n"))

    def test_names_stay_text(self):
        name = 'a\x1b[2J\nPASS "%s%n" \\ \u009b é'
        run = self.run_actions([gst(name)])
        self.assertEqual(run.step.name, name)
        self.assertIn(r'PASS [0] a\x1b[2J\x0aPASS "%s%n" \ \x9b é: ', run.stdout)

    def test_a_terminal_gets_a_live_line_for_each_device(self):
        terminal, device = pty.openpty()
        os.environ["TERM"] = "xterm"
        action = gst(duration=3_600_000, parallel=True)
        process = self.start([action], fake="devices=2", stdout=device, stderr=subprocess.DEVNULL)
        os.close(device)
        self.addCleanup(os.close, terminal)
        line = r"\[%d\] action \[[#.]{16}\] +\d+%%  ETA [\d:]+  [\d.]+ GFLOPS  %d W  %d C"
        seen = ""
        while not all(re.search(line % (i, 300 + i, 60 + i), seen) for i in (0, 1)):
            seen += os.read(terminal, 4096).decode()
            self.assertLess(len(seen), 100_000, seen[-500:])
        process.send_signal(signal.SIGINT)
        self.assertEqual(self.finish(process).status, 130)
        self.assertIn("\x1b[2A\x1b[J", seen + os.read(terminal, 65536).decode())
