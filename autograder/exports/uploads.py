"""The zips of feedback that Moodle and Canvas take. Both name a file `<name>_<account>_...`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from zipfile import ZipFile


def with_the_others(files: Iterable[tuple[str, bytes]], path: Path) -> Iterator[tuple[str, bytes]]:
    """`files`, and then what the zip at `path` holds for other accounts."""
    accounts = set()
    for name, content in files:
        accounts.add(name.split("_")[1])
        yield name, content
    if path.exists():
        with ZipFile(path) as old:
            yield from ((n, old.read(n)) for n in old.namelist() if n.split("_")[1] not in accounts)
