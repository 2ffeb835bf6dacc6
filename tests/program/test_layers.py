"""The folders of src/ depend on each other one way, as docs/architecture.md's table says."""

import re
import unittest

from harness import ROOT


class Layers(unittest.TestCase):
    def test_each_folder_includes_just_what_its_row_names_and_those_stand_above_it(self):
        rows = re.findall(r"^\| `(\w+)/` \|.*\|(.*)\|$", (ROOT / "docs/architecture.md").read_text(), re.M)
        folders = [folder for folder, _ in rows]
        self.assertCountEqual(folders, [path.name for path in (ROOT / "src").iterdir() if path.is_dir()])
        for place, (folder, named) in enumerate(rows):
            with self.subTest(folder):
                sources = "".join(path.read_text() for path in (ROOT / "src" / folder).rglob("*.[ch]"))
                included = set(re.findall(r'^#include "(\w+)/', sources, re.M)) - {folder}
                self.assertLessEqual(included, set(folders[:place]))
                if named.strip() != "All":
                    self.assertEqual(included - {"base"}, set(re.findall(r"`(\w+)`", named)))
