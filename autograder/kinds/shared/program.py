"""A student's code, and what has been learnt from running it."""

import ast
import re
from dataclasses import dataclass, field

from autograder.checks.calls import Error, Frame
from autograder.core import chunks
from autograder.core.messages import Message
from autograder.core.result import SourceLine
from autograder.intake.graft import Code


@dataclass
class Program:
    cells: list[Code]
    modules: dict[str, bytes] = field(default_factory=dict)
    skip: list[tuple[int, int]] = field(default_factory=list)
    wasted: float = 0  # allowances spent on loads that had to be stopped
    stopped: list[Message] = field(default_factory=list)
    problems: list[tuple[list[str], Error]] = field(default_factory=list)  # names left undefined, and why

    def line_at(self, frames: tuple[Frame, ...]) -> SourceLine | None:
        """The innermost of the student's own lines."""
        for cell, line, _ in reversed(frames):
            if 0 <= cell < len(self.cells) and not self.cells[cell].given:
                code, lines = self.cells[cell], self.cells[cell].text.split("\n")
                if 0 < line <= len(lines):
                    place = Message("{cell}, line {line}", cell=code.label, line=line)
                    return SourceLine(place=place, code=lines[line - 1].strip()[:200])
                return SourceLine(place=code.label)
        return None

    def loop_at(self, frames: tuple[Frame, ...]) -> SourceLine | None:
        """The innermost `while`, or else the outermost `for`: the line that was running is mere chance."""
        loops = [
            (isinstance(node, ast.While), Frame(cell, chunk.line + node.lineno, ""))
            for cell, line, _ in frames[-10:]
            if cell < len(self.cells) and len(self.cells[cell].text) <= chunks.MAX_PARSED
            for chunk in chunks.split(self.cells[cell].text)
            for node in ast.walk(chunks.parse(chunk.text) or ast.Pass())
            if isinstance(node, ast.While | ast.For)
            and node.lineno <= line - chunk.line <= (node.end_lineno or 0)
        ]
        whiles = tuple(frame for is_while, frame in loops if is_while)
        return self.line_at(whiles or tuple(frame for _, frame in reversed(loops))) or self.line_at(frames)

    def line_calling(self, function: str, caller: str) -> SourceLine | None:
        """Where the code behind `caller` calls a library's function, or else gives it another name."""
        word, behind = re.escape(function.rpartition(".")[2]), self.code_behind(caller).split("\n")
        lines = [
            (Frame(cell, number, ""), text.partition("#")[0])
            for cell, code in reversed([*enumerate(self.cells)])
            for number, text in enumerate(code.text.split("\n"), 1)
            if text in behind and not code.given
        ]
        own = [(at, text) for at, text in lines if f"def {caller}(" in self.cells[at.cell].text]
        for pattern in (rf"(?<!def )\b{word} *\(", rf"(\.|import .*)\b{word}\b"):
            for frame, text in own + lines:
                if re.search(pattern, text):
                    return self.line_at((frame,))
        return None

    def causes_of(self, error: Error) -> list[Error]:
        """`error`, then the failure that left its name undefined, and so on back."""
        chain = [error]
        while name := chain[-1].undefined:
            named = [why for names, why in self.problems if name in names]
            starred = [why for names, why in self.problems if "*" in names]
            if not (earlier := [why for why in named or starred if why not in chain]):
                break
            chain.append(earlier[-1])
        return chain

    def code_behind(self, name: str) -> str:
        """The statements that define `name`, and those that define whatever these mention."""
        parts = [chunk.text for cell in self.cells for chunk in chunks.split(cell.text)]
        wanted, taken = {name}, []
        while found := [part for part in parts if wanted & chunks.bound_names(part)]:
            taken += found
            parts = [part for part in parts if part not in found]
            wanted = set(re.findall(r"\w+", "\n".join(found)))
        return "\n".join(taken)

    def note_stop(self, note: Message) -> None:
        if note not in self.stopped and len(self.stopped) < 30:
            self.stopped.append(note)
