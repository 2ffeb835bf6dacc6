"""What gpuvet report makes of whole, cut, damaged and foreign files."""

import gzip
import json
import re
import signal

from harness import action
from reporting import ReportTest, compact, load


class Verdicts(ReportTest):
    def test_it_exits_as_the_run_did(self):
        for fake, flags, status, words in [
            ("", [], 0, "PASS: 1 node passed, with 1 GPU"),
            ("devices=2 1:gemm@4=flip:3", [], 1, "FAIL n1 GPU 1: wrong-result: load: "),
            ("open=fail", [], 2, "ERROR n1 GPU 0: driver: "),
            ("plan=unsupported", [], 2, "ERROR n1: untested: every case was skipped"),
            ("devices=2 1:plan=unsupported", [], 0, "1 GPU skipped"),
            ("devices=2 1:plan=unsupported", ["--strict"], 2, "skipped a case under --strict"),
            ("devices=0", [], 2, "ERROR n1: no-device: "),
        ]:
            with self.subTest(fake=fake, flags=flags):
                self.assertIn(words, self.summary(self.record(fake, flags=flags), status))

    def test_a_cpu_is_not_called_a_gpu(self):
        text = self.record().replace('"platform":"fake"', '"platform":"cpu"')
        self.assertIn("PASS: 1 node passed, with 1 CPU\n", self.summary(text, 0))

    def test_a_busy_gpu_has_not_passed(self):
        text = self.record("devices=2 1:jobs=count:1", [action("inventory", "look"), action("idle", "idle"), load()])
        summary = self.summary(text, 0)
        self.assertIn("1 node passed only in part, with 1 GPU; 1 GPU skipped", summary)
        self.assertIn("SKIP n1 GPU 1: busy: another process", summary)
        for passive in (action("inventory"), action("idle"), action("gm", monitor=True, metrics={"temp": "true 200 0"})):
            self.save("n1", self.record("devices=2", [passive]), "passive.jsonl")
            self.assertIn("SKIP n1 GPU 1: busy", self.report(self.folder / "fleet", status=0).stdout)
        self.save("n1", self.record("devices=2"), "retest.jsonl")
        self.assertIn("PASS: 1 node passed, with 2 GPUs\n", self.report(self.folder / "fleet", status=0).stdout)

    def test_a_gpu_that_was_only_looked_at_has_not_passed(self):
        text = self.record("devices=2 1:plan=unsupported", [action("inventory", "look"), load()])
        self.assertIn("SKIP n1 GPU 1: unsupported", self.summary(text, 0))
        self.assertIn("1 node passed, with 1 GPU", self.summary(self.record("", [action("inventory", "look")]), 0))

    def test_it_says_what_ran_and_when(self):
        text = re.sub(r'"timestamp":"[^"]*"', '"timestamp":"2020-02-03T04:05:06Z"', self.record())
        commands = ["check --results a.jsonl quick", "check quick '--html=a b'", "check passive", *"abcd"]
        for node, command in enumerate(commands):
            self.save(f"n{node}", re.sub('"commandLine":"[^"]*"', f'"commandLine":"gpuvet {command}"', text))
        summary = self.report(self.folder / "fleet", status=0).stdout
        runs = re.findall("^  2020-02-03 04:05:06 UTC to 2020-02-03 04:05:06 UTC: (.*)", summary, re.M)
        self.assertEqual(runs[:2], ["2 runs of gpuvet check quick", "1 run of gpuvet check passive"])
        self.assertEqual(runs[4:], ["2 runs of other commands"])

    def test_failures_come_first_with_what_an_operator_needs(self):
        self.save("a-healthy", self.record())
        self.save("b-broken", self.record("open=fail"))
        path = self.save("c-faulty", self.record("devices=2 1:gemm@4=flip:3"))
        lines = self.report(path.parent, status=1).stdout.splitlines()
        self.assertEqual(lines[0], "FAIL: 1 of 4 GPUs failed, on 1 node; 1 node not fully tested; 1 node passed")
        self.assertRegex(lines[2], "^FAIL c-faulty GPU 1: wrong-result")
        self.assertEqual(lines[3], "  device:   Fake GPU, 0000:0b:00.0, GPU-fake-1, serial SERIAL-1")
        self.assertRegex(lines[4], "replay: +gpuvet run .* --devices GPU-fake-1$")
        self.assertEqual(lines[5], f"  results:  {path}")
        self.assertRegex(lines[6], "^ERROR b-broken")

    def test_the_gravest_of_a_gpus_failures_leads(self):
        actions = [load("slow", target_stress=1e9, ramp_interval=1), action("core", "units")]
        summary = self.summary(self.record("", actions, ["--inject", "bitflip"]).replace("wrong-result", "slowdown"), 1)
        self.assertRegex(summary, "FAIL n1 GPU 0: faulty-unit: units: .*\n.*\n  also: +slowdown: slow: ")

    def test_a_clean_retest_does_not_clear_a_failure(self):
        self.assertIn("1 of 1 GPU failed", self.summary(self.record("gemm@4=flip:3") + self.record(), 1))

    def test_an_interrupted_run_is_not_a_pass(self):
        process = self.start([load(duration=600_000)])
        self.wait_for_results("gpuvet.step")
        process.send_signal(signal.SIGINT)
        self.finish(process)
        self.assertIn("interrupted", self.report(self.results, status=2).stdout)


class CutShort(ReportTest):
    def statuses(self, texts):
        """Of each text as a node of its own, from one report."""
        for place, text in enumerate(texts):
            self.save(f"n{place}", text)
        metrics = self.folder / "report.prom"
        self.gpuvet("report", self.folder / "fleet", "--prometheus", metrics)
        values = dict(line.rsplit(" ", 1) for line in metrics.read_text().splitlines())
        return [values[f'gpuvet_node_status{{node="n{place}"}}'] for place in range(len(texts))]

    def test_no_part_of_a_pass_is_a_pass(self):
        text = self.record("devices=2")
        first = text.index("\n", text.index("testRunStart"))
        ends = {*range(first, len(text) - 1, 37), *(i for i in range(first, len(text) - 1) if text[i - 1] == "\n")}
        self.assertEqual(set(self.statuses([text[:end] for end in ends])), {"2"})

    def test_a_failure_counts_from_its_first_line(self):
        lines = self.record("gemm@4=flip:3").splitlines(True)
        first = next(place for place, line in enumerate(lines) if "wrong-result" in line)
        parts = ["".join(lines[:end]) + lines[end][:50] for end in range(first, len(lines))]
        self.assertEqual(self.statuses(parts), ["2"] + ["1"] * (len(parts) - 1))

    def test_a_finding_counts_without_its_outcome(self):
        text = self.record("", [action("mem", "memory", max_memory="1MiB")], ["--inject", "bitflip"])
        summary = self.summary(text[: text.index("\n", text.index("gpuvet.finding")) + 1], 1)
        self.assertIn("FAIL n1 GPU 0: memory-error", summary)
        self.assertIn("ERROR n1: incomplete", summary)

    def test_it_names_the_step_that_was_running(self):
        text = self.record()
        self.assertIn("ERROR n1 GPU 0: incomplete: the results end in the middle of load",
                      self.summary(text[: text.index("mean_rate")] + "\0" * 4096, 2))

    def test_damage_is_named_and_never_passes(self):
        text = self.record()
        lines = text.splitlines(True)
        for damaged, cause in [
            (lines[:5] + ["garbage\n"] + lines[5:], "line 6 is not JSON"),
            (lines[:5] + lines[6:], "line 6 is out of sequence"),
            (lines[:5] + [lines[5][:90] + "\n"] + lines[6:], "line 6 is not one whole JSON object"),
            (lines[:5] + ["[" * 5000 + "\n"] + lines[5:], "line 6 is nested deeper than the limit of 2048"),
            (lines[:5] + ["x" * 3_000_000 + "\n"] + lines[5:], "line 6 is longer than the limit of 1 MiB"),
            (lines + lines[:1], "begins a run that never started"),
            (lines + [lines[0][:20]], "is not one whole JSON object"),
            (lines + [text.replace('"gpuvetFormat":1', '"gpuvetFormat":2')], "newer format"),
            ([text.replace('"hardwareInfoId":"0","round"', '"hardwareInfoId":"9","round"')], "a device that the run lacks"),
        ]:
            with self.subTest(cause):
                self.assertIn(cause, self.summary("".join(damaged), 2))

    def test_a_failure_after_damage_still_counts(self):
        lines = self.record("gemm@4=flip:3").splitlines(True)
        self.assertIn("wrong-result", self.summary("".join(lines[:2] + ["garbage\n"] + lines[4:-1]), 1))

    def test_a_failure_with_a_code_of_a_later_version_counts(self):
        text = self.record("gemm@4=flip:3").replace("wrong-result", "new-code")
        self.assertIn("GPU 0: new-code", self.summary(text[: text.rindex('{"sequenceNumber"')], 1))


class Files(ReportTest):
    def test_files_as_people_save_them(self):
        text = self.record("devices=2 1:gemm@4=flip:3")
        lines = [json.loads(line) for line in text.splitlines()]
        expected = self.summary(text, 1)
        for name, saved in dict(
            crlf=text.replace("\n", "\r\n"),
            mark="\ufeff" + text,
            tabs="".join("\t" + json.dumps(line, separators=(",\t", ":\t")) + "\t\n" for line in lines),
            blank_lines="\n" + text.replace("\n", "\n \n"),
            no_last_newline=text.rstrip(),
            spaced="".join(json.dumps(line) + "\n" for line in lines),
            sorted="".join(json.dumps(line, sort_keys=True, separators=(",", ":")) + "\n" for line in lines),
        ).items():
            with self.subTest(name):
                self.assertEqual(self.summary(saved, 1), expected)

    def test_names_need_not_be_ascii(self):
        text = self.record("gemm@4=flip:3", [load("größe")])
        escaped = "".join(compact(json.loads(line)) + "\n" for line in text.splitlines())
        for saved in (text, escaped):
            self.assertIn("FAIL 节点 GPU 0: wrong-result: größe: ", self.report(self.save("节点", saved), status=1).stdout)

    def test_joined_runs_and_a_pipe(self):
        text = self.record()
        joined = "".join("\ufeff" + text.replace('"NODE"', f'"n{node}"') for node in range(3))
        self.assertIn("3 nodes passed", self.report("/dev/stdin", status=0, input=joined).stdout)
        torn = text[:-200] + text.replace('"NODE"', '"n2"')
        self.assertIn("1 node not fully tested; 1 node passed", self.summary(torn, 2))

    def test_what_is_not_a_results_file_is_named_and_the_rest_are_reported(self):
        text = self.record()
        good = self.save("good", text)
        lines = [json.loads(line) for line in text.splitlines()]
        for content, cause in [
            (b"", "it holds no run"),
            (b"actions: []\n", "not a results file: line 1 is not JSON"),
            (b'{"gst": []}\n', "line 1 is not OCP diagnostic output"),
            (json.dumps(lines, indent=1).encode(), "line 1 is not one whole JSON object"),
            (gzip.compress(text.encode(), mtime=0), "is compressed"),
            (text.encode("utf-16"), "is UTF-16"),
            (text.replace("\n", "\r").encode(), "lone CR"),
            (json.dumps(lines).encode(), "is a JSON array"),
            (text.replace('"sequenceNumber":0', '"sequenceNumber":"0"').encode(), "in quotes or with a point"),
            (text.replace('"gpuvetFormat":1', '"other":1').encode(), "another program's"),
            (text.replace('"gpuvetFormat":1', '"gpuvetFormat":2').encode(), "newer format"),
            ("\n".join(map(compact, lines[3:])).encode(), "its start is missing"),
        ]:
            with self.subTest(cause):
                self.results.write_bytes(content)
                summary = self.report(good, self.results, status=2).stdout
                self.assertRegex(summary, f"ERROR bad-input: {self.results}: .*{cause}")
                self.assertIn("1 input unusable; 1 node passed", summary)
        self.assertIn("No such file", self.report(self.folder / "absent", status=2).stdout)
        self.assertIn("longer than the limit", self.report("/dev/zero", status=2).stdout)
        self.assertIn("takes results", self.report(status=2).stderr)

    def test_a_folder_gives_each_results_file_once(self):
        text = self.record()
        first = self.save("n1", text)
        self.save("n2", text, "rack/n2.txt")
        (first.parent / "again.jsonl").symlink_to(first)
        (first.parent / "loop").symlink_to(first.parent)
        (first.parent / "notes.txt").write_text("not results")
        (first.parent / "._n1.jsonl").write_bytes(b"\0\5")
        arguments = [first.parent, first, "--junit", first.parent / "report.jsonl.xml"]
        for _ in range(2):
            self.assertRegex(self.report(*arguments, status=0).stdout, r"(?s)2 nodes passed.*% +2\n")
        (first.parent / "n3.jsonl.gz").write_bytes(gzip.compress(text.encode()))
        self.assertIn("is compressed", self.report(first.parent, status=2).stdout)
        self.assertIn("holds no results file", self.report(self.locks, status=2).stdout)
