import pytest

from autograder.core.messages import Language, Message
from autograder.course.translations import fixed_parts
from autograder.kinds.shared.retell import Listener, retell_code, retell_markdown


def heard(retell, text, *args):
    listener = Listener()
    assert retell(text, listener, *args) == text
    return [key for key, _ in listener.heard]


def test_markdown_is_cut_into_paragraphs_headings_and_items():
    text = (
        "## 2. Margins\nOne paragraph\non two lines, up to\n5. That is all.\n\n$$x = y$$\n\n"
        "1. First step,\n   continued.\n2. Second step.\n\n- **A.** An option\n\n```\nsome code\n```\n\n"
        "**Rubric**\n\n- 0.5 points: A sentence.\n\n$p = 0.5$"
    )
    assert heard(retell_markdown, text) == [
        "2. Margins",
        "One paragraph on two lines, up to 5. That is all.",
        "First step, continued.",
        "Second step.",
        "An option",
        "A sentence.",
        "$p = 0.5$",
    ]
    language = Language("pt", {"2. Margins": "2. Margens", "A sentence.": "Uma frase."})
    assert retell_markdown(text, language) == text.replace("Margins", "Margens").replace(
        "A sentence", "Uma frase"
    )


CODE = '''def f(x):
    """Add one.

    x: a number.
    """
    # The first line
    # and the second.
    ### BEGIN SOLUTION
    plot(x["rank"], "é", label="loss", loc="upper left")  # at the end
    return f"it is {x['rank']:.2f} " "by now", "raw"
'''


def test_graded_code_keeps_its_strings():
    assert heard(retell_code, CODE) == [
        "Add one.\n\nx: a number.",
        "The first line and the second.",
        "at the end",
    ]


def test_the_header_of_a_table_is_a_text():
    header = "{'':9}{'train error':>12}"
    assert heard(retell_code, f'print(f"{header}")', []) == [header]


def test_shown_code_has_its_phrases_labels_and_listed_words_translated():
    texts = {
        "Add one.\n\nx: a number.": 'Some "um".\n\nx: um número \\o/',
        "at the end": "no fim",
        "loss": "perda",
        "raw": 'o "cru"',
        "rank": "posto",
        "upper left": "em cima",
        "it is {x['rank']:.2f} by now": "já é {x['rank']:.2f}",
    }
    calls = []
    names = {"plot": lambda *args, **options: calls.append((args, options))}
    exec(code := retell_code(CODE, Language("pt", texts), ["raw"]), names)
    assert names["f"]({"rank": 2}) == ("já é 2.00", 'o "cru"')
    assert calls == [((2, "é"), {"label": "perda", "loc": "upper left"})]
    assert names["f"].__doc__.split() == ["Some", '"um".', "x:", "um", "número", "\\o/"]
    assert "  # no fim\n" in code


@pytest.mark.parametrize(
    ("english", "other", "is_same"),
    [
        (r"Take $(0.5, 1)$ \text{and} `w`.", r"Tome $(0{,}5;\ 1)$ \text{and} `w`.", True),
        (r"$x \text{ if } y$", r"$x \text{ se } y$", True),
        ("{'rows':>9}", "{'linhas':>9}", True),
        ("{fit['rank']}", "{fit['posto']}", False),
        ("Take $x + 1$.", "Tome $x - 1$.", False),
        ("Call `solve`.", "Chame `resolver`.", False),
        ("{name} passes", "{nome} passa", False),
        ("{name} passes", "{name} passa {", False),
        ("%(name)s passes", "%(name)s passa 100%", False),
    ],
)
def test_a_translation_keeps_formulas_code_and_placeholders(english, other, is_same):
    assert (fixed_parts(english) == fixed_parts(other)) == is_same


def test_prose_takes_the_decimal_comma_and_code_does_not():
    message = Message("{points:g}, {cells:,}, {value}", points=2.5, cells=50_000, value="2.5")
    assert message.worded(Language("pt", {"0.5": "0,5"})) == "2,5, 50.000, 2.5"
    assert str(message) == "2.5, 50,000, 2.5"
