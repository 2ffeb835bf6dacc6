"""The catalog's data, and its page in a real browser."""

import html
import json
import re
import unittest

from harness import BUILD
from planning import PlanTest
from reporting import in_chromium, needs_chromium

HOSTILE = "</script><img src=x><!--"
PLAN = f"[{HOSTILE}]\ngpu_arch = gfx942\ntests_filters = ci.nightly\n[rdna]\ngpu_arch = gfx110X-all\n"
# Uses the page as a reader would, and leaves what it saw in the title.
DRIVER = """<script>
const shown = (selector) => [...document.querySelectorAll(selector)].map((each) => each.textContent);
const press = (value) => document.querySelector(`button[value="${value}"]`).click();
const type = (text) => { search.value = text; search.dispatchEvent(new Event("input")); };
const seen = { all: shown("h4").length };
type("FAKEfree"); seen.searched = shown("h2, h3, h4");
type(""); press("hw.multi_gpu"); seen.tagged = shown("h4");
press("targets"); seen.heads = shown("thead th"); seen.images = document.images.length;
press("uncovered"); type("hipMemcpyPeerAs"); seen.uncovered = shown("li");
document.title = JSON.stringify(seen);
</script>"""


class Catalog(PlanTest):
    def catalog(self, *flags):
        done = self.gpuvet("catalog", "--json", "-", *flags)
        self.assertEqual(done.returncode, 0, done.stderr)
        data = json.loads(done.stdout)
        return data, {case["name"]: case for case in data["cases"]}

    def test_grid(self):
        self.plan.write_text(PLAN)
        _, cases = self.catalog("--platform", "fake", "--plan", self.plan, "--disabled", self.json_list("Fake_Warn"))
        for name, states in {
            "gst/fp32": ["runs", "runs"],
            "Fake_Warn": ["disabled", "disabled"],
            "Fake_SkipNeed": ["unsupported", "runs"],
            "Fake_Hazardous": ["unselected", "disabled"],
        }.items():
            self.assertEqual([cell["state"] for cell in cases[name]["targets"]], states, name)

    @unittest.skipUnless(list(BUILD.glob("plugins/conformance-[an]*")), "no GPU plug-in is built")
    def test_real_declarations(self):
        data, cases = self.catalog()
        self.assertIn("hipErrorInvalidValue", cases["Unit_hipEventIpc"]["expectedErrors"])
        self.assertTrue(cases["Unit_hipOccupancyMaxActiveBlocksPerMultiprocessor_Negative"]["expectedErrors"])
        declared = {call for case in cases.values() for call in case["calls"]}
        self.assertEqual(len(data["calls"]), len(set(data["calls"])))
        self.assertEqual(set(data["uncoveredCalls"]), set(data["calls"]) - declared)
        self.assertGreaterEqual(sum(not call.startswith("hiprtc") for call in declared & set(data["calls"])), 270)

    @needs_chromium
    def test_page(self):
        self.plan.write_text(PLAN)
        page = self.folder / "page.html"
        _, cases = self.catalog("--platform", "fake", "--plan", self.plan, "--html", page)
        self.assertNotRegex(page.read_text(), "https?:")
        page.write_text(page.read_text() + DRIVER)
        dom = in_chromium(page, self.folder / "profile", "--dump-dom")
        self.assertEqual(json.loads(html.unescape(re.search("<title>(.*)</title>", dom)[1])), dict(
            all=len(cases),
            searched=["harness", "fakeMalloc", "Fake_Pass"],
            tagged=["pbqt/peer-links", "Fake_SkipTwoGpus"],
            heads=["Case", HOSTILE + "gfx942", "rdnagfx110X-all"],
            images=0,
            uncovered=["hipMemcpyPeerAsync"],
        ))
