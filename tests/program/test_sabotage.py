"""bench/sabotage.py, on the toy runtime of tests/conformance/cases/toy."""

import importlib.util
import subprocess
import sys
import unittest

from harness import BUILD, ROOT


def sabotage(*flags):
    runner = BUILD / "sabotage-runner"
    command = [sys.executable, "-B", ROOT / "bench" / "sabotage.py", runner, "--platform", "fake", "--verbose"]
    # Only the case that waits for ever may reach a time limit.
    done = subprocess.run([*command, "--hang-timeout", "60", "--budget", "600", *flags], text=True, capture_output=True)
    assert not done.stderr, done.stderr
    return done.returncode, done.stdout


def lies(output, heading):
    lines = (line.removeprefix(f"{heading} [toy] ") for line in output.splitlines() if line.startswith(heading))
    return dict(line.split(": ", 1) for line in lines)


class Sabotage(unittest.TestCase):
    def test_each_lie_is_told_and_judged(self):
        # In one process, the lie about hipToyClose would otherwise fail all that follow it.
        status, output = sabotage("--jobs", "1", "--calls", "(?!hipToyFinish).*")
        self.assertEqual({lie: how.split(":")[0] for lie, how in lies(output, "noticed").items()}, {
            "hipMemset does nothing": "fail in Toy_Fill",
            "hipToyClose does nothing": "fail in Toy_Close",
            "hipToyGet does nothing": "fail in Toy_Counter",
            "hipToyGet returns a wrong argument 1": "fail in Toy_Counter",
            "hipToyImport does nothing": "fail in Toy_Share",
            "hipToyImport returns a wrong argument 2": "fail in Toy_Share",
            "hipToyLocate does nothing": "crash in Toy_Values",
            "hipToyLocate returns a wrong argument 1": "fail in Toy_Values",
            "hipToyName returns a wrong result": "fail in Toy_Values",
            "hipToyReset does nothing": "fail in Toy_Reset",
            "hipToySet does nothing": "fail in Toy_Counter",
            "hipToySet accepts what it should refuse": "fail in Toy_Counter",
        })
        self.assertEqual({lie: how.split(" (")[0] for lie, how in lies(output, "MISSED").items()}, {
            "hipMemset stops one short": "told in Toy_Fill",
            "hipToyGet returns a wrong argument 2": "told in Toy_Counter",
            "hipToyHint does nothing": "told in Toy_Hint",
            "hipToyMalloc does nothing": "not checked before it could do harm in Toy_Launch",
            "hipToyMalloc returns a wrong argument 1": "not checked before it could do harm in Toy_Launch",
        })
        self.assertEqual(list(lies(output, "unusable")), ["Toy_Broken"])
        self.assertIn("own code (1): hipToyUnused\n", output)
        self.assertIn("Lies noticed: 12 of 17 ", output)
        self.assertIn("Calls with every lie noticed: 6 of 10 ", output)
        self.assertEqual(status, 1)

    def test_chosen_calls_that_are_all_noticed_meet_the_target(self):
        status, output = sabotage("--calls", "hipToySet,hipToyName")
        self.assertIn("Calls with every lie noticed: 2 of 2 ", output)
        self.assertEqual(status, 0)

    def test_a_hang_is_noticed(self):
        _, output = sabotage("--calls", "hipToyFinish", "--hang-timeout", "0.2")
        self.assertEqual(lies(output, "noticed"), {"hipToyFinish does nothing": "hang in Toy_Wait: "})

    def test_what_the_budget_cuts_short_is_not_counted(self):
        status, output = sabotage("--calls", "hipToyFinish", "--budget", "1")
        self.assertIn("out of time", output)
        self.assertIn("Calls with every lie noticed: 0 of 0 ", output)
        self.assertEqual(status, 1)


class Rewriting(unittest.TestCase):
    def rewrite(self, text):
        spec = importlib.util.spec_from_file_location("rewrite", ROOT / "bench" / "sabotage" / "rewrite.py")
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module.rewrite(text, module.list_macros([text]))

    def test_only_calls_are_hooked(self):
        text = '/* hipA() */\nhipError_t hipB(int a);\n#define hipC(x) x\n\tputs("hipD(1)");\n\tmake_hipE(1);\n'
        self.assertEqual(self.rewrite(text), text)

    def test_arguments_are_held_unless_that_would_change_them(self):
        self.assertEqual(
            self.rewrite('#define PAIR 1, 2\n\thipA(&a, 0, PAIR, (s){ 1, 2 }, ",", hipB());'),
            '#define PAIR 1, 2\n\tHOOKED("hipA", HOOK_HOLD_PLACE(1, (&a)) HOOK_HOLD(4, ( (s){ 1, 2 })) HOOK_HOLD(5, ( ",")) '
            'HOOK_HOLD(6, ( HOOKED("hipB", , hipB()))), hipA(hook_1,  0,  PAIR, hook_4, hook_5, hook_6));',
        )
