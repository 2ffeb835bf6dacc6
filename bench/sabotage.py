#!/usr/bin/env python3
"""Makes each runtime call that the conformance cases declare lie, and lists the lies that none notices.

It needs the build's target `sabotage`, and a GPU that is otherwise idle. It never runs a hazardous
case. Exits 1 if fewer than 95% of the calls are noticed, or if the time ran out.
"""

import argparse
import json
import os
import re
import select
import signal
import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any, TypeVar

LEAST_SHARE = 0.95
# For a new process, and for a case whose time is not known yet, beyond the hang timeout.
START_UP_S = 12.0

# Their whole work is their status, so a success that the runtime would have given is no lie.
STATUS_QUERIES = re.compile(r"hip(StreamQuery|EventQuery|(Ext)?GetLastError|PeekAtLastError)")
# Their pointers lead to data, which may arrive at any time, and not to outputs.
TRANSFERS = re.compile(r"hip(Drv)?Mem(cpy|set).*|hipStream(Write|Wait)Value.*")
# The argument, from 1, that counts a transfer's bytes, elements or rows.
EXTENT_SLOTS = {
    r"hipMemcpy(|WithStream|[HD]to[HD]|(To|From)Symbol)(Async)?|hipMemset(D\d+)?(Async)?": 3,
    r"hipMemcpyPeer(Async)?|hipMemset2D(Async)?": 5,
    r"hipMemcpy2D(Async)?": 6,
    r"hipMemcpy2D(To|From)Array(Async)?": 7,
}
# If these do nothing, a kernel gets an address or an object that is not there.
ENABLERS = re.compile(
    r"hip(MemMap|Mem(Pool)?SetAccess|HostRegister|\w+EnablePeerAccess|SetupArgument|BindTexture.*"
    r"|Create(Texture|Surface)Object|TexObjectCreate)"
)
# Without it, even a copy faults the GPU.
INDISPENSABLE = "hipMemMapArrayAsync"
# These wait with no time limit, so nothing that would release them may lie.
ENDLESS_WAITS = re.compile(r"hipStream(WaitValue(32|64)|BatchMemOp)")
# A hooked call, as a failed check quotes it.
HOOK_TEXT = re.compile(r'HOOKED\("(\w+)".*?, \1\([^)]*\)\)')

Item = TypeVar("Item")


class Kind(IntEnum):
    """As enum lie in trial.h."""

    NONE = 0
    NOTHING = 1
    WRONG = 2
    SHORT = 3
    ACCEPT = 4


@dataclass
class Outcome:
    verdict: str  # A step's, or "stopped", "crash" or "hang".
    message: str = ""
    made: list[str] = field(default_factory=list)
    records: dict[str, dict[str, Any]] = field(default_factory=dict)
    partner_records: dict[str, dict[str, Any]] | None = None  # Of the case's second process.
    was_told: bool = False
    seconds: float = 0


@dataclass(eq=False)
class Case:
    index: int
    name: str
    area: str
    calls: list[str]
    needs_own_worker: bool
    is_hazardous: bool
    honest: Outcome = field(default_factory=lambda: Outcome("not run"))

    @property
    def reads_free_memory(self) -> bool:
        return "hipMemGetInfo" in self.honest.made

    @property
    def needs_new_process(self) -> bool:
        """A failure leaves a second process behind."""
        return self.needs_own_worker or self.honest.partner_records is not None

    @property
    def endless_waits(self) -> set[str]:
        return set(filter(ENDLESS_WAITS.fullmatch, self.honest.made))


@dataclass
class Lie:
    call: str
    kind: Kind
    slot: int = 0
    stops_launches: bool = False
    untried: list[Case] = field(default_factory=list)
    told: list[tuple[Case, Outcome]] = field(default_factory=list)

    @property
    def is_noticed(self) -> bool:
        return any(outcome.verdict in ("fail", "error", "crash", "hang") for _, outcome in self.told)

    def __str__(self) -> str:
        output = f"argument {self.slot}" if self.slot else "result"
        words = {
            Kind.NOTHING: "does nothing",
            Kind.WRONG: f"returns a wrong {output}",
            Kind.SHORT: "stops one short",
            Kind.ACCEPT: "accepts what it should refuse",
        }
        return f"{self.call} {words[self.kind]}"


class OutOfTime(Exception):
    pass


class Runner:
    """A sabotage-runner process, which is replaced whenever it may no longer be sound."""

    def __init__(self, command: list[str], deadline: float, hang_s: float) -> None:
        self.command, self.deadline, self.hang_s = command, deadline, hang_s
        self.process: subprocess.Popen[bytes] | None = None
        self.link = socket.socket(socket.AF_UNIX)
        self.unread = b""
        self.is_fresh = True
        self.starts = 0
        self.start_up_s = hang_s + START_UP_S

    def start(self) -> list[Case]:
        self.link.close()
        self.link, far_end = socket.socketpair()
        with far_end:
            self.process = subprocess.Popen(
                self.command, stdin=far_end, stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT, start_new_session=True
            )
        self.starts += 1
        listing = self.read(time.monotonic() + self.start_up_s)
        if not isinstance(listing, list):
            sys.exit(f"{self.command[0]}: {listing.get('problem') or listing['verdict']}")
        return [Case(**fields) for fields in listing]

    def stop(self) -> None:
        if self.process:
            with self.process:
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process, self.unread, self.is_fresh = None, b"", True

    def read(self, limit: float) -> Any:
        while b"\n" not in self.unread:
            left_s = min(limit, self.deadline) - time.monotonic()
            if not select.select([self.link], [], [], max(left_s, 0))[0]:
                if self.deadline < limit:
                    raise OutOfTime
                return {"verdict": "hang"}
            more = b""
            with suppress(ConnectionError):
                more = self.link.recv(1 << 16)
            if not more:
                return {"verdict": "crash"}
            self.unread += more
        line, self.unread = self.unread.split(b"\n", 1)
        return json.loads(line)

    def run(self, case: Case, lie: Lie, honest: Outcome) -> Outcome:
        if time.monotonic() > self.deadline:
            raise OutOfTime
        if case.needs_new_process and not self.is_fresh:
            self.stop()
        if not self.process:
            self.start()
        request = {
            "case": case.index,
            "call": lie.call,
            "lie": lie.kind,
            "slot": lie.slot,
            "statuses": honest.records.get(lie.call, {}).get("statuses", ""),
            "partner_statuses": (honest.partner_records or {}).get(lie.call, {}).get("statuses", ""),
            "stops_launches": lie.stops_launches,
        }
        start = time.monotonic()
        # The first case of a process also opens the device.
        is_timed = honest.seconds and not self.is_fresh
        patience_s = self.hang_s + 10 * honest.seconds
        with suppress(ConnectionError):
            self.link.sendall(json.dumps(request).encode() + b"\n")
        reply = self.read(start + (patience_s if is_timed else self.start_up_s))
        while "verdict" not in reply:
            reply |= self.read(time.monotonic() + patience_s if lie.kind else start + self.start_up_s)
        outcome = Outcome(**reply, seconds=time.monotonic() - start)
        outcome.message = HOOK_TEXT.sub(r"\1(...)", outcome.message)
        self.is_fresh = False
        is_left_waiting = case.endless_waits and outcome.verdict != "pass"
        if outcome.verdict in ("crash", "hang") or case.needs_new_process or is_left_waiting:
            self.stop()
        return outcome

    def run_honestly(self, case: Case) -> Outcome:
        """What does not pass gets another try in a new process, as earlier lies may be to blame."""
        while True:
            was_fresh = self.is_fresh
            outcome = self.run(case, Lie("", Kind.NONE), case.honest)
            if outcome.verdict in ("pass", "skip"):
                return outcome
            self.stop()
            if was_fresh or (outcome.verdict == "hang" and not case.honest.seconds):
                return outcome


def survey(runner: Runner, case: Case) -> None:
    case.honest = runner.run_honestly(case)


def tell(runner: Runner, lie: Lie, case: Case) -> Outcome:
    """Directly after an honest run in the same process, so that nothing else explains a failure."""
    honest = case.honest if case.needs_new_process else runner.run_honestly(case)
    return runner.run(case, lie, honest) if honest.verdict == "pass" else Outcome("not run")


def try_lie(runner: Runner, lie: Lie, is_alone: bool) -> None:
    """Other processes change the free memory, so a case that reads it waits until it is alone."""
    while lie.untried and not lie.is_noticed and (is_alone or not lie.untried[0].reads_free_memory):
        case = lie.untried[0]
        outcome = tell(runner, lie, case)
        # The time limit is short, and a process that earlier lies have burdened can be slow.
        if outcome.verdict == "hang":
            outcome = tell(runner, lie, case)
        if outcome.was_told:
            lie.told.append((case, outcome))
        lie.untried.pop(0)


def possible_lies(call: str, record: dict[str, Any]) -> list[tuple[Kind, int]]:
    lies = []
    if "+" in record["statuses"] and not STATUS_QUERIES.fullmatch(call) and call != INDISPENSABLE:
        lies.append((Kind.NOTHING, 0))
        lies += [(Kind.SHORT, slot) for calls, slot in EXTENT_SLOTS.items() if re.fullmatch(calls, call)]
    if not TRANSFERS.fullmatch(call):
        outputs = record["outputs"]
        lies += [(Kind.WRONG, slot) for slot in range(outputs.bit_length()) if outputs >> slot & 1]
    if "-" in record["statuses"]:
        lies.append((Kind.ACCEPT, 0))
    return lies


def plan_lies(cases: list[Case], calls: set[str]) -> list[Lie]:
    """Each lie that the honest runs show an occasion for, with its cheapest cases first."""
    lies: dict[tuple[str, Kind, int], Lie] = {}
    risky = set(filter(ENABLERS.fullmatch, calls))
    for case in sorted(cases, key=lambda c: (c.reads_free_memory, c.needs_new_process, c.honest.seconds)):
        for call, record in [*case.honest.records.items(), *(case.honest.partner_records or {}).items()]:
            if call not in calls or case.honest.verdict != "pass" or case.endless_waits - {call}:
                continue
            if record["has_data"] and not TRANSFERS.fullmatch(call):
                risky.add(call)
            for kind, slot in possible_lies(call, record):
                untried = lies.setdefault((call, kind, slot), Lie(call, kind, slot)).untried
                if case not in untried:
                    untried.append(case)
    for lie in lies.values():
        lie.stops_launches = lie.call in risky
    return [lies[key] for key in sorted(lies)]


class Crew:
    """Runners, each with a thread that lasts as long as it does."""

    def __init__(self, runners: list[Runner]) -> None:
        self.runners = runners
        self.threads = [ThreadPoolExecutor(1) for _ in runners]

    def share(self, work: Callable[[Runner, Item], None], items: Iterable[Item], count: int = 0) -> None:
        """With a count, the other runners' processes end first."""
        queue, lock = iter(items), threading.Lock()

        def serve(runner: Runner) -> None:
            while True:
                with lock:
                    item = next(queue, None)
                if item is None:
                    return
                work(runner, item)

        count = count or len(self.runners)
        self.stop(count)
        jobs = [thread.submit(serve, runner) for thread, runner in zip(self.threads[:count], self.runners)]
        problems = [problem for job in jobs if (problem := job.exception())]
        if problems:
            raise problems[0]

    def stop(self, first: int = 0) -> None:
        pairs = zip(self.threads[first:], self.runners[first:])
        for job in [thread.submit(runner.stop) for thread, runner in pairs]:
            job.result()


def explain(lie: Lie) -> str:
    stopped = [f"{case.name} ({outcome.message.split(': ')[1]})" for case, outcome in lie.told if outcome.verdict == "stopped"]
    if stopped:
        return f"not checked before it could do harm in {stopped[0]}"
    names = [case.name + (" (skips)" if outcome.verdict == "skip" else "") for case, outcome in lie.told]
    return f"told in {', '.join(names[:3])}{f' and {len(names) - 3} more' if len(names) > 3 else ''}"


def share_of(part: int, whole: int) -> str:
    return f"{part} of {whole} ({100 * part / max(whole, 1):.1f}%)"


def list_calls(heading: str, calls: Iterable[str]) -> None:
    if names := sorted(calls):
        print(f"{heading} ({len(names)}): {' '.join(names)}")


def report(cases: list[Case], calls: set[str], lies: list[Lie], is_verbose: bool) -> bool:
    unfinished = {lie.call for lie in lies if lie.untried and not lie.is_noticed}
    unfinished |= {call for case in cases if case.honest.verdict == "not run" for call in case.calls} & calls
    told = [lie for lie in lies if lie.is_noticed or (lie.told and not lie.untried)]
    noticed = [lie for lie in told if lie.is_noticed]
    missed = [lie for lie in told if not lie.is_noticed]
    sabotaged = {lie.call for lie in told} - unfinished
    clean = sabotaged - {lie.call for lie in missed}
    passing = {call for case in cases if case.honest.verdict == "pass" for call in case.calls}

    for case in cases:
        if case.honest.verdict not in ("pass", "skip", "not run"):
            print(f"unusable [{case.area}] {case.name}: {case.honest.verdict} with no lie: {case.honest.message}")
    for lie in noticed if is_verbose else []:
        case, outcome = lie.told[-1]
        print(f"noticed [{case.area}] {lie}: {outcome.verdict} in {case.name}: {outcome.message}")
    for lie in sorted(missed, key=lambda lie: lie.told[0][0].area):
        print(f"MISSED [{lie.told[0][0].area}] {lie}: {explain(lie)}")
    list_calls("Not finished in time", unfinished)
    list_calls("Declared by no case that passes here", calls - passing - unfinished)
    list_calls("Declared, but with no occasion to lie in the cases' own code", (calls & passing) - sabotaged - unfinished)
    worked = {lie.call for lie in told if lie.kind != Kind.ACCEPT} | set(filter(STATUS_QUERIES.fullmatch, calls))
    list_calls("Sabotaged only in their refusals", sabotaged - worked)
    for kind in sorted({lie.kind for lie in told}):
        counts = [sum(lie.kind == kind for lie in each) for each in (noticed, told)]
        print(f"Lies of the kind '{kind.name.lower()}' noticed: {share_of(*counts)}")
    ways = Counter(lie.told[-1][1].verdict for lie in noticed)
    print(f"Lies noticed: {share_of(len(noticed), len(told))}; "
          + ", ".join(f"{count} by {way}" for way, count in ways.most_common()))
    print(f"Calls with any lie noticed: {share_of(len(sabotaged & {lie.call for lie in noticed}), len(sabotaged))}")
    print(f"Calls with every lie noticed: {share_of(len(clean), len(sabotaged))}")
    return bool(sabotaged) and not unfinished and len(clean) >= LEAST_SHARE * len(sabotaged)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runner", type=Path, help="the build's sabotage-runner")
    parser.add_argument("--platform", default="nvidia")
    parser.add_argument("--device", type=int, default=0, help="the runtime's ordinal")
    parser.add_argument("--calls", default=".*", help="names or patterns, with commas between")
    parser.add_argument("--cases", default="", help="a pattern that the names of the cases must contain")
    parser.add_argument("--jobs", type=int, default=4, help="processes that share the GPU")
    parser.add_argument("--budget", type=float, default=90, help="seconds after which it reports what it has")
    parser.add_argument("--hang-timeout", type=float, default=2, help="seconds beyond ten times a case's own")
    parser.add_argument("--verbose", action="store_true", help="also say how each lie was noticed")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    start = time.monotonic()
    command = [str(options.runner.resolve()), options.platform, str(options.device)]
    crew = Crew([Runner(command, start + options.budget, options.hang_timeout) for _ in range(options.jobs)])
    chosen = re.compile(options.calls.replace(",", "|"))
    cases: list[Case] = []
    calls: set[str] = set()
    lies: list[Lie] = []
    times = []

    def stage(name: str, work: Callable[[Runner, Item], None], items: Iterable[Item], count: int = 0) -> None:
        crew.share(work, items, count)
        times.append(f"{name} by {time.monotonic() - start:.1f} s")

    try:
        listed = [case for case in crew.runners[0].start() if re.search(options.cases, case.name)]
        calls = {call for case in listed for call in case.calls if chosen.fullmatch(call)}
        cases = [case for case in listed if calls.intersection(case.calls) and not case.is_hazardous]
        stage("honest runs", survey, cases)
        disturbed = [case for case in cases if case.reads_free_memory and case.honest.verdict != "pass"]
        if disturbed:
            stage("those that need the GPU alone", survey, disturbed, 1)
        lies = plan_lies(cases, calls)
        stage("lies", lambda runner, lie: try_lie(runner, lie, False), lies)
        stage("lies that need the GPU alone", lambda runner, lie: try_lie(runner, lie, True), lies, 1)
    except OutOfTime:
        lies = lies or plan_lies(cases, calls)
        times.append(f"out of time at {options.budget:g} s")
    finally:
        crew.stop()
    is_met = report(cases, calls, lies, options.verbose)
    print(f"{len(cases)} cases in {sum(runner.starts for runner in crew.runners)} processes: {', '.join(times)}")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
