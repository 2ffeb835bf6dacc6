"""The report's page, as Chromium shows it."""

import html
import json
import re

from harness import BUILD, action
from reporting import HOSTILE, ReportTest, in_chromium, load, needs_chromium

# Runs after the page's own scripts, and leaves its answer in the title.
DRIVER = """<script>
const all = selector => [...document.querySelectorAll(selector)];
const texts = selector => all(selector).map(element => element.textContent);
const click = async (selector, place = 0) => all(selector)[place].click();
const charts = selector => all(`${selector} canvas`).map(canvas => Chart.getChart(canvas));
const isMarked = chart => {
  const [foot, head] = chart.getDatasetMeta(chart.data.datasets.findIndex(line => line.isMark)).data;
  return foot.y - head.y > chart.chartArea.height / 2 && foot.x >= chart.chartArea.left;
};
(async () => { %s })().catch(error => `${error}`).then(answer => document.title = JSON.stringify(answer));
</script>"""


@needs_chromium
class Page(ReportTest):
    def setUp(self):
        super().setUp()
        if not (BUILD / "data/report/chart.js").exists():
            self.skipTest("gpuvet was built without Chart.js")
        self.page = self.folder / "page.html"

    def ask(self, script):
        self.page.write_text(self.page.read_text() + DRIVER % script)
        dom = in_chromium(self.page, self.folder / "profile", "--dump-dom")
        return json.loads(html.unescape(re.search("<title>(.*?)</title>", dom, re.S)[1]))

    def test_one_node(self):
        links = dict(block_size=65536, duration=0, warm_calls=1, hot_calls=2)
        actions = [load(), action("core", "units"), action("pbqt", "peers", peers="all", test_bandwidth=True, **links)]
        text = self.record("devices=2 1:gemm@4=flip:3 1:counters@2-=ecc_correctable:7", actions)
        text = re.sub('"unit_ids","value":"[^"]*"', '"unit_ids","value":"0 1 16 17"', text)
        text = text.replace('"evidence":{', '"evidence":{"faulty_units":"16","large":9007199254740993,')
        self.report(self.save("n1", text), "--html", self.page, status=1)
        self.assertNotRegex(self.page.read_text(), r"<link|\bsrc=|@import|url\(")
        found = self.ask("""return {
            order: all("header, section").map(element => element.id), verdict: texts("header strong, h1"),
            plots: texts(".plots h4"), marks: charts(".plots").map(isMarked),
            power: charts(".plots")[1].data.datasets.slice(0, 2).map(line => line.data[0].y),
            units: all(".units .cells").map(map => [...map.children].map(unit => unit.className)),
            links: texts("#node .grid .matrix th"), rose: texts(".sheet .rose td"),
            sheet: Object.fromEntries(all(".sheet dt").map(term => [term.textContent, term.nextSibling.textContent])),
        }""")
        sheet = found.pop("sheet")
        self.assertEqual(found, dict(
            order=["", "next", "problems", "node", "warnings", "sheets"],
            verdict=["FAIL", "1 of 2 GPUs failed"],
            plots=["Rate (% of each case's median)", "Power (W)", "Temperature (°C)", "Clock (MHz)"],
            marks=[True] * 4,
            power=[300, 301],
            units=[["pass"] * 4, ["pass", "pass", "fail", "pass"]],
            links=["", "gpu0", "gpu1", "gpu0", "gpu1"],
            rose=["ecc_correctable", "0", "7"],
        ))
        known = dict(Serial="SERIAL-1", Firmware="96.00.1", Driver="570.1", row="5", large="9007199254740993")
        self.assertLessEqual(known.items(), sheet.items())
        self.assertRegex(sheet["Replay"], "^gpuvet run .* --devices GPU-fake-1$")

    def test_a_fleet(self):
        healthy, faulty = self.record(), self.record("gemm@4=flip:3")
        fleet = self.save_fleet(healthy, 150, lambda node, gpu: 0.8 if node == 140 else 1)
        for node in range(120, 130):
            self.save(f"n{node}", faulty)
        self.save("n149", healthy[:-300])
        self.report(fleet, "--html", self.page, status=1)
        self.assertEqual(self.ask("""
            const node = () => [document.querySelector("#node h2").firstChild.data, charts("#node").length];
            const seen = { first: node(), key: texts("#fleet .badge"), sheets: [all(".sheet").length] };
            seen.histogram = charts("#rates")[0].data.datasets.map(bars => bars.data.reduce((sum, bar) => sum + bar.y, 0));
            await click("#suspects .link");
            seen.slow = node();
            await click("#fleet .cells span", 119);
            seen.beyond = [...node(), texts("#node code")[0].split("/").pop()];
            dispatchEvent(new Event("beforeprint"));
            seen.sheets.push(all(".sheet").length);
            return seen;
        """), dict(
            first=["Node n120", 3],
            key=["10 failed", "1 not fully tested", "1 passed, but suspect", "138 passed"],
            sheets=[8, 10],
            histogram=[138, 1],
            slow=["Node n140", 4],
            beyond=["Node n119", 0, "n119.jsonl"],
        ))

    def test_a_skipped_gpu_is_named_and_the_page_is_not_green(self):
        self.save("n1", self.record("devices=2"))
        busy = self.save("n2", self.record("devices=2 1:jobs=count:1", [action("idle", "idle"), load()]))
        self.report(busy.parent, "--html", self.page, status=0)
        found = self.ask("return [all('header')[0].className, texts('#problems .place'), texts('#fleet .badge'), texts('header p')[1]]")
        self.assertEqual(found[:3], ["skip", ["n2 GPU 1"], ["1 passed only in part", "1 passed"]])
        self.assertIn("UTC: 2 runs of gpuvet run ", found[3])

    def test_a_long_run_keeps_its_one_dip(self):
        lines = self.record().splitlines(True)
        place = next(place for place, line in enumerate(lines) if '"powerW"' in line and ".sensors" in line)
        readings = [lines[place].replace('"powerW":300.0', f'"powerW":{7 if i == 4321 else 300}') for i in range(9000)]
        self.report(self.save("n1", "".join(lines[:place] + readings)), "--html", self.page, status=2)
        found = self.ask("return charts('.plots')[0].data.datasets[0].data.map(point => point.y)")
        self.assertEqual((min(found), len(found) <= 400), (7, True))

    def test_names_stay_text(self):
        self.report(self.hostile_results(), "--html", self.page, status=1)
        found = self.ask("return [all('img').length, all('script').length, texts('.place, .sheet dd').slice(0, 3)]")
        self.assertEqual(found, [0, 4, [f"{HOSTILE} GPU 0", HOSTILE, HOSTILE]])
