"""Seeded, generated input for the plan's parser, configs and the results reader.

Filters, the list preprocessor and architecture names have such tests in their own files.
"""

import configparser
import json
import random
import re
from xml.etree import ElementTree

from harness import ROOT, action
from planning import PlanTest
from reporting import ReportTest, compact, load


def mutated(draw, text, pieces):
    for _ in range(draw.randint(1, 3)):
        at = draw.randrange(len(text))
        text = text[:at] + draw.choice(pieces) + text[at + draw.choice([0, 0, 1, 3, 40]) :]
    return text


class Files(PlanTest):
    def random_plan(self, draw):
        def line():
            value = "".join(draw.choices(["v", " ", "é", "%%", "%(a)s", "%(B)s", "=", ":", "#", "]", "%"], [9, 4, 2, 2, 1, 1, 1, 1, 1, 1, 0.2], k=draw.randrange(4)))
            key = draw.choice(["a", "b", "C", "é", "d e", "F", "g"]) + draw.choice(["=", " = ", ":", "\t:\t"]) + value
            header = draw.choice(["[x]", "[y] z", "[ é ]", "[z]]", "[DEFAULT]"])
            return draw.choice(["", "", "", " ", "  ", "\t"]) + draw.choices([key, header, "", "# c", ";", value], [9, 3, 2, 1, 1, 0.5])[0]

        return draw.choice(["\n", "\r\n"]).join(["[DEFAULT]", "a = 1", "[job]", *(line() for _ in range(draw.randrange(8)))])

    def test_random_plans_mean_what_they_mean_to_python(self):
        draw = random.Random(1)
        statuses = []
        for _ in range(150):
            text = self.random_plan(draw)
            self.write(self.plan.name, text)
            done = self.ask_plan("--matrix")
            statuses.append(done.returncode)
            parser = configparser.ConfigParser()
            with self.subTest(text):
                try:
                    parser.read(self.plan, encoding="utf-8")
                    expected = [{"name": name, **dict(parser.items(name))} for name in parser.sections()]
                # Some releases raise the second for a line that continues a broken one.
                except (configparser.Error, AttributeError):
                    self.assertRegex(done.stderr, r"error \(bad-input\): \S+:\d+:\d+: ")
                    continue
                self.assertEqual(done.returncode, 0, done.stderr)
                self.assertEqual(json.loads(done.stdout.splitlines()[0].removeprefix("targets=")), expected)
        self.assertGreater(min(statuses.count(0), statuses.count(2)), 30)

    def test_damaged_configs_load_or_are_refused_with_their_line(self):
        draw = random.Random(2)
        clean = [re.sub("(?m)^#.*\n", "", path.read_text()) for path in sorted((ROOT / "examples").glob("*.conf"))]
        pieces = ["", *"\"'#*&!%[]{}:,-\n\t\0é", "&a ", "*a", "<<: ", "\n---\n", "1e999", "9" * 30]
        for _ in range(100):
            text = mutated(draw, draw.choice(clean), pieces)
            done = self.gpuvet("run", "--dry-run", self.write("damaged.conf", text))
            with self.subTest(text):
                self.assertIn(done.returncode, (0, 2), done.stderr)
                if done.returncode:
                    self.assertRegex(done.stderr, r"error \(bad-input\): \S+:\d+: ")
                else:
                    self.assertTrue(done.stdout)


class Results(ReportTest):
    def statuses(self, texts, status):
        """Of the texts that can be read as a node's, from one report in every format."""
        for number, text in enumerate(texts):
            self.save(f"n{number}", text)
        files = {kind: self.folder / kind for kind in ("html", "junit", "prometheus")}
        self.report(self.folder / "fleet", *(word for kind, path in files.items() for word in (f"--{kind}", path)), status=status)
        ElementTree.parse(files["junit"])
        found = re.findall(r'gpuvet_node_status\{node="n\d+"\} (\d)', files["prometheus"].read_text())
        self.assertGreater(len(found), len(texts) / 2)
        return set(found)

    def failure(self):
        return self.record("devices=2 1:gemm@4=flip:3", [action("inventory", "look"), load()])

    def test_no_damage_to_its_bytes_makes_a_pass_of_a_failure(self):
        draw, text = random.Random(3), self.failure()
        pieces = ["", *'"\\{}[]:,-0\n\r\0é', "}}}\n", "9" * 30, "\\u0000", "\ufeff"]
        self.assertLessEqual(self.statuses([mutated(draw, text, pieces) for _ in range(500)], 1), {"1", "2"})

    def test_nor_does_any_other_value_in_a_field(self):
        draw, text = random.Random(4), self.failure()
        values = [None, True, 0, -1, 2**63 - 1, -(2**63), 1e308, 1e-320, "", "0", "pass", "\x1b<é", [], {}, "9999-12-31T23:59:59Z"]

        def fields(holder):
            for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
                yield holder, key
                if isinstance(value, (dict, list)):
                    yield from fields(value)

        def edited():
            lines = [json.loads(line) for line in text.splitlines()]
            for line in draw.sample(lines, 2):
                holder, key = draw.choice(list(fields(line)))
                holder[key] = draw.choice(values)
            return "".join(compact(line) + "\n" for line in lines)

        self.assertLessEqual(self.statuses([edited() for _ in range(500)], 1), {"1", "2"})

    def test_a_pass_that_loses_or_repeats_a_line_is_none(self):
        lines = self.record("devices=2").splitlines(True)
        places = range(2, len(lines))
        texts = ["".join(lines[:at] + lines[at : at + 1] * copies + lines[at + 1 :]) for at in places for copies in (0, 2)]
        self.assertEqual(self.statuses(texts, 2), {"2"})
