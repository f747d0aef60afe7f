"""Text as HTML that needs no script or network, and in which nothing that a person typed takes effect."""

import html
import re
from functools import lru_cache
from itertools import pairwise
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin

MAX_TEX = 2000  # characters of one formula
_SIGNS, _OPENERS = ("&#x02212;", "&#x0002B;"), set("=≈≠<>≤≥→,([{")
_CODE = re.compile(r"`([^`\n]+)`")
# A few characters of macros can expand without end.
_MACRO = re.compile(r"\\(def|(re)?newcommand|newenvironment|DeclareMathOperator)")
# latex2mathml passes on links and styles, so only what lays out a formula is kept.
_LAYOUT = re.compile(
    r"display(style)?|mathvariant|accent(under)?|stretchy|fence|form|[lr]space|(min|max)size|width"
    r"|movablelimits|linethickness|scriptlevel|column(align|spacing)|rowspacing"
)


def _mathml(node: Element) -> Markup:
    kept = Markup("").join(
        Markup(' {}="{}"').format(*pair) for pair in node.items() if _LAYOUT.fullmatch(pair[0])
    )
    inside = escape(html.unescape(node.text or "")) + Markup("").join(map(_mathml, node))
    return Markup("<{0}{1}>{2}</{0}>").format(node.tag, kept, inside)


def _mark_signs(formula: Element) -> Element:
    """A browser spaces the minus of `y = -1` as a subtraction unless it is told."""
    for row in formula.iter("mrow"):
        for before, node in pairwise(row):
            if node.text in _SIGNS and before.tag == "mo" and html.unescape(before.text or "") in _OPENERS:
                node.set("form", "prefix")
    return formula


def _formula(tex: str, options: dict[str, bool]) -> str:
    as_typed = Markup("<code>{}</code>").format(tex)
    if len(tex) > MAX_TEX or _MACRO.search(tex):
        return as_typed
    display = "block" if options["display_mode"] else "inline"
    try:
        formula = _mathml(_mark_signs(convert_to_element(tex, display=display)))
        return Markup('<math alttext="{}"').format(tex) + formula[len("<math") :]
    except Exception:  # its errors share no base class, and deep nesting adds a RecursionError
        return as_typed


_MARKDOWN = (
    MarkdownIt("js-default")  # this preset escapes HTML
    .disable(["link", "image", "autolink", "reference", "heading", "lheading"])
    .use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True, renderer=_formula)
)


@lru_cache(maxsize=1024)  # a question's text is on every student's page
def paragraphs(markdown: str) -> Markup:
    """Markdown with mathematics. Links and pictures are shown as they were typed."""
    # Punctuation joins the formula's span, as a line could otherwise start with it.
    return Markup(re.sub(r"</math></span>([.,:?!)]+)", r"</math>\1</span>", _MARKDOWN.render(markdown)))


def words(message: str) -> Markup:
    """One of the grader's messages, where only backticks are markup: `*` and `_` belong to code."""
    parts = _CODE.split(message)
    return Markup("").join(Markup("<code>{}</code>").format(p) if i % 2 else p for i, p in enumerate(parts))
