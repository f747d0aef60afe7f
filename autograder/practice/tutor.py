"""Making the practice calls on a student's function, and choosing what to say about them."""

import contextlib
import json
import types
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from autograder.checks.calls import Call, Reply, Stopped
from autograder.checks.compare import SAME, distance, normalise
from autograder.checks.evidence import argument_name
from autograder.checks.render import render_call
from autograder.core.messages import NOTHING, Message
from autograder.practice.caller import Caller
from autograder.practice.expected import shortfall
from autograder.practice.findings import Finding, explain_error
from autograder.practice.guard import hiding, noting_bans
from autograder.practice.records import Case, Records
from autograder.practice.rules import Broken, Rule, broken_rules, rules_in

LESSON, RULES = "practice/lesson.json", "practice/rules.py"
REPEATS = 4
SHORT_CALL = 300  # characters

_BANNED = Message("The text above the exercise says what to use instead.")
_UNSTEADY = Message(
    "Look for random numbers that do not come from the seed, or a global variable that changes."
)
_VARIABLE = Message(
    "`{variable}` is a variable of the lesson. It exists in your notebook, but not during grading, where the "
    "inputs are different. Compute the result from the function's arguments."
)


def records_file(exercise: str) -> str:
    return f"practice/exercises/{exercise}.json"


class Tutor:
    """For one lesson, from the files that its notebook carries."""

    def __init__(self, files: dict[str, bytes]) -> None:
        self._files, self._lesson = files, json.loads(files[LESSON])

    @cached_property
    def _rules(self) -> dict[str, list[Rule]]:
        return rules_in(self._files.get(RULES, b"").decode())

    def knows(self, name: str) -> bool:
        return records_file(name) in self._files

    def records(self, name: str) -> Records:
        return Records(name, json.loads(self._files[records_file(name)]))

    def examine(self, name: str, caller: Caller) -> Finding | None:
        finding = self._examine(name, caller)
        earlier = self._lesson["exercises"][: self._lesson["exercises"].index(name)]
        used = _reached_from(name, caller.namespace) if finding else set()
        for helper in earlier:
            if helper in used and self.knows(helper) and (theirs := self._examine(helper, caller)):
                clause = Message(
                    "it calls {helper}, which fails its own check. Mend {helper} first: {clause}",
                    helper=helper,
                    clause=theirs.clause,
                )
                return replace(theirs, clause=clause)
        return finding

    def _examine(self, name: str, caller: Caller) -> Finding | None:
        records, lesson, namespace = self.records(name), self._lesson, caller.namespace
        caller.log.clear()
        caller.memory = {id(case.call): case.memory for case in records.cases if case.memory}
        with (
            hiding(namespace, lesson["variables"], lesson["statements"]),
            noting_bans(namespace, records.bans, lesson["off_limits"]) as banned,
            np.errstate(all="ignore"),
        ):
            replies = [caller.call(case.call) for case in records.cases]
            broken = broken_rules(self._rules.get(name, []), caller, namespace)
            for function, stack in banned.items():
                clause = Message("it calls {function}, which this exercise does not allow{where}")
                where = caller.where(caller.frames(stack))
                return Finding(
                    clause.with_fields(function=function, where=where), names=[("banned_call", _BANNED)]
                )
            for error in (reply.error for _, reply in caller.log if reply.error):
                if error.undefined in lesson["variables"] and "UnboundLocalError" not in error.kinds:
                    clause = Message("it uses `{variable}`, which is not one of its arguments{where}")
                    return Finding(
                        clause.with_fields(variable=error.undefined, where=caller.where(error.frames)),
                        names=[("lesson_variable", _VARIABLE.with_fields(variable=error.undefined))],
                    )
            return _Round(records, caller, replies, broken).finding()


class _Round:
    """The replies of one function to all its practice calls."""

    def __init__(self, records: Records, caller: Caller, replies: list[Reply], broken: list[Broken]) -> None:
        self._records, self._caller, self._replies, self._broken = records, caller, replies, broken
        found = (self._judge(*pair) for pair in zip(records.cases, replies, strict=True))
        self._failures = [(case, one) for case, one in zip(records.cases, found, strict=True) if one]

    def finding(self) -> Finding | None:
        changed = self._changed_argument()
        if not (self._failures or self._broken or changed):
            return None
        names = self._names()
        if changed and all(one.reply and one.reply.error for _, one in self._failures) and not self._broken:
            finding = changed  # writing into an array of ints also raises
        elif self._failures:
            finding = self._clearest(names)
        else:
            finding = self._of_a_rule(self._broken[0])
        return replace(finding, names=names or finding.names)

    def _judge(self, case: Case, reply: Reply) -> Finding | None:
        right: Reply | None = case.right
        if wanted := case.right.error:
            is_right = reply.error and wanted.kinds[0] in reply.error.kinds
            clause = NOTHING if is_right else Message("it should raise {error}", error=wanted.kinds[0])
        elif reply.error:
            clause = explain_error(reply.error, self._caller.where(reply.error.frames))
        else:
            clause = shortfall(reply.value, case.right.value, case.demand)
            if not clause and case.twin is not None and _differ(reply, twin := self._replies[case.twin]):
                if any(_differ(reply, self._caller.call(case.call)) for _ in range(REPEATS)):
                    clause = Message("the same call gives different results")
                    return Finding(clause, call=case.call, names=[("not_repeatable", _UNSTEADY)])
                clause = Message("the same values in another type give another result")
                right = twin
            if not clause and case.no_overflow and reply.overflowed:
                clause = Message("it gave the warning '{text}'", text=_overflow_in(reply))
        if right is case.right and self._records.is_random:
            right = None
        return Finding(clause, self._records.titles[case.test], case.call, reply, right) if clause else None

    def _clearest(self, names: list[tuple[str, Message]]) -> Finding:
        """A short call, of an early property that the named mistake is known to break."""
        known = self._records.mistakes
        tests = {test for name, _ in names if name in known for test in known[name]["tests"]}

        def rank(failure: tuple[Case, Finding]) -> tuple[bool, bool, int, int]:
            case = failure[0]
            size = 10 * SHORT_CALL if case.memory else len(render_call(case.call))
            return case.test not in tests, size > SHORT_CALL, case.test, size

        return min(self._failures, key=rank)[1]

    def _of_a_rule(self, broken: Broken) -> Finding:
        if not broken.history:
            return Finding(broken.message, broken.title)
        call, reply = broken.history[-1]
        raised = reply.error and explain_error(reply.error, self._caller.where(reply.error.frames))
        shown: Call | None = call if _can_be_typed(call) else None
        return Finding(broken.message or raised or NOTHING, broken.title, shown, reply)

    def _changed_argument(self) -> Finding | None:
        calls = [(call, reply) for call, reply in self._caller.log if reply.changed]
        if not calls:
            return None
        call, reply = min(calls, key=lambda pair: len(render_call(pair[0])))
        name = argument_name(self._records.signature, call, reply.changed[0])
        hint = Message("`a += b`, `a[i] = b` and `a.sort()` write into the argument itself: work on a copy.")
        clause = Message("it changes the caller's `{name}`", name=name)
        return Finding(
            clause,
            Message("The arguments are left as they were."),
            call,
            names=[("changed_argument", hint)],
            changed=(reply.changed[0], name),
        )

    def _names(self) -> list[tuple[str, Message]]:
        records, names = self._records, []
        if records.cases and not records.is_random:
            places, seen = [], dict.fromkeys(range(len(records.titles)), 0)
            failing = {id(case) for case, _ in self._failures}
            for case in records.cases:
                if id(case) in failing:
                    places.append((case.test, range(seen[case.test], seen[case.test] + 1)))
                seen[case.test] += 1
            with contextlib.suppress(Stopped):
                names = records.diagnostician().diagnose(self._caller, places).names
            self._caller.watchdog.restart()
            if len(pair := records.pair_behind(self._replies)) > len(records.mistakes.keys() & dict(names)):
                changed = [named for named in names if named[0] == "changed_argument"]
                names = [(name, Message(records.mistakes[name]["hint"])) for name in pair] + changed
        marks = [broken.mark for broken in self._broken]
        if marks and not names and (records.is_random or not self._failures):
            names = records.breaking(marks)
        return names


def _differ(reply: Reply, twin: Reply) -> bool:
    return not twin.error and distance(normalise(reply.value), normalise(twin.value)) > SAME


def _overflow_in(reply: Reply) -> str:
    return next(warning for warning in reply.warnings if "overflow" in warning)


def _can_be_typed(call: Call) -> bool:
    return not any(isinstance(value, types.FunctionType) for value in call.values)


def _reached_from(name: str, namespace: dict[str, Any]) -> set[str]:
    """The functions of the notebook that this one mentions, and those that they mention."""

    def codes_of(value: Any) -> list[types.CodeType]:
        functions = vars(value).values() if isinstance(value, type) else [value]
        return [
            f.__code__ for f in functions if isinstance(f, types.FunctionType) and f.__globals__ is namespace
        ]

    reached, codes = {name}, codes_of(namespace.get(name))
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, types.CodeType)]
        for other in set(code.co_names) - reached:
            if found := codes_of(namespace.get(other)):
                reached.add(other)
                codes += found
    return reached
