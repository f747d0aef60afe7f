"""`linlab new`: a small assignment that works, to be rewritten."""

from pathlib import Path

from autograder.authoring.init import from_template
from autograder.core.errors import LinlabError
from autograder.core.files import write_file
from autograder.course.layout import Course
from autograder.course.privacy import publishing
from autograder.kinds.shared.generated import check_name


def create_assignment(course: Course, name: str) -> list[Path]:
    check_name(name)
    # Names that differ only in case are one folder on macOS and Windows, where students may work.
    if name.lower() in (path.name.lower() for path in (course.root / "source").glob("*")):
        raise LinlabError(f"source/{name} already exists. Choose another name.")
    title = name.replace("_", " ").replace("-", " ").capitalize()
    templates = ("notebook", "test", "mistakes", "alternatives")
    paths = {t: course.private(name) / (f"test_{name}.py" if t == "test" else f"{t}.py") for t in templates}
    with publishing(course.root):
        for template, path in paths.items():
            write_file(path, from_template(f"new/{template}.py", title=title))
    return list(paths.values())
