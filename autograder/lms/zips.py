"""Writing a zip to upload."""

import zipfile
from collections.abc import Iterable
from pathlib import Path


def write_zip(path: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """One file at a time, and with no dates, so that the same files give the same zip."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.tmp")
    try:
        with zipfile.ZipFile(draft, "w") as archive:
            for name, content in files:
                member = zipfile.ZipInfo(name)
                member.external_attr = 0o100644 << 16
                archive.writestr(member, content, zipfile.ZIP_DEFLATED)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
