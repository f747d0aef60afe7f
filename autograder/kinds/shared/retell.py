"""Prose and code in another language, text by text. The same walk lists the texts for a translator."""

import ast
import inspect
import io
import json
import re
import textwrap
import tokenize
from collections.abc import Collection, Iterator

from autograder.core import chunks
from autograder.core.messages import ENGLISH, Language
from autograder.course.translations import CODE, FIELD, FORMULA

Edit = tuple[tuple[int, int], tuple[int, int], str]  # from and to (line, column), and the new text
_WIDTH = 110
# What opens a heading, a rubric's item, a quiz's option or a list's item.
_OPENING = r"#+ +|[-*] +[-+−]?[\d.,]+ points?: +|- \*\*[A-E]\.\*\* +|[-*] +|(?P<numbered>\d+)\. +"
_BLOCK = re.compile(
    r"^```.*?^```$|^[#*_ ]*Rubric[*_: ]*$"
    rf"|^(?P<opening> *(?:{_OPENING})|)"
    r"(?P<text>(?<=# )[^\n]+|[^\n]+(?:\n(?! *(?:[-*] |#+ |(?(numbered)\d+|1)\. |```|$))[^\n]+)*)",
    re.MULTILINE | re.DOTALL,
)
_NOT_PROSE = re.compile(r"### (BEGIN|END) SOLUTION|# *(type|noqa|fmt)\b")
_LABELS = {"label", "title", "xlabel", "ylabel", "zlabel"}
_OPTIONS = {"loc", "textcoords", "xycoords"}  # Matplotlib's, whose values are English phrases
_LABELLING = re.compile(r"set_(\w*label|title)|[xy]label|title|sup(title|[xy]label)|annotate|text|print")


class Listener(Language):
    """Changes nothing, and notes each text that it is asked for, with the `place` that it is in."""

    def __init__(self) -> None:
        super().__init__()
        self.place, self.heard = "", list[tuple[str, str]]()

    def gettext(self, message: str) -> str:
        self.heard.append((message, self.place))
        return message


def has_words(text: str) -> bool:
    return bool(re.search(r"(?<![\w.\\])[A-Za-z]{2,}(?![\w(\[])", text))


def is_phrase(text: str) -> bool:
    """A lone word in code may be a key or an option, and so may not be translated."""
    bare = FIELD.sub(lambda field: " ".join(re.findall(r"(?<!\[)'([^'\[\]]*)'", field[0])) or "0", text)
    is_code = re.match(r"lambda\b|[a-z, ]+->", text)
    return " " in text and has_words(FORMULA.sub("", bare)) and not is_code


def retell_markdown(text: str, language: Language) -> str:
    """Each paragraph, heading and item of a list is one text, however its lines are broken."""

    def retold(block: re.Match[str]) -> str:
        key = block["text"] or ""
        key = key if key.startswith("|") else " ".join(key.split())
        bare = CODE.sub("", re.sub(r"\{\{\w+\}\}", "", key))
        if not has_words(FORMULA.sub("", bare)) and not re.search(r"\d\.\d|\\text\{", bare):
            return block[0]
        new = language.gettext(key)
        return block[0] if new == key else block["opening"] + new

    return _BLOCK.sub(retold, text)


def retell_code(code: str, language: Language, words: Collection[str] | None = None) -> str:
    """Docstrings and comments. With `words`, also the phrases, the figures' labels and those words.

    Code that decides a grade is given no `words`, so that it does the same in every language.
    """
    if (tree := chunks.parse(code)) is None:
        return code
    lines = code.split("\n")
    edits = [*_strings(tree, lines, language, words), *_comments(code, language)]
    for (first, start), (last, end), new in sorted(edits, reverse=True):
        lines[first - 1 : last] = [lines[first - 1][:start] + new + lines[last - 1][end:]]
    return "\n".join(lines)


def retell_file(name: str, content: bytes, language: Language, words: Collection[str]) -> bytes:
    """One that is released beside a notebook."""
    if language is ENGLISH or not name.endswith((".py", ".md")):
        return content
    text = content.decode(errors="surrogateescape").replace("\r\n", "\n")
    new = retell_code(text, language, words) if name.endswith(".py") else retell_markdown(text, language)
    return content if new == text else new.encode(errors="surrogateescape")


def _comments(code: str, language: Language) -> Iterator[Edit]:
    """Comments on lines of their own that follow each other are one text."""
    runs: list[list[tokenize.TokenInfo]] = []
    for token in tokenize.generate_tokens(io.StringIO(code).readline):
        if token.type == tokenize.COMMENT and not _NOT_PROSE.match(token.string):
            last = runs[-1][-1] if runs else None
            if last and last.start == (token.start[0] - 1, token.start[1]) and _is_alone(last):
                runs[-1].append(token)
            else:
                runs.append([token])
    for run in runs:
        key = " ".join(word for token in run for word in token.string.lstrip("#").split())
        if has_words(key) and (new := language.gettext(key)) != key:
            indent = run[0].start[1]
            whole = not _is_alone(run[0]) or key.startswith("@")
            parts = textwrap.wrap(new, 10_000 if whole else _WIDTH - indent, break_on_hyphens=False)
            yield run[0].start, run[-1].end, "# " + f"\n{' ' * indent}# ".join(parts)


def _is_alone(comment: tokenize.TokenInfo) -> bool:
    return comment.line.lstrip().startswith("#")


def _strings(
    tree: ast.Module, lines: list[str], language: Language, words: Collection[str] | None
) -> Iterator[Edit]:
    def place(line: int | None, offset: int | None) -> tuple[int, int]:
        assert line
        return line, len(lines[line - 1].encode()[:offset].decode())  # the tree counts bytes

    for node, parent in literals(tree):
        key = template_of(node)
        if isinstance(parent, ast.Expr) and isinstance(node, ast.Constant):
            key = inspect.cleandoc(key)
            new = language.gettext(key)
            body = new.replace("\\", "\\\\").replace('"""', r"\"\"\"") + "\n" * ("\n" in new)
            source = textwrap.indent(
                f'"""{body}{" " * body.endswith(chr(34))}"""', " " * node.col_offset
            ).lstrip()
        elif isinstance(parent, ast.keyword) and parent.arg in _OPTIONS:
            continue
        elif words is not None and (key in words or is_phrase(key) or _is_label(key, parent)):
            new = language.gettext(key)
            source = "f" * isinstance(node, ast.JoinedStr) + json.dumps(new, ensure_ascii=False)
        else:
            continue
        if new != key and chunks.parse(source):
            yield place(node.lineno, node.col_offset), place(node.end_lineno, node.end_col_offset), source


def _is_label(text: str, parent: ast.AST) -> bool:
    is_keyword = isinstance(parent, ast.keyword) and parent.arg in _LABELS
    called = ast.unparse(parent.func).rpartition(".")[2] if isinstance(parent, ast.Call) else ""
    return bool(is_keyword or _LABELLING.fullmatch(called)) and has_words(
        FIELD.sub("", FORMULA.sub("", text))
    )


def literals(parent: ast.AST) -> Iterator[tuple[ast.Constant | ast.JoinedStr, ast.AST]]:
    """The strings in a tree, each with the node that holds it. An f-string is one string."""
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.JoinedStr) or (
            isinstance(node, ast.Constant) and isinstance(node.value, str)
        ):
            yield node, parent
        else:
            yield from literals(node)


def template_of(node: ast.expr) -> str:
    """A string's value, or what stands between an f-string's quotes."""
    match node:
        case ast.JoinedStr(values=parts):
            return "".join(
                re.sub(r"[{}]", r"\g<0>\g<0>", template_of(p))
                if isinstance(p, ast.Constant)
                else template_of(p)
                for p in parts
            )
        case ast.FormattedValue(value=value, conversion=conversion, format_spec=form):
            conversion_mark = f"!{chr(conversion)}" if conversion > 0 else ""
            return f"{{{ast.unparse(value)}{conversion_mark}{':' + template_of(form) if form else ''}}}"
    return str(ast.literal_eval(node))
