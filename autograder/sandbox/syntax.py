"""Parsing the syntax of Python 3.12 to 3.14 on an older Python, by rewriting it with the same meaning."""

import ast
import re

_TOKEN = re.compile(r"""#.*|(?P<prefix>\w*)(?P<quote>\"{3}|'{3}|["'])|\w+|!=|[\s\S]""")
_TYPE_PARAMETERS = r"\[(?:[^][]|\[(?:[^][]|\[[^][]*\])*\])+\]"
# Type parameters and aliases serve only annotations, which the sandbox never evaluates.
_REWRITES = (
    (rf"(?m)^([ \t]*(?:(?:async +)?def|class) +\w+) *{_TYPE_PARAMETERS}", r"\1"),
    (rf"(?m)^([ \t]*)type +(\w+) *(?:{_TYPE_PARAMETERS})? *=", r"\1\2 = lambda:"),
    (r"(?m)^([ \t]*except\*? +)([\w.]+(?: *, *[\w.]+)+) *:", r"\1(\2):"),
)
_FIELD = "_field_of_an_f_string_{}"


class NewerSyntax(SyntaxError):
    """Valid in a later Python, and with no equal in this one."""


def parse(source: str) -> ast.Module:
    """A mistake raises this Python's own error, unless that would point at newer syntax."""
    try:
        return ast.parse(source)
    except SyntaxError as error:
        try:
            rewriter = _Rewriter(source)
            text = rewriter.code(until="")
        except (SyntaxError, RecursionError):
            raise error from None
        for pattern, replacement in _REWRITES:
            text = re.sub(pattern, replacement, text)
        tree: ast.Module = rewriter.visit(ast.parse(text))
        if rewriter.has_templates:
            raise NewerSyntax(error.msg, error.args[1]) from None
        return tree


class _Rewriter(ast.NodeTransformer):
    """Since 3.12 a field of an f-string may hold any code. Each is parsed apart, under a name."""

    def __init__(self, source: str) -> None:
        self._source, self._at = source, 0
        self._fields: dict[str, ast.expr] = {}
        self.has_templates = False

    def code(self, until: str) -> str:
        """Up to one of the characters of `until`, outside brackets and strings."""
        parts, depth = [], 0
        while token := _TOKEN.match(self._source, self._at):
            if not depth and token[0] in set(until):
                break
            self._at = token.end()
            depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
            parts.append(self._string(token["prefix"], token["quote"]) if token["quote"] else token[0])
        return "".join(parts)

    def _string(self, prefix: str, quote: str) -> str:
        if is_template := prefix.lower() in ("t", "rt", "tr"):
            self.has_templates, prefix = True, prefix.lower().replace("t", "f")
        has_fields = is_template or prefix.lower() in ("f", "rf", "fr")
        named = "" if "r" in prefix.lower() else r"\\N\{[^}]*\}|"
        literal = re.compile(named + r"\\[^{}]|\{\{|[\s\S]")
        parts = [prefix, quote]
        while not self._take(quote):
            part = self._next(literal)
            if part == "\n" and len(quote) == 1:
                raise SyntaxError
            parts.append(self._field() if has_fields and part == "{" else part)
        return "".join([*parts, quote])

    def _field(self) -> str:
        start = self._at
        code = self.code(until="}:!")
        written, label = self._source[start : self._at], ""
        ending = self._next(re.compile(r"(?:![rsa]\s*)?")).strip()
        if self._take(":"):
            ending += ":"
            while (part := self._next(re.compile("."))) != "}":
                ending += self._field() if part == "{" else part
        elif not self._take("}"):
            raise SyntaxError
        if code.rstrip().endswith("="):
            code, ending = code.rstrip()[:-1], ending or "!r"
            label = f"{{{self._name(ast.Constant(written))}}}"
        if not code.strip():
            raise SyntaxError
        return f"{label}{{{self._name(ast.parse(f'({code}{chr(10)})', mode='eval').body)}{ending}}}"

    def _name(self, node: ast.expr) -> str:
        name = _FIELD.format(len(self._fields))
        self._fields[name] = node
        return name

    def _take(self, text: str) -> bool:
        found = self._source.startswith(text, self._at)
        self._at += len(text) * found
        return found

    def _next(self, pattern: re.Pattern[str]) -> str:
        if not (found := pattern.match(self._source, self._at)):
            raise SyntaxError
        self._at = found.end()
        return found[0]

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id not in self._fields:
            return node
        field: ast.AST = self.visit(self._fields[node.id])
        for part in ast.walk(field):
            ast.copy_location(part, node)
        return field
