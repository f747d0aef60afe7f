"""A built notebook in another language. Its cells keep their ids, and graded code does the same."""

import json

from autograder.core.files import digest
from autograder.core.messages import ENGLISH, Language
from autograder.core.result import load_fields
from autograder.course.master import HELPERS, Json, Master, assemble_master, bare, text_of, with_checksum
from autograder.kinds.shared.retell import retell_code, retell_markdown
from autograder.kinds.shared.totals import filled


def edition_of(master: Master, language: Language) -> Master:
    if language is ENGLISH:
        return master
    source, released = (_retold(notebook, master, language) for notebook in (master.source, master.notebook))
    source["metadata"]["linlab"]["title"] = language.gettext(master.title)
    for cell in released["cells"]:
        # By its stamp a cell is known as unedited, even after its translation has changed.
        with_checksum(cell)["metadata"]["linlab"] = {"stamp": digest([bare(text_of(cell))])[:8]}
    return assemble_master(source, released)


def wording_of(language: Language) -> Json:
    """What a notebook notes of the translations that it was built with."""
    if language is ENGLISH:
        return {}
    return {"language": language.code, "wording": digest([json.dumps(language.texts, sort_keys=True)])}


def _retold(notebook: Json, master: Master, language: Language) -> Json:
    new: Json = json.loads(json.dumps(notebook))
    new["metadata"]["linlab"] |= wording_of(language)
    for cell, full in zip(new["cells"], master.source["cells"], strict=True):
        tags = full["metadata"]["linlab"]
        if cell["cell_type"] == "markdown":
            text = retell_markdown(tags.get("template", text_of(cell)), language)
            cell["source"] = filled(text, load_fields(tags.get("fields", {})), language)
        else:
            is_shown = tags["role"] in ("shown", "check") and tags["name"] != HELPERS
            cell["source"] = retell_code(text_of(cell), language, master.words if is_shown else None)
    return new
