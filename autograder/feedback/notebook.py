"""A student's page as a notebook, for Canvas. It is made from the page, so the two say the same.

Jupyter and Colab drop styles and MathML, so it holds only Markdown, with formulas in TeX.
"""

import re
from typing import Any

from markdownify import MarkdownConverter

from autograder.course.master import dump_notebook

_NEW_CELL = "\0"  # an HTML page cannot hold it
_MARKUP = re.compile(r"[\\`*\[\]<>&|~#]|(?<![^\W_])_|_(?![^\W_])|^[-+=](?= |$)|(?<=^\d)[.)](?= )")
_ACTIVE_TEX = re.compile(r"\\(href|require|unicode|style|class|cssId|data)|[$`]")


class _Converter(MarkdownConverter):
    def escape(self, text: str, parent_tags: set[str]) -> str:
        """By character codes, as a backslash or a pair of dollar signs can start a formula."""
        return _MARKUP.sub(lambda found: f"&#{ord(found[0])};", text).replace("$", "<span>$</span>")

    def convert_head(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return ""

    def convert_math(self, el: Any, text: str, parent_tags: set[str]) -> str:
        tex = " ".join(el["alttext"].split()).replace("<", r"\lt ").replace(">", r"\gt ").strip()
        if _ACTIVE_TEX.search(tex):
            return self.escape(tex, parent_tags)
        return f"$${tex}$$" if el.get("display") == "block" else f"${tex}$"

    def convert_pre(self, el: Any, text: str, parent_tags: set[str]) -> str:
        code = el.get_text().strip("\n")
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
        return f"\n\n{fence}{'python' * bool({'call', 'line'} & {*el.get('class', ())})}\n{code}\n{fence}\n\n"

    def convert_section(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return f"{_NEW_CELL}{text}"

    convert_article = convert_section

    def convert_p(self, el: Any, text: str, parent_tags: set[str]) -> str:
        kinds, text = el.get("class", ()), text.strip()
        return f"\n\n**{text}**\n\n" if {"label", "score"} & {*kinds} else f"\n\n{text}\n\n"

    def convert_b(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return f"**{text}** " if "letter" in el.get("class", ()) else text

    def convert_span(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return f"{text} " if "sign" in el.get("class", ()) else text

    def convert_div(self, el: Any, text: str, parent_tags: set[str]) -> str:
        if el.find("h3", recursive=False) and (points := el.find(class_="points", recursive=False)):
            return f"\n\n### {self._line(el.find(class_='sign'), el.h3)}: {self._line(points)}\n\n"
        return f"\n\n{text.strip()}\n\n"

    convert_summary = convert_div

    def convert_nav(self, el: Any, text: str, parent_tags: set[str]) -> str:
        rows = (
            f"| {self._line(row.find(class_='sign'), row.find(class_='name'))} "
            f"| {self._line(row.find(class_='points'))} |"
            for row in el.find_all(class_="head")
        )
        return "\n".join(["\n", f"| | {el['aria-label']} |", "|:--|--:|", *rows, "\n"])

    def _line(self, *elements: Any) -> str:
        return self.escape(" ".join(element.get_text().strip() for element in elements if element), set())


def as_notebook(page: bytes) -> bytes:
    text = _Converter(heading_style="atx", bullets="-").convert(page.decode().replace(_NEW_CELL, ""))
    parts = [part.strip() for part in text.split(_NEW_CELL) if part.strip()]
    cells = [
        {"cell_type": "markdown", "id": f"part-{number}", "metadata": {}, "source": part}
        for number, part in enumerate(parts)
    ]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    return dump_notebook({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}).encode()
