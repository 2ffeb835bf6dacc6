"""The limits of docs/limits.md. Just below each, gpuvet works; far past it, it refuses; both under a cap."""

import json
import re
import resource
import shlex
from pathlib import Path

from harness import GPUVET, action
from planning import PlanTest
from reporting import ReportTest, compact, load

# AddressSanitizer reserves terabytes, and is several times slower.
IS_SANITIZED = b"__asan_init" in Path(GPUVET).read_bytes()
GST = "name: a, module: gst, target_stress: 1"
EXPANSION = "1000000 keys and values, or 16 MiB of text"


def cap():
    """Of CPU time, which a loaded machine does not add to. A cost that is quadratic passes it many times over."""
    resource.setrlimit(resource.RLIMIT_CPU, (180 if IS_SANITIZED else 30,) * 2)
    if not IS_SANITIZED:
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30,) * 2)


def numbered(pattern, count):
    return "".join(pattern.replace("@", str(number)) for number in range(count))


class LimitTest(PlanTest):
    def setUp(self):
        super().setUp()
        self.variables["OPENBLAS_NUM_THREADS"] = "1"  # Each has a large buffer, which the cap would count.

    def check(self, command, *rows):
        """Each row has a file's text, and a part of the refusal or None."""
        for text, refusal in rows:
            with self.subTest(text[:70]):
                path = self.write("input", text)
                done = self.gpuvet(*command, path, fake="identify=gfx:942", preexec_fn=cap, cwd=self.folder)
                said = done.stderr[-2000:] + done.stdout[-2000:]
                self.assertEqual(done.returncode, 2 if refusal else 0, said)
                self.assertIn(refusal or "", said)


class Configs(LimitTest):
    def check_configs(self, *rows):
        self.check(["run", "--dry-run"], *rows)

    def test_shape(self):
        self.check_configs(
            ("actions: " + "[" * 1_000_000, "32 levels"),
            ("# 5%\nactions: " + "[" * 1_000_000, "32 levels"),
            (numbered("k@: &a@ 1\n", 99_999), "1000 anchors"),
            (numbered("%TAG !a@! x\n", 200_000) + "---\n", "100 %TAG"),
            ("actions: [" + "a," * 10_001 + "]", "1 to 10000"),
            ("actions: [" + "a," * 2_000_000 + "]", EXPANSION),
            (f"actions: [{{{GST}, device: {'1 ' * 4097}}}]", "8 KiB"),
            (f"actions: [{{{GST}, device: {numbered('@, ', 1000)!r}}}]", None),
            (f"actions: [{{{GST}{numbered(', k@: 1', 200_000)}}}]", None),
        )

    def test_aliases(self):
        def repeated(keys):
            return f"actions: [&a {{{GST}{keys}}}{', *a' * 9999}]"

        self.check_configs(
            (repeated(numbered(", k@: 1", 40)), None),
            (repeated(numbered(", k@: 1", 900)), EXPANSION),
            (repeated(f", ? {'k' * 4_000_000} : 1"), EXPANSION),
            (f"%TAG !a! {'x' * 2_000_000}\n---\na: [{'!a!b c,' * 200_000}]", EXPANSION),
            ("actions:\n- &a {<<: [*a, *a]}\n", "inside what it names"),
        )

    def test_patterns(self):
        def peqt(pattern):
            return f"{{name: a, module: peqt, capability: {{kernel_driver: '{pattern}'}}}},"

        large = "((ab){100}){50}"
        self.check_configs(
            (f"actions: [{peqt(large) * 10_000}]", None),
            (f"actions: [{numbered(peqt(large + '@'), 10_000)}]", "2000 different patterns"),
            (f"actions: [{peqt('a' * 4097)}]", "4096 bytes"),
            (f"actions: [{peqt('()' * 101)}]", "100 groups"),
        )


class Lists(LimitTest):
    def check_lists(self, *rows):
        self.check(["test", "--platform", "fake", "--list", "--arch", "gfx942", "--disabled"], *rows)

    def test_json(self):
        def listing(entries, architectures=0):
            return f'#if {numbered("gfx@ || ", architectures)}0\n#endif\n{{"DisabledTests": [{entries}"end"]}}'

        self.check_lists(
            (listing(numbered('"k@",\n', 99_999), 2), None),
            (listing(numbered('"k@",\n', 100_000)), "100000 entries"),
            (listing('"a",\n' * 1001), "1000 of one text"),
            (listing('"a",' * 100_000, 64), "16 MiB"),
            (listing(f'"{"a" * (4 << 20)}",'), "4 MiB"),
            (listing(numbered('"@*",', 2000)), None),
            (listing(numbered('"@*",', 2001)), "2000 different patterns"),
            (listing('"(.|.|.|.)+(.|.)+[#%]",'), "100000 steps"),
        )

    def test_yaml(self):
        doubling = "".join(f"k{i}: &k{i} {{a: *k{i - 1}, b: *k{i - 1}}}\n" for i in range(1, 40))
        self.check_lists(
            ("g:\n" + numbered(" k@: {disabled: [gfx999]}\n", 100_000), None),
            ("g:\n" + numbered(" k@:\n", 150_000) + " k149999:\n" * 150_000 + " A: {level: 1}", None),
            ("k0: &k0 {}\n" + doubling, EXPANSION),
            ("g: &g\n  again: *g\n", "inside what it names"),
            (f"g: {{A: {{disabled: [{numbered('gfx@, ', 257)}]}}}}", "256 targets"),
        )


class Plans(LimitTest):
    def test_the_file(self):
        def jobs(default, count=1000):
            return f"[DEFAULT]\n{default}\n" + numbered("[@]\n", count)

        self.check(
            ["plan", "--matrix"],
            (jobs(numbered("k@ = a\n", 99)), None),
            (jobs(numbered("k@ = a\n", 1000)), "100000 keys"),
            (jobs("k = " + "a" * 5000), "4 MiB"),
            (jobs("tests_filters = " + "a or " * 800 + "a"), None),
            (jobs("tests_filters = a(" + "b=1," * 16_000 + "b=1)", 60), None),
            (jobs("environment = " + "a= " * 1000), None),
            (jobs("environment = " + "a= " * 1001), "1000 words"),
            (jobs("suite.s = command true\nsuite.s.tags = " + "a," * 1001), "1000 words"),
        )

    def suite(self, kind, script, keys=""):
        command = shlex.quote(script).replace("%", "%%")
        return f"[a]\ngpu_arch = cpu\ntests_filters = mine\n{keys}\nsuite.s = {kind} sh -c {command} sh\nsuite.s.tags = mine"

    def test_listings(self):
        self.write("slow.json", json.dumps({"DisabledTests": [f"({i})?(.|.){{0,10}}[#%]" for i in range(2000)]}))
        self.write("tags.conf", f"# tags: {'a ' * 1001}\nactions: [{{{GST}}}]")
        many = "echo LongGroupName.; yes '  a' | head -n"
        self.check(
            ["plan", "--dry-run"],
            (self.suite("gtest", f"{many} 200000"), None),
            (self.suite("gtest", f"{many} 15000000"), "200000 tests"),
            (self.suite("catch2", "echo Catch; yes a | head -n 30000000"), "200000 tests"),
            (self.suite("gtest", "yes"), "printed more than the limit of 64 MiB"),
            (self.suite("gtest", "printf '%05000d.\\n' 0; echo '  a'"), "4096 bytes"),
            (self.suite("gtest", "printf '%04000d.\\n' 0; yes '  a' | head -n 200000"), "come to more than the limit of 64 MiB"),
            (self.suite("gtest", f"{many} 200000", "disabled = slow.json"), "5 s of CPU time"),
            (self.suite("command", "true", "configs = tags.conf"), "1000 tags"),
        )

    def test_what_a_test_prints_and_reports(self):
        def reporting(script):
            listed = "[ $1 = --gtest_list_tests ] && exec printf 'A.\\n  b\\n'"
            passed = "<testcase classname='A' name='b' status='run'/>"
            return self.suite("gtest", f'{listed}; (echo "<a>{passed}"; {script}; echo "</a>") >"${{2#*:}}"')

        self.check(
            ["plan"],
            (self.suite("command", "yes | head -c 100000000"), None),
            (reporting("yes '<b/>' | head -n 100000"), None),
            (reporting("yes '<b>' | head -n 100000"), "100 levels"),
            (reporting("yes '' | head -c 70000000"), "64 MiB"),
        )


class Results(ReportTest):
    def environment(self, fake=""):
        # GLib abandons its table of interned strings each time that it outgrows it.
        return {**super().environment(fake), "LSAN_OPTIONS": "detect_leaks=0"}

    def brief(self, *recording):
        """A run with no more lines than a report needs."""
        kept = [line for line in self.record(*recording).splitlines() if not re.search("Series|StepEnd|health", line)]
        return [json.loads(line) for line in kept]

    def text(self, lines):
        return "".join(compact({**line, "sequenceNumber": number}) + "\n" for number, line in enumerate(lines))

    def capped(self, text, status):
        files = [word for kind in ("junit", "prometheus") for word in (f"--{kind}", self.folder / kind)]
        return self.report(self.save("n1", text), *files, status=status, preexec_fn=cap).stdout

    def test_many_machines_under_one_name(self):
        text = self.text(self.brief("devices=2 1:jobs=count:1", [action("idle", "idle"), load()]))
        summary = self.capped("".join(text.replace("GPU-fake", str(number)) for number in range(5000)), 0)
        self.assertIn("with 5000 GPUs; 5000 GPUs skipped", summary)

    def test_devices(self):
        lines = self.brief()
        lines[1]["testRunArtifact"]["testRunStart"]["dutInfo"]["hardwareInfos"] += [{}] * 1023
        self.capped(self.text(lines), 0)
        lines[1]["testRunArtifact"]["testRunStart"]["dutInfo"]["hardwareInfos"] += [{}]
        self.assertIn("limit of 1024 devices", self.capped(self.text(lines), 2))

    def test_failures_count_past_the_limit_on_codes(self):
        lines = self.brief("gemm@4=flip:3")
        steps = [json.loads(compact(line).replace("wrong-result", f"c{number}")) for number in range(300) for line in lines[2:-1]]
        summary = self.capped(self.text(lines[:2] + steps + lines[-1:]), 1)
        self.assertIn("limit of 256 codes", summary)
        self.assertIn("300 steps failed", summary)
