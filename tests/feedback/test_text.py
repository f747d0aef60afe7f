"""Markdown, formulas, calls and values as the pages print them."""

from html.parser import HTMLParser

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbconvert.filters.markdown_mistune import markdown2html_mistune

from autograder.checks.calls import Call
from autograder.checks.render import render_call, render_value
from autograder.core.prose import paragraphs, words
from autograder.kinds.shared.annotate import markdown_cell

PIECES = ["<script>", "<img src=x onerror=f()>", "&lt;script&gt;", "&#x3C;img src=x&#x3E;", "<!--", "<", '"']
PIECES += ["$", "$$", "`", "```", "\n", "\n\n", "    ", "\\", "{", "}", "# ", "> ", "*", "script>", "x"]
PIECES += [
    r"\text{",
    r"\href{javascript:f()}{x}",
    r"\style{color:red}{x}",
    r"\begin{matrix}",
    r"\end{matrix}",
]
PIECES += ["[a](javascript:f())", "![a](b.png)", "[a]: javascript:f()", "[a]", "![a](attachment:b)"]
typed = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)


def active_parts(html):
    """The tags and attributes that run, fetch or restyle something. A heading's own anchor is harmless."""
    found = []

    def note(tag, attributes):
        found.extend([tag] if tag in ("script", "img") else [])
        active = ("src", "href", "style", "onerror")
        found.extend(name for name, value in attributes if name in active and not value.startswith("#"))

    parser = HTMLParser()
    parser.handle_starttag = note
    parser.feed(html)
    return found


@given(typed)
def test_nothing_typed_takes_effect_on_our_pages(text):
    assert active_parts(paragraphs(text) + paragraphs(f"${text}$") + words(text)) == []


@given(typed)
def test_nothing_typed_takes_effect_in_formgrader(text):
    assert active_parts(markdown2html_mistune(markdown_cell(text, {})["source"])) == []


def test_formgrader_alone_would_let_it_through():
    assert active_parts(markdown2html_mistune("<script>f()</script>\n\n[a](javascript:f())")) == [
        "script",
        "href",
    ]


def test_a_formula_becomes_mathml():
    html = paragraphs(r"If $\frac{\gamma}{2} < 1$, it costs $5 or $6.")
    assert "<mfrac><mrow><mi>γ</mi></mrow>" in html
    assert "<mo>&lt;</mo>" in html
    assert "it costs $5 or $6." in html
    assert paragraphs("$y = -1 - (x) - 2$").count('form="prefix">−') == 1


@pytest.mark.parametrize("tex", ["x^1^2", r"\left( x", r"\def\a{\a\a}\a", "{" * 900 + "}" * 900, "x+" * 2000])
def test_a_formula_that_cannot_be_set_is_shown_as_typed(tex):
    assert f"<code>{tex}</code>" in paragraphs(f"${tex}$")


def test_in_a_message_only_backticks_are_markup():
    assert (
        words("`a < b` but 2*x*y, __init__ and a lone `")
        == "<code>a &lt; b</code> but 2*x*y, __init__ and a lone `"
    )


def test_a_pasted_call_has_the_very_arguments():
    args = (np.array([[0.1 + 0.2, -np.inf]]), np.ones(2, np.float32), np.zeros((0, 3)), (np.arange(2),))
    kwargs = {"options": {"w": np.array([1e-300])}, "rate": np.float64(1 / 3)}
    pasted = eval(render_call(Call("f", args, kwargs)), {"np": np, "f": lambda *a, **k: (a, k)})
    np.testing.assert_equal(pasted, (args, kwargs))
    assert [a.dtype for a in pasted[0][:3]] == [a.dtype for a in args[:3]]


def test_equal_numbers_look_equal_in_an_array_and_a_list():
    numbers = [2 / 3, -1.0, 1e-12]
    assert render_value(np.array(numbers)) == render_value(numbers) == "[0.66666667, -1.0, 1e-12]"
    assert render_value(np.arange(1000)) == "[0, 1, 2, ..., 997, 998, 999]  (shape (1000,))"
