"""The rvs command's flags, and the exact form of its lines, tables and records."""

import re
import subprocess
from pathlib import Path

from harness import ROOT
from rvs_harness import RvsTest, small

GPU_0, GPU_1 = "[GPU:: 1 -  1000 - 0000:0a:00.0]", "[GPU:: 2 -  1001 - 0000:0b:00.0]"


class Flags(RvsTest):
    def test_bad_flags_are_refused_before_anything_runs(self):
        for flags, text in [
            (["--listGPUs"], "try `rvs --listGpus`"),
            (["extra"], "no option"),
            (["-d3"], "no option"),
            (["-l", "-q"], "-l needs a value"),
            (["-t"], "-t needs a value"),
            (["-t", 0], "--duration"),
            (["-d", 6], "from 0 to 5"),
            (["-p", "maybe"], "true or false"),
            (["-r", 6], "from 1 to 5"),
            (["-m", "nothing"], "babel, gpup"),
            (["--platform", "abacus"], "amd, nvidia or cpu"),
            (["-l", "/dev/null/log"], "cannot write"),
            (["-l", self.config], "two purposes"),
            (["-j", self.config], "two purposes"),
            (["-l", self.log, "-j", self.log], "two purposes"),
        ]:
            with self.subTest(flags):
                self.assert_refused(self.run_rvs([small("gst")], *flags), text)
                self.assertIn("actions:", self.config.read_text())

    def test_a_config_that_cannot_be_read_has_no_summary(self):
        output = self.rvs("-c", "absent.conf", "-j", self.json)
        self.assertEqual(output.status, 2)
        self.assertNotIn("Summary", output.stdout)
        self.assertEqual(self.records("(run)")[0]["pass"], "false")

    def test_actions_are_chosen_by_name_or_position_and_run_in_the_files_order(self):
        actions = [small("gst", "a"), small("gst", "bad", alpha="x"), small("gst", "c"), small("gst", "0"), small("gst", "a c")]
        for choice, names in [("c, a", "ac"), ("3,2", "c0"), ("3 2", "c0"), ("0,c", "c0"), ("a c", ["a c"])]:
            output = self.run_rvs(actions, "--selectActions", choice)
            self.assertEqual((output.status, [row[0] for row in output.rows]), (0, list(names)), output)

    def test_repeats_add_rows_and_records(self):
        output = self.run_rvs([small("gst", "a"), small("mem", "b")], "-n", 9, "-n", 2, "-j", self.json)
        self.assertEqual([row[0] for row in output.rows], list("abab"))
        self.assertEqual((len(self.document()["gst"]["a"]), len(self.document()["gst"]["b"])), (2, 22))

    def test_each_repeat_has_new_data_and_replays_alone(self):
        output = self.run_rvs([small("gst", "a"), small("gst", "b")], "-n", 3, "--seed", 7, "--inject", "bitflip")
        faults = re.findall(r"\] (?:\[GPU:: +\d+\] )wrong-result: (.*)", output.stdout)
        replays = re.findall(r"replay: gpuvet (.*)", output.stdout)
        self.assertEqual(len(set(faults)), 6, output)
        self.assertEqual(re.findall(r"--seed (\d+)", " ".join(replays)), list("778899"))
        self.assertIn(faults[-1], self.gpuvet(*replays[-1].split()).stdout)

    def test_gpus_are_chosen_by_index_or_by_id(self):
        for choice, gpus in [("2,0", [1000, 1002]), ("1001", [1001])]:
            self.assertEqual(self.run_rvs([small("gst")], "-i", choice, fake="devices=3").gpus_tested(), gpus)

    def test_parallel_outranks_the_file(self):
        for flags, in_file, is_parallel in [(["-p"], False, True), (["-p", "false"], True, False), ([], True, True)]:
            output = self.run_rvs([small("gst", parallel=in_file)], *flags, fake="devices=2")
            starts = [i for i, message in enumerate(output.messages) if "Start of" in message]
            self.assertEqual(starts[1] == starts[0] + 1, is_parallel, output)

    def test_each_level_adds_its_lines(self):
        levels = ["RESULT", "ERROR ", "INFO  ", "DEBUG ", "TRACE "]
        actions = [small("gst"), small("gst", "fast", target_stress=10**9)]
        for flags, count in [([], 2), (["-v", "-d", 0], 5), *((["-d", n], n) for n in range(6))]:
            output = self.run_rvs(actions, *flags)
            self.assertEqual({level for level, _ in output.log}, set(levels[:count]), flags)
            self.assertIn("RVS-ERROR [gst] [fast] Action failed to run successfully.\n", output.stderr)
            self.assertEqual(output.verdicts, ["PASS", "FAIL"])

    def test_quiet_leaves_the_summary_and_the_log_file(self):
        actions = [small("gst"), small("babel")]
        loud, quiet = self.run_rvs(actions), self.run_rvs(actions, "-q", "-l", self.log)
        self.assertEqual(quiet.raw, loud.raw[loud.raw.index("+==") :])
        self.assertIn("met: TRUE", self.log.read_text())

    def test_json_goes_to_var_tmp_by_default(self):
        output = self.run_rvs([small("gst")], "-j", "-d", 1)
        self.json = Path(re.match(r"Json log file created at (/var/tmp/rvs_\d+\.json)\n", output.stdout)[1])
        self.addCleanup(self.json.unlink)
        self.assertEqual(self.records("gst-1")[0]["pass"], "true")

    def test_a_full_disk_is_no_pass(self):
        for flag in ("-l", "-j"):
            self.assertEqual(self.run_rvs([small("gst")], flag, "/dev/full").status, 2)

    def test_help_and_the_list_of_modules(self):
        self.assertIn("-i --indexes", self.rvs("-h").stdout)
        self.assertRegex(
            self.rvs("--listTests").stdout,
            r"Modules available:\n(.*\n)* gst:\n\tDescription: .+\n\tInput config. parameters: .*target_stress.*\n\tOutput: ",
        )
        self.assertEqual(self.gpuvet("rvs", "--version").stdout, self.rvs("--version").stdout)


class Tables(RvsTest):
    def test_the_list_of_gpus(self):
        self.assertEqual(
            self.rvs("-g", fake="devices=2").raw,
            "\nROCm Validation Suite (version 1.7.0)\n\nSupported GPUs available:\n"
            "0000:0a:00.0 - GPU[ 1 -  1000] Fake GPU (Device 29857)\n"
            "0000:0b:00.0 - GPU[ 2 -  1001] Fake GPU (Device 29858)\n",
        )

    def test_the_summary_comes_last(self):
        (self.rocm / ".info").mkdir(parents=True)
        (self.rocm / ".info" / "version").write_text("7.2.0\n")
        output = self.run_rvs([small("gst"), small("gst", "fast", target_stress=10**9)], fake="devices=3")
        table = output.stdout[output.stdout.index("+==") :].splitlines()
        self.assertEqual({len(line) for line in table}, {71})
        self.assertEqual(table[1], "|                 ROCm Validation Suite (RVS) Summary                 |")
        self.assertEqual(
            table[7:],
            [
                "| ROCm version                     | 7.2.0                            |",
                "| amdgpu version                   | N/A                              |",
                "| GPUs                             | 3                                |",
                "+---------------------------------------------------------------------+",
                "| GPU Name - GPU ID                | Fake GPU - 1000                  |",
                "| ID - Node ID - BDF               | 0 - 1 - 0000:0a:00.0             |",
                "+---------------------------------------------------------------------+",
                "| Fake GPU - 1001                  | Fake GPU - 1002                  |",
                "| 1 - 2 - 0000:0b:00.0             | 2 - 3 - 0000:0c:00.0             |",
                "+=====================================================================+",
                "| Action Name                      | Module         | Result          |",
                "+=====================================================================+",
                "| gst-1                            | GST            | PASS            |",
                "| fast                             | GST            | FAIL            |",
                "+---------------------------------------------------------------------+",
            ],
        )
        for text in ("\r| GPUs ", "| \x1b[32mPASS          \x1b[0m  |", "| \x1b[31mFAIL          \x1b[0m  |"):
            self.assertIn(text, output.raw)


class Modules(RvsTest):
    def lines(self, module, fake="", **keys):
        self.output = self.run_rvs([small(module, "a", **keys)], "-j", self.json, fake=fake)
        self.assertEqual(self.output.messages[:2], ["Action name :a", f"Module name :{module}"])
        return [message.removeprefix("[a] ") for message in self.output.messages[2:]]

    def test_gst(self):
        sizes = {f"matrix_size_{x}": 50 for x in "abc"}
        lines = self.lines("gst", "gemm=takes:0.02", target_stress=10, log_interval=10**9, **sizes)
        texts = ["Start of GPU ramp up", "End of GPU ramp up", "GFLOPS 12", "GFLOPS 12 Target GFLOPS: 10 met: TRUE"]
        self.assertEqual(lines, [f"[GPU::  1000] {text}" for text in texts])
        record = dict(gpu_id="1000", gpu_index="0", dtype="sgemm", target="10.000000", gflops="12.500000")
        self.assertEqual(self.document(), {"version": "1.0", "gst": {"a": [{**record, "pass": "true"}]}})

    def test_gst_that_ends_within_its_ramp(self):
        lines = self.lines("gst", target_stress=10**9, ramp_interval=10**9)
        texts = ["End of GPU ramp up", "GFLOPS 0 Target GFLOPS: 1000000000 met: FALSE"]
        self.assertEqual([line for line in lines if "End" in line or "met" in line], [f"[GPU::  1000] {text}" for text in texts])

    def test_loads(self):
        self.assertEqual(self.lines("perf"), ["perf 1000 Gflops 0.250000 Target stress : 0.000000 met :TRUE"])
        self.assertEqual(self.lines("iet")[-2:], ["[GPU::  1000] Power(W) 300.000000", "[GPU::  1000] pass: TRUE"])
        self.assertEqual(self.records("a")[0]["average power"], "300.000000")
        self.assertEqual(self.lines("tst"), ["[GPU:: 1000] pass: TRUE"])
        self.assertEqual(self.records("a")[0]["average junction temperature"], "60.000000")
        self.assertEqual(self.lines("pulse", "gemm=sleep:1 sensors=idle:100"), ["[GPU::  1000] pass: TRUE"])
        *pulses, summary = self.records("a")
        self.assertEqual([int(pulse["pulse_num"]) for pulse in pulses], list(range(1, len(pulses) + 1)))
        self.assertEqual((summary["record_type"], pulses[0]["temp_c"]), ("summary", "60.000000"))

    def test_mem_blames_the_tests_that_saw_the_fault(self):
        lines = self.lines("mem", f"allocate@2=flip:{0x12340}")
        failed = [int(line.split()[2]) for line in lines if re.match(r"mem Test \d+ : FAIL on GPU 1000", line)]
        passed = [int(line.split()[2]) for line in lines if re.match(r"mem Test \d+ : PASS", line)]
        self.assertEqual((failed, passed), ([1], list(range(2, 12))))
        first = self.records("a")[0]
        self.assertEqual((first["Test"], first["pass"]), ("Walking 1 bit", "false"))

    def test_mem_prints_no_pass_for_tests_that_did_not_run(self):
        self.assertFalse([line for line in self.lines("mem", "memory_pass=fail") if "PASS" in line])

    def test_babel(self):
        lines = self.lines("babel", "stream_map@3=takes:2", copy=True)
        self.assertEqual(
            lines[1:3],
            ["Running kernels 3 times, Precision: float", "Array size: 4.0 MB (=0.0 GB), Total size: 12.0 MB (=0.0 GB)"],
        )
        rule = "-" * 81
        self.assertIn(
            f"] \n{rule}\nGPU Id      Function    MBytes/sec     Max MB/s       Min MB/s       Avg MB/s       \n"
            f"{rule}\n1000        Copy        8000.000       8000.000       4000.000       5333.333       \n{rule}\n",
            self.output.stdout,
        )
        self.assertEqual(self.records("a")[0]["results"][0]["min_mbytes_per_sec"], "4000.000")
        self.lines("babel", array_size=2**17, test_type=4, mibibytes=True, **{"o/p_csv": True})
        self.assertIn("mibps_at_avg_t\n1000,Triad,3,131072,8" + ",3000.000" * 4 + "\n", self.output.stdout)
        self.assertEqual(self.records("a")[0]["bandwidth_gib_per_sec"], "2.929688")

    def test_pebb_adds_up_both_ways(self):
        ends = dict(transfer_method="transferbench", executor="dma", source_memory="cpu", destination_memory="gpu")
        for keys, text in [
            ({}, "h2d::true d2h::true 2.000"),
            (dict(host_to_device=False), "h2d::false d2h::true 1.000"),
            (dict(host_to_device=False, **ends), "h2d::true d2h::false 1.000"),
        ]:
            where, rate, *_ = self.lines("pebb", **keys)
            self.assertRegex(where, rf"^pcie-bandwidth \[CPU:: \d+\] {re.escape(GPU_0)} distance:20 PCIe:20$")
            self.assertRegex(rate, rf"^pcie-bandwidth \[ 1/\d+\] \[CPU:: \d+\] {re.escape(GPU_0)} {text} GBps duration: ")
        record = self.records("a")[0]
        self.assertEqual((record["dstgpu"], record["intf"], record["throughput"]), ("1000", "PCIe", "1.000 GBps"))

    def test_pbqt(self):
        self.assertEqual(
            self.lines("pbqt", "devices=2", device=1001, bidirectional=True),
            [
                f"p2p {GPU_1} {GPU_0} peers:true distance:15 XGMI:15",
                f"p2p-bandwidth[ 1/1] {GPU_1} {GPU_0} bidirectional: true 2.000 GBps duration: 0.001000 secs",
            ],
        )
        lines = self.lines("pbqt", "devices=2 connect=none", device=1000)
        self.assertEqual(lines[0], f"p2p {GPU_0} {GPU_1} peers:false distance:-1")
        self.assertTrue(lines[1].endswith("secs (through the host)"))
        self.lines("pbqt", "devices=2", test_bandwidth=False)
        self.assertEqual([record["throughput"] for record in self.records("a")], ["NA", "NA"])

    def test_all_to_all(self):
        lines = self.lines("pbqt", "devices=3", transferbench_test="alltoall")
        self.assertIn(f"a2a-p2p-bandwidth[ 1/6] {GPU_0} {GPU_1} 1.000 GBps", lines)
        self.assertIn(f"a2a-gpu-bandwidth {GPU_1} Aggregate peer bandwidth: 2.000 GBps", lines)
        self.assertEqual(lines[-1], "a2a-bandwidth [3 GPUs][6 p2p transfers] Aggregate bandwidth: 6.000 GBps")


class Installing(RvsTest):
    def test_our_configs_are_valid(self):
        configs = list((ROOT / "data" / "rvs").iterdir())
        modules = "babel gpup gst iet mem pbqt pebb peqt rcqt tst".split()
        self.assertEqual({path.stem for path in configs}, {*modules, *(f"level-{n}" for n in range(1, 6))})
        for path in configs:
            done = self.gpuvet("run", "--dry-run", path)
            self.assertEqual((done.returncode, done.stderr), (0, ""), path)

    def test_another_programs_name_is_left_alone(self):
        def install():
            script = ROOT / "cmake" / "InstallRvs.cmake"
            command = ["cmake", f"-DCMAKE_INSTALL_PREFIX={self.folder}", "-P", script]
            subprocess.run(command, check=True, capture_output=True)

        link = self.folder / "bin" / "rvs"
        link.parent.mkdir()
        link.write_text("theirs")
        install()
        self.assertEqual(link.read_text(), "theirs")
        link.unlink()
        link.symlink_to("elsewhere")
        install()
        self.assertEqual(link.readlink(), Path("elsewhere"))
        link.unlink()
        for _ in range(2):
            install()
            self.assertEqual(link.readlink(), Path("gpuvet"))
