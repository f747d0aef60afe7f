"""Things that students and their editors do to a notebook. Each edit changes the JSON in place."""

import copy
import textwrap

EXERCISES = "add_intercept predict margins error_rate margin_update perceptron update_bound pocket".split()  # noqa: SIM905
HARMLESS = {}


def text(cell):
    return "".join(cell["source"])


def code(source):
    return {"cell_type": "code", "metadata": {}, "source": source, "outputs": [], "execution_count": None}


def markdown(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def place(notebook, needle):
    """The index of the last cell that holds `needle`."""
    return max(i for i, cell in enumerate(notebook["cells"]) if needle in text(cell))


def holding(notebook, needle):
    return notebook["cells"][place(notebook, needle)]


def answer(notebook, name):
    return holding(notebook, f"def {name}(")


def append(notebook, *sources):
    notebook["cells"] += map(code, sources)
    return notebook


def inside(notebook, name, lines):
    """Put `lines` at the start of a function's body, after its docstring."""
    cell = answer(notebook, name)
    head, _, body = text(cell).rpartition('"""\n')
    cell["source"] = f'{head}"""\n{textwrap.indent(lines, "    ")}\n{body}'
    return notebook


def strip_labels(notebook, _=None):
    for cell in notebook["cells"]:
        cell.pop("id", None)
        cell["metadata"] = {}


def harmless(edit):
    """An edit of (notebook, an exercise's name) that must change no score, alone or after any others."""
    HARMLESS[edit.__name__] = edit
    return edit


harmless(strip_labels)


def _span(notebook, name):
    """The cells that hold an answer: its own, and the parts that were split from it."""
    cells, start = notebook["cells"], place(notebook, f"def {name}(")
    end = start + 1
    while end < len(cells) and cells[end].get("split"):
        end += 1
    return slice(start, end)


def _whole(notebook, name):
    """An answer's cell, with any split undone, so that an edit cannot fall between the halves."""
    span = _span(notebook, name)
    parts = notebook["cells"][span]
    notebook["cells"][span] = [parts[0] | {"source": "\n".join(map(text, parts))}]
    return notebook["cells"][span.start]


def _checks(notebook, name):
    return [
        cell
        for cell in notebook["cells"]
        if f'@check("{name}")' in text(cell) and not any(f"def {other}(" in text(cell) for other in EXERCISES)
    ]


@harmless
def copy_answer(notebook, name):
    notebook["cells"].insert(_span(notebook, name).start, copy.deepcopy(_whole(notebook, name)))


@harmless
def split_answer(notebook, name):
    cell = _whole(notebook, name)
    if cell["cell_type"] == "code":
        head, _, tail = text(cell).partition('\n    """\n')
        if tail:
            cell["source"] = head + '\n    """'
            second = copy.deepcopy(cell) | {"source": tail, "split": True}
            notebook["cells"].insert(_span(notebook, name).start + 1, second)


@harmless
def delete_check(notebook, name):
    for cell in _checks(notebook, name):
        notebook["cells"].remove(cell)


@harmless
def edit_check(notebook, name):
    for cell in _checks(notebook, name):
        cell["source"] = text(cell) + "\n    assert False\nprint('mine')"


@harmless
def move_check(notebook, name):
    for cell in _checks(notebook, name):
        notebook["cells"].remove(cell)
        notebook["cells"].insert(0, cell)


@harmless
def merge_with_check(notebook, name):
    cell = _whole(notebook, name)
    for check in _checks(notebook, name):
        notebook["cells"].remove(check)
        cell["source"] = f"{text(cell)}\n\n{text(check)}"


@harmless
def answer_to_the_end(notebook, name):
    _whole(notebook, name)
    notebook["cells"].append(notebook["cells"].pop(_span(notebook, name).start))


@harmless
def answer_in_new_cell(notebook, name):
    cell = _whole(notebook, name)
    cell.pop("id", None)
    cell["metadata"] = {}


@harmless
def stub_left_below(notebook, name):
    # Spaced so that other edits do not take it for the answer.
    append(notebook, f"def  {name}(*arguments):\n    # YOUR CODE HERE\n    raise NotImplementedError()")


@harmless
def answer_as_markdown(notebook, name):
    cell = _whole(notebook, name)
    if text(cell).startswith("def "):
        cell["cell_type"] = "markdown"


@harmless
def timed(notebook, name):
    cell = _whole(notebook, name)
    cell["source"] = "%%time\n" + text(cell)


@harmless
def leftovers(notebook, name):
    cell = _whole(notebook, name)
    if cell["cell_type"] == "code":
        cell["source"] = f"input()\nimport sys\nsys.exit()\n{text(cell)}\nraise NotImplementedError()"


@harmless
def non_breaking_spaces(notebook, name):
    cell = _whole(notebook, name)
    cell["source"] = text(cell).replace("\n    return", "\n\xa0\xa0\xa0\xa0return")


@harmless
def tabs(notebook, name):
    cell = _whole(notebook, name)
    cell["source"] = text(cell).replace("\n    return", "\n\treturn")


@harmless
def result_kept_under_the_same_name(notebook, name):
    append(notebook, f"{name} = np.zeros(3)")


@harmless
def name_deleted(notebook, name):
    append(notebook, f"del {name}")


@harmless
def failing_test_of_their_own(notebook, name):
    append(notebook, f"assert {name} is None, 'my test'\n{name}()")


@harmless
def broken_scratch_cell(notebook, name):
    append(notebook, f"print({name}(\nfor for")


@harmless
def colab_set_up(notebook, _):
    source = "%matplotlib inline\n!pip install numpy\nfrom google.colab import drive\ndrive.mount('/content')"
    notebook["cells"].insert(0, code(source))


@harmless
def given_cell_deleted(notebook, _):
    notebook["cells"] = [cell for cell in notebook["cells"] if text(cell) != "import numpy as np"]


@harmless
def saved_by_colab(notebook, _):
    notebook |= {"nbformat_minor": 0, "metadata": {"colab": {"provenance": []}}}
    for number, cell in enumerate(notebook["cells"]):
        cell.pop("id", None)
        cell["metadata"] |= {"id": f"Xy{number}", "executionInfo": {"user": {"displayName": "Ana Colab"}}}


@harmless
def old_format_and_another_kernel(notebook, _):
    notebook |= {"nbformat_minor": 1, "metadata": {"kernelspec": {"name": "conda-env-ml-py"}}}
    for cell in notebook["cells"]:
        cell.pop("id", None)
