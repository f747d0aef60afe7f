"""The working folder of a plain notebook, from inside its sandbox."""

import contextlib
import os
from pathlib import Path

MAX_LINKS = 500  # in place of one released folder that is too large to copy
MAX_LEFT = 1000  # files that one notebook leaves for the next


def lay_out(copied: list[str], files: dict[str, bytes]) -> None:
    """Swap links to the released files for copies that can be changed, and add the student's own."""
    for link in list(Path().iterdir()):
        original = link.resolve()
        if link.name in copied:
            link.unlink()
            for path in [original, *original.rglob("*")]:
                copy = link / path.relative_to(original)
                copy.mkdir() if path.is_dir() else copy.write_bytes(path.read_bytes())
        elif original.is_dir() and len(entries := list(original.iterdir())) <= MAX_LINKS:
            link.unlink()
            link.mkdir()
            for entry in entries:
                (link / entry.name).symlink_to(entry)
    for name, content in files.items():
        with contextlib.suppress(OSError):
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).unlink(missing_ok=True)
            Path(name).write_bytes(content)


def contents(root: Path) -> dict[str, bytes]:
    """The files that are really there, and not links. Hidden folders hold only caches."""
    found = {}
    for parent, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (Path(parent, name) for name in names):
            if path.is_file() and not path.is_symlink():
                found[str(path.relative_to(root))] = path.read_bytes()
    return found


def changed(root: Path, before: dict[str, int], room: int) -> dict[str, bytes]:
    """As many of the new and changed files as fit in `room`. `before` holds the hashes of the old."""
    new = [(name, data) for name, data in contents(root).items() if before.get(name) != hash(data)]
    new.sort(key=lambda file: len(file[1]))
    return {name: data for name, data in new[:MAX_LEFT] if (room := room - len(data) - len(name)) >= 0}
