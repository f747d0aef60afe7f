"""What holds for every assignment that is built from a master script."""

import json
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from autograder.core.errors import LinlabError
from autograder.core.files import digest_files, read_tree, write_file
from autograder.core.messages import ENGLISH, Language
from autograder.course.master import (
    Master,
    assemble_master,
    dump_notebook,
    load_master,
    master_digest,
    released_from,
)
from autograder.course.translations import languages_of, load_language
from autograder.intake.choose import Intake, siblings_of
from autograder.intake.graft import Work
from autograder.intake.handin import HandIn
from autograder.kinds.fingerprint import fingerprint_of
from autograder.kinds.protocol import Assignment, Outline
from autograder.kinds.shared import bundle
from autograder.kinds.shared.chosen import apply_choices
from autograder.kinds.shared.edition import edition_of, wording_of
from autograder.kinds.shared.generated import check_name, mirror, refuse_links, released_files
from autograder.kinds.shared.notebooks import source_notebook
from autograder.kinds.shared.retell import Listener, retell_file
from autograder.kinds.shared.script import ScriptCell, read_script
from autograder.kinds.shared.solve import solved_notebook
from autograder.kinds.shared.totals import with_totals
from autograder.sandbox.libraries import require_installed

# A caption may come before a question, which opens with a bold label that has its points in brackets.
_LABEL = re.compile(r"(?m)^(?=\*\*[^*\n]*\(\d)")
_LABEL_TEXT = re.compile(r"\*\*([^*\n]+?) *\(\d")


class MasteredAssignment(Assignment):
    checks = "autograder.testing.visible"  # the module that installs them in a notebook

    @cached_property
    def master(self) -> Master:
        return load_master(self.course, self.name)

    @cached_property
    def _intake(self) -> Intake:
        course, name = self.course, self.name
        languages = (load_language(course, name, code) for code in languages_of(course, name))
        editions = [edition_of(self.master, language) for language in languages]
        return Intake(self.master, siblings_of(course, name), editions)

    def fingerprint(self) -> str:
        return fingerprint_of(self.course, self.name, has_master=True)

    def require_built(self) -> None:
        self.master  # noqa: B018

    def prepare(self) -> None:
        require_installed(self.course.settings.libraries)
        self._intake  # noqa: B018

    def recognise(self, hand_in: HandIn) -> Work:
        return self._intake.choose(hand_in)

    def texts(self) -> list[tuple[str, str]]:
        listener = Listener()
        listener.place = "the notebook"
        edition_of(self.master, listener)
        for listener.place, content in released_files(self.course, self.name).items():
            retell_file(listener.place, content, listener, self.master.words)
        return listener.heard

    def outline(self, language: Language = ENGLISH) -> Outline:
        master = edition_of(self.master, language)
        sections = {name: language.gettext(exercise.section) for name, exercise in master.exercises.items()}
        prompts = {
            cell.name: _LABEL.split(before.text)[-1]
            for before, cell in pairwise(master.cells)
            if cell.role == "written" and before.role == "text"
        }
        labels = {name: found[1] for name, text in prompts.items() if (found := _LABEL_TEXT.match(text))}
        course = self.course.settings.course_id
        return Outline(course, self.name, master.title, sections, prompts, labels=labels)

    def require_releasable(self) -> None:
        self.require_built()
        notebook = json.loads((self.course.released(self.name) / f"{self.name}.ipynb").read_bytes())
        wording = wording_of(load_language(self.course, self.name))
        if notebook["metadata"].get("linlab", {}).get("wording") != wording.get("wording"):
            raise LinlabError(
                f"The course's language, or the translation of {self.name}, changed since its notebook was "
                f"built. Run `linlab build {self.name}`."
            )

    def one_file(self) -> str | None:
        course, language = self.course, load_language(self.course, self.name)
        files = read_tree(course.released(self.name))
        notebook = json.loads(files.pop(f"{self.name}.ipynb"))
        earlier = bundle.helper_cell_in(course.released(self.name) / f"{self.name}.ipynb")
        if not (contents := bundle.unpacked(earlier)):
            return None
        contents |= {f"{bundle.BESIDE}{self.name}-files/{file}": content for file, content in files.items()}
        return dump_notebook(
            bundle.with_helper_cell(notebook, bundle.helper_cell(contents, earlier, language))
        )

    def _built_helpers(self) -> str:
        return bundle.helper_cell_in(self.course.source(self.name) / f"{self.name}.ipynb")

    def _practice(self, master: Master, earlier: dict[str, bytes]) -> dict[str, bytes]:
        """What the checks need besides their code. `earlier` is all that the last build gave them."""
        return {}

    def _practice_in(self, edition: Master) -> dict[str, bytes]:
        """Those of the files of `_practice` that depend on the notebook's language."""
        return {}

    def _helpers(self, master: Master) -> str:
        """The text of the cell that carries the checks."""
        earlier = self._built_helpers()
        settings = json.dumps({"seconds": float(self.course.settings.limits.cpu_seconds)}).encode()
        contents = bundle.code_files(self.checks) | {"settings.json": settings}
        return bundle.helper_cell(contents | self._practice(master, bundle.unpacked(earlier)), earlier)

    def _build(
        self, generated: Sequence[ScriptCell] = (), prove: Callable[[Master], None] | None = None
    ) -> list[Path]:
        """`generated` cells follow the script's."""
        course, name = self.course, self.name
        check_name(name)
        refuse_links(course, name)
        script = read_script(course.master_script(name), generated)
        script = with_totals(apply_choices(name, script, course.settings.choices(name)), bool(generated))
        digests = {
            "built_from": master_digest(course, name),
            "files": digest_files(released_files(course, name)),
        }
        source = source_notebook(name, script, digests)
        master = assemble_master(source, released_from(source))
        if prove:
            prove(master)
        helpers = self._helpers(master)
        changed = self._publish(master, helpers)
        path = course.source(name) / f"{name}.ipynb"
        return [path] * write_file(path, dump_notebook(bundle.with_helper_cell(source, helpers))) + changed

    def translate(self) -> None:
        self._publish(self.master, self._built_helpers())

    def _publish(self, master: Master, helpers: str) -> list[Path]:
        """Write the released and the solved folder, in the course's language."""
        course, name, language = self.course, self.name, load_language(self.course, self.name)
        edition, notebook = edition_of(master, language), f"{name}.ipynb"
        if language is not ENGLISH:
            contents = bundle.unpacked(helpers)
            contents |= {file: own for file, own in self._practice_in(edition).items() if file in contents}
            contents["texts.json"] = bundle.texts_for(contents, language)
            earlier = bundle.helper_cell_in(course.released(name) / notebook)
            helpers = bundle.helper_cell(contents, earlier, language)
        files = {
            file: retell_file(file, content, language, master.words)
            for file, content in released_files(course, name).items()
        }
        solved = solved_notebook(course, name, bundle.with_helper_cell(edition.source, helpers), files)
        released = dump_notebook(bundle.with_helper_cell(edition.notebook, helpers)).encode()
        changed = mirror(course.released(name), files | {notebook: released})
        return changed + mirror(course.solved(name), files | {notebook: solved})
