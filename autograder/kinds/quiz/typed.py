"""Answers that are plain to a person but not to Python, such as `q1 = B` or `q2 = 0,05`.

They are put in quotes before the student's code runs, so that the reader gets what was typed.
"""

import ast
import contextlib
import re
from dataclasses import replace

from autograder.core import chunks
from autograder.core.messages import Message
from autograder.course.master import Master
from autograder.course.questions import Question
from autograder.intake.graft import Code, Work
from autograder.kinds.quiz.reader import UnreadableAnswer, read_answer

_COMMENT = re.compile(r"#.*")
_ASSIGNMENT = re.compile(r"(\s*+)(\w++)[ \t]*+(?::[^=\n]{1,80})?=(?!=)(.*)", re.DOTALL)
_BLANK = re.compile(r"""None|[\s"'.]*|raise NotImplementedError\(\)""")


class Retyper:
    def __init__(self, master: Master, questions: list[Question], work: Work) -> None:
        self._questions = {question.id: question for question in questions}
        self._text_variables: set[str] = set()
        self._quoted: list[str] = []
        self.attempted: set[str] = set()  # the questions for which something was typed
        homes = {cell.released["id"]: cell.name for cell in master.having("answer")}
        # These come first, so that any assignment to the variable wins.
        self.program = [
            Code(Message("the cell of {name}", name=name), self._without_variable(name, piece.text))
            for piece in work.pieces
            if piece.inside and (name := homes.get(piece.anchor))
        ]
        self.program = [code for code in self.program if code.text]
        self.program += [replace(code, text=self._cell(code.text)) for code in work.program]

    @property
    def repairs(self) -> list[Message]:
        note = Message("Python could not take these answers as typed, so they were read as text: {names}.")
        return [note.with_fields(names=list(dict.fromkeys(self._quoted)))] * bool(self._quoted)

    def _without_variable(self, name: str, text: str) -> str:
        """The assignment that was meant by an answer that stands alone in its question's cell."""
        lines = [line.strip() for line in _COMMENT.sub("", text).split("\n")]
        assignments = [(line, _ASSIGNMENT.match(line)) for line in lines]
        if any(found and not _BLANK.fullmatch(found[3]) for _, found in assignments):
            return ""
        typed = " ".join(line for line, found in assignments if not found and not _BLANK.fullmatch(line))
        if not typed or typed == name:
            return ""
        self.attempted.add(name)
        return self._quote(name, typed) if self._is_readable(name, typed) else ""

    def _cell(self, text: str) -> str:
        return "\n".join(self._statement(chunk.text) for chunk in chunks.split(text))

    def _statement(self, text: str) -> str:
        """With as many lines as before, so that an error keeps the student's line number."""
        found = _ASSIGNMENT.match(_COMMENT.sub("", text))
        if not found:
            return text
        name, typed = found[2].lower(), found[3].strip()
        if name not in self._questions:
            if re.search("[\"']", typed):
                self._text_variables.add(found[2])
            return text
        if _BLANK.fullmatch(typed):
            return "\n" * text.count("\n")  # a placeholder must not undo an answer given before it
        self.attempted.add(name)
        if (name == found[2] and self._is_plain(name, typed)) or not self._is_readable(name, typed):
            return text
        before = found[1].count("\n")
        return "\n" * before + self._quote(name, typed) + "\n" * (text.count("\n") - before)

    def _is_plain(self, name: str, typed: str) -> bool:
        """Whether Python makes of it what the student meant."""
        tree = chunks.parse(typed)
        if tree is None or typed.upper() in ('B""', 'F""'):  # to Python, two kinds of empty string
            return False
        nodes = list(ast.walk(tree))
        if names := {node.id for node in nodes if isinstance(node, ast.Name)}:
            return names <= self._text_variables
        misleading = ast.Tuple if self._questions[name].kind == "number" else ast.BinOp | ast.BoolOp
        return not any(isinstance(node, misleading) for node in nodes)

    def _is_readable(self, name: str, typed: str) -> bool:
        question = self._questions[name]
        with contextlib.suppress(UnreadableAnswer):
            return read_answer(typed, question.form, question.letters) is not None
        return False

    def _quote(self, name: str, typed: str) -> str:
        self._quoted.append(name)
        return f"{name} = {typed!r}"
