"""Disabled lists in each of hip-tests' forms."""

import json
import random
import shutil
import subprocess
import unittest

from harness import CORPUS, needs_corpus
from selecting import DATA, SelectingTest

PREPROCESSED = """\
#define COMMON

{
  "Info": ["made on", __DATE__, __TIME__, GITHASH],
  "DisabledTests": [
  #if defined COMMON
    "=== see https://example.org/a (/* unbalanced ===",
    "Fake_Warn", // "Fake_Release",
  #endif
  #if defined gfx90a || defined  gfx942
    "Fake_Pass", /* "Fake_Release",
    */
  #elif defined(gfx1100) \\
        && !defined(ABSENT)
    "Fake_Threads",
  #else
    "Fake_Data - int",
  #endif
    "End of json"
  ]
}
"""

GROUP = """\
---
memory:
  Fake_Release: *level_2
  Fake_Data:
    <<: *level_default
    tags: [multigpu]
    disabled: [amd_windows, gfx1100]
    unsupported:
      targets: [linux_gfx942, windows_gfx950]
      reason: "no image hardware"
  Fake_Pass:
    disabled: [nvidia_linux, amd_wsl, asan]
  Fake_Warn:
    disabled:
    - amd_linux
  Fake_T*:
    disabled: [amd_linux]
"""


class ListTest(SelectingTest):
    def setUp(self):
        super().setUp()
        self.names = self.listed()

    def disabled(self, path, arch="gfx942"):
        left = self.listed("--disabled", path, "--arch", arch)
        return [name for name in self.names if name not in left]

    def assert_broken(self, name, content, line, *parts):
        path = self.write(name, content)
        self.assert_refused(["Fake_Pass", "--disabled", path], f"{path}:{line}: " if line else str(path), *parts)


class Matching(ListTest):
    def test_upstream_s_rules(self):
        for entry, expected in [
            ("Fake_Data - int", [DATA[1]]),
            ("Fake_Data", []),
            ("Fake_Data - float", []),
            ("Fake_Data*", DATA),
            ("*_Dat*", DATA),
            ("fake_pass", []),
            ("Fake_Pass.*", []),
            ("Fake_Pass*", ["Fake_Pass"]),
            ("Fake_(Pass|Warn)", ["Fake_Pass", "Fake_Warn"]),
            ("Fake_Fai|Fake_Warn", ["Fake_Warn"]),
            ("Fake_Fail|Fake_FailNan", ["Fake_Fail", "Fake_FailNan"]),
            ("Fake_Passs?", ["Fake_Pass"]),
            ("Fake_Passx{0}", ["Fake_Pass"]),
            ("Fake_Pass)|(x", []),
            ("********** a note **********", []),
            ("", []),
        ]:
            with self.subTest(entry):
                self.assertEqual(self.disabled(self.json_list(entry)), expected)

    def test_a_skip_names_the_file_and_the_plain_entry_first(self):
        path = self.json_list("*Pass", "Fake_Pass")
        run = self.run_cases("Fake_Pass", "Fake_Warn", "--disabled", path)
        self.assertEqual((run.status, run.codes), (0, ["disabled", "pass"]), run)
        self.assertEqual(run.steps[0].message, f'{path}:4 lists "Fake_Pass"')
        self.assertEqual(self.run_cases("Fake_Pass", "Fake_Warn", "--disabled", path, "--strict").status, 2)

    def test_disabling_everything_is_no_pass(self):
        self.assertEqual(self.run_cases("--disabled", self.json_list("*")).status, 2)

    def test_flags_and_the_variable_add_up(self):
        first, second, third = (self.json_list(name, name=f"{i}.json") for i, name in enumerate(DATA))
        self.variables["HIP_CATCH_EXCLUDE_FILE"] = str(third)
        self.assertEqual(self.listed("Fake_Data", "Fake_Pass", "--disabled", first, "--disabled", second), ["Fake_Pass"])

    def test_a_missing_list_is_an_error(self):
        self.assert_refused(["--disabled", self.folder / "absent"], "absent: No such file")
        self.assert_refused(["--disabled", self.folder], "directory")
        self.variables["HIP_CATCH_EXCLUDE_FILE"] = "absent.json"
        self.assert_refused([], "$HIP_CATCH_EXCLUDE_FILE: absent.json: No such file")

    def test_unmatched_entries_are_counted_and_listed(self):
        path = self.json_list("Fake_Fail", "Fake_Gone", "*Data*", "Note: \x1b[2J")
        self.assertIn("2 of 4 entries match no case", self.run_cases("Fake_Pass", "--disabled", path).stderr)
        done = self.ask("--list-unmatched", "--disabled", path)
        self.assertEqual((done.returncode, done.stdout), (0, f"{path}:4: Fake_Gone\n{path}:6: Note: \\x1b[2J\n"))

    def test_only_disabled_says_which_now_pass(self):
        path = self.json_list("Fake_Fail", "Fake_Pass", "Fake_SkipNeed", "Fake_Hazardous")
        run = self.run_cases("--only-disabled", "--disabled", path, "--repeat", 2)
        self.assertEqual(run.status, 1)
        self.assertEqual(run.codes, ["nonconforming", "unsupported", "pass", "pass", "disabled"])
        self.assertTrue(run.stdout.endswith("now pass: 1 of 4\n  Fake_Pass\n"), run)
        self.assertEqual(self.listed("--only-disabled", "--disabled", path), ["Fake_Fail", "Fake_SkipNeed", "Fake_Pass"])

    def test_a_case_that_was_not_tested_on_one_device_does_not_now_pass(self):
        flags = ["--only-disabled", "--disabled", self.json_list("Fake_Pass")]
        run = self.run_cases(*flags, "--isolate", "--repeat", 2, fake="devices=2 list@2=fail")
        self.assertIn("pass", run.codes)
        self.assertIn("now pass: 0 of 1", run.stdout)

    def test_only_disabled_with_none_disabled_is_an_error(self):
        run = self.run_cases("--only-disabled", "--disabled", self.json_list("Fake_Gone"))
        self.assertEqual((run.status, run.steps), (2, []), run)


class Json(ListTest):
    def test_blocks_follow_the_architecture(self):
        path = self.write("config_amd_linux", PREPROCESSED)
        self.assertEqual(self.disabled(path, "gfx942:sramecc+:xnack-"), ["Fake_Pass", "Fake_Warn"])
        self.assertEqual(self.disabled(path, "gfx1100"), ["Fake_Threads", "Fake_Warn"])
        self.assertEqual(self.disabled(path, "sm_90"), [DATA[1], "Fake_Warn"])
        self.assertIn("add --arch", self.ask("--list", "--disabled", path).stderr)

    def test_each_device_gets_its_own_blocks(self):
        path = self.write("config_amd_linux", PREPROCESSED)
        flags = ["Fake_Pass", "Fake_Threads", "Fake_Release", "--disabled", path]
        fake = "devices=2 0:identify=gfx:942 1:identify=gfx:1100"

        def outcomes(run):
            return {(step.name, step.device): step.code for step in run.steps if step.code != "pass"}

        run = self.run_cases(*flags, fake=fake)
        self.assertEqual(outcomes(run), {("Fake_Pass", 0): "disabled", ("Fake_Threads", 1): "disabled"})
        self.assertIn(f"{path}:15 ", run.stdout)
        run = self.run_cases(*flags, "--only-disabled", fake=fake)
        self.assertEqual(outcomes(run), {("Fake_Pass", 1): "not-selected", ("Fake_Threads", 0): "not-selected"})
        self.assertIn("now pass: 2 of 2", run.stdout)

    def test_files_as_editors_save_them(self):
        for name, text, expected in [("list", PREPROCESSED, ["Fake_Pass", "Fake_Warn"]), ("list.yaml", GROUP, [*DATA, "Fake_Warn"])]:
            for saved in (text.replace("\n", "\r\n"), text.replace("\n", "\r"), "\ufeff" + text, text.strip()):
                self.assertEqual(self.disabled(self.write(name, saved)), expected)
            self.assert_broken(name, text.encode("utf-16"), 1, "save the file as UTF-8")

    def test_broken_lists_give_the_line_and_a_remedy(self):
        def around(middle):
            return f'{{"DisabledTests": [\n{middle}\n"a"]}}'

        for content, line, part in [
            ("", 1, "empty"),
            ('{"DisabledTests": [\n"a",\n]}', 3, "comma"),
            ('{"DisabledTests": [\n"a"', 2, "cut short"),
            ('\n{"disabledTests": []}', 2, "spelling"),
            ('["Fake_Pass"]', 1, "DisabledTests"),
            ('{"Info": 1,\n"DisabledTests": "a"}', 2, "not an array"),
            ('{"DisabledTests": [],\n"DisabledTests": []}', 2, "join the two"),
            (around('"b",\n7,'), 3, "not a string"),
            (around('#if defined gfx908\n"b"\n#endif'), 5, "for gfx908"),
            (around("#if 1"), 2, "#endif"),
            (around("#endif"), 2, "no #if"),
            (around("#if 1\n#else\n#else\n#endif"), 4, "line 2"),
            (around("#if 1\n#else if 1\n#endif"), 3, "#elif"),
            (around("#if A == 1\n#endif"), 2, "condition"),
            (around("#if defined(A\n#endif"), 2, "condition"),
            (around("#ifdef gfx90a || gfx942\n#endif"), 2, "one name"),
            (around('#include "other"'), 2, "directive"),
            (around("/* note"), 2, "*/"),
            (around("#if 1\n" * 65), 66, "64 levels"),
            (around("#if " + "(" * 100000), 2, "64 levels"),
            (around("[" * 100000), 2, "2048 levels"),
            (around("#if " + " || ".join(f"gfx{i}" for i in range(65)) + "\n#endif"), None, "64 architectures"),
        ]:
            with self.subTest(content[:60]):
                self.assert_broken("list.json", content, line, part)

    @unittest.skipUnless(shutil.which("cpp"), "there is no C preprocessor")
    def test_random_conditions_keep_what_the_c_preprocessor_keeps(self):
        draw = random.Random(1)
        macros = ["gfx942", "gfx1100", "A", "B"]

        def condition(depth):
            if depth == 0:
                return draw.choice(["defined {}", "defined( {} )", "{}", "0", "1"]).format(draw.choice(macros))
            return draw.choice(["!{}", "({})", "{} && {}", "{}||{}"]).format(condition(depth - 1), condition(draw.randrange(depth)))

        def lines(depth):
            for _ in range(3):
                macro = draw.choice(macros)
                yield draw.choice([f'"{draw.choice(self.names)}",'] * 4 + [f"#undef {macro}", f"#undef {macro}\n#define {macro} {draw.randrange(2)}"])
                if depth and draw.random() < 0.6:
                    opener = draw.choice([f"#if {condition(3)}", f"#ifdef {macro}", f" # ifndef {macro} // why"])
                    for branch in [opener, *draw.choice([[], ["#else"], [f"#elif {condition(2)}", "#else"]])]:
                        yield from (branch, *lines(depth - 1))
                    yield "#endif"

        for _ in range(30):
            text = "\n".join(['{"DisabledTests": [', *lines(2), '"end"]}'])
            for arch in ("gfx942", "gfx1100", "gfx90a"):
                kept = subprocess.check_output(["cpp", "-P", f"-D{arch}"], input=text, text=True)
                expected = set(json.loads(kept)["DisabledTests"]) - {"end"}
                self.assertEqual(set(self.disabled(self.write("list", text), arch)), expected, text)

    def test_damaged_lists_load_or_are_refused_with_their_place(self):
        draw = random.Random(2)
        for number in range(120):
            name, text = [("list", PREPROCESSED), ("list.yaml", GROUP)][number % 2]
            for _ in range(draw.randint(1, 3)):
                at = draw.randrange(len(text))
                text = text[:at] + draw.choice(["", *'"\\#/*[]{}:,&\n\0é']) + text[at + draw.randrange(4):]
            done = self.ask("--list", "--disabled", self.write(name, text))
            with self.subTest(text):
                if done.returncode:
                    self.assertRegex(done.stderr, r"error \(bad-input\): \S+:\d+: ")
                else:
                    self.assertIn("Fake_Crash", done.stdout)

    @needs_corpus
    def test_upstream_s_lists_load_whole(self):
        for path in [*CORPUS.glob("hip-tests/config_*"), CORPUS / "mission" / "disabled-tests.json"]:
            with self.subTest(path.name):
                body = path.read_text().partition('"DisabledTests"')[2]
                count = sum(line.lstrip().startswith('"') for line in body.splitlines())
                done = self.ask("--list-unmatched", "--disabled", path)
                self.assertEqual((done.returncode, len(done.stdout.splitlines())), (0, count), done.stderr)


class Yaml(ListTest):
    def test_targets_and_base_names(self):
        path = self.write("memory.yaml", GROUP)
        self.assertEqual(self.disabled(path, "gfx942"), [*DATA, "Fake_Warn"])
        self.assertEqual(self.disabled(path, "gfx1100"), [*DATA, "Fake_Warn"])
        self.assertEqual(self.disabled(path, "gfx950"), ["Fake_Warn"])
        self.assertEqual(self.disabled(path, "sm_90"), ["Fake_Pass"])
        self.assertNotIn("unknown", self.ask("--list", "--disabled", path).stderr)

    def test_a_skip_gives_the_line_and_the_reason_that_apply(self):
        path = self.write("memory.yaml", GROUP)
        for model, reason in [(942, ": no image hardware"), (1100, "")]:
            run = self.run_cases(DATA[0], "--disabled", path, fake=f"identify=gfx:{model}")
            self.assertEqual(run.step.message, f'{path}:4 lists "Fake_Data"{reason}')

    def test_aliases_come_from_the_definitions_beside_or_above(self):
        self.write("definitions.yaml", "---\nbroken: &broken\n  disabled: [gfx942]")
        for name in ("stress.yaml", "unit/memory.yaml"):
            path = self.write(name, "# A licence.\n---\ngroup:\n  Fake_Pass: *broken\n")
            self.assertEqual(self.disabled(path), ["Fake_Pass"])
            self.assertEqual(self.ask("--list-unmatched", "--disabled", path).stdout, "")
        self.assert_broken("unit/b.yaml", "group:\n  A: *broken\n  B: *absent\n", 3, "definitions.yaml")
        self.write("definitions.yaml", "a: 1\nb: c: d\n")
        self.assert_refused(["--disabled", path], "definitions.yaml:2: ")

    def test_the_older_single_file_with_thousands_of_tests(self):
        others = "".join(f"    Unit_{i}: *level_2\n" for i in range(5000))
        text = f"definitions:\n  two: &level_2\n    level: 2\nunit:\n  memory:\n{others}    Fake_Pass:\n      disabled: gfx942\n"
        self.assertEqual(self.disabled(self.write("no-extension", text)), ["Fake_Pass"])

    def test_slips_warn(self):
        path = self.write("a.yaml", "g:\n  Fake_Pass:\n    disabled: [amd_linx]\n  Fake_Warn:\n    disable: [gfx942]\n")
        stderr = self.ask("--list", "--disabled", path).stderr
        self.assertIn(':3: unknown target "amd_linx" is ignored; the nearest is amd_linux', stderr)
        self.assertIn(':5: unknown key "disable" is ignored; the nearest is disabled', stderr)

    def test_broken_lists_give_the_line_and_a_remedy(self):
        for content, line, part in [
            ("", 1, "no test is listed"),
            ("actions:\n- name: a\n", 1, "no test is listed"),
            ("g:\n\tA: {}\n", 2, "tabs"),
            ("g:\n  A: *level_2\n  A: *level_2\n", 3, "line 2"),
            ("g:\n  A:\n    disabled: [[gfx942]]\n", 3, "targets"),
            ("g:\n  A:\n    disabled: {reason: x}\n", 3, '"targets" is missing'),
        ]:
            with self.subTest(content[:60]):
                self.assert_broken("list.yaml", content, line, part)
