"""The cell that carries a notebook's checks: a zip of their code and records, as text."""

import ast
import base64
import binascii
import contextlib
import io
import json
import re
import zipfile
from importlib.resources import files
from pathlib import Path

from autograder.core.files import zip_into
from autograder.core.messages import ENGLISH, Language
from autograder.course.master import HELPERS, PACKED, Json, text_of
from autograder.kinds.shared.retell import literals, retell_code, template_of

PACKAGE = "linlab_checks"  # not Linlab's own name, which an instructor's Python has too
BESIDE = "beside/"  # in the zip, the files that are otherwise beside the notebook

_CELL = """\
# @title The checks of this notebook. Run this cell once; there is no need to read it.
import numpy as np


def linlab_unpack(packed):
    import base64, importlib, os, pathlib, sys, tempfile, zipfile

    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder, "checks.zip")
        path.write_bytes(base64.b64decode(packed))
        with zipfile.ZipFile(path) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
            # A notebook that carries its data works in a folder of its own, and overwrites none of yours.
            if beside := [name for name in files if name.startswith("beside/")]:
                home = pathlib.Path(beside[0].split("/")[1])
                home = pathlib.Path.cwd() if pathlib.Path.cwd().name == home.name else home.resolve()
                for name in beside:
                    file = home / name.split("/", 2)[2]
                    file.parent.mkdir(parents=True, exist_ok=True)
                    file.write_bytes(files[name])
                os.chdir(home)
                sys.path[:0] = str(home), str(home.parent)
                importlib.invalidate_caches()
        for name in [name for name in sys.modules if name.startswith("linlab_checks")]:
            del sys.modules[name]
        sys.path.insert(0, str(path))
        importlib.import_module("linlab_checks").install(files, globals())
        sys.path.remove(str(path))


linlab_unpack("")"""


def renamed(source: str) -> str:
    return re.sub(r"(?m)^( *from )autograder\b", rf"\1{PACKAGE}", source)


def code_files(entry: str) -> dict[str, bytes]:
    """The module `entry`, which has an `install`, and all that it imports from Linlab."""
    found = {f"{PACKAGE}/__init__.py": renamed(f"from {entry} import install\n").encode()}
    wanted = [entry]
    for module in wanted:
        parts = module.split(".")[1:]
        file = files("autograder").joinpath("/".join(parts) + ".py")
        if file.is_file():
            source = file.read_text(encoding="utf-8")
            found["/".join([PACKAGE, *parts]) + ".py"] = renamed(source).encode()
            found |= {"/".join([PACKAGE, *parts[:n], "__init__.py"]): b"" for n in range(1, len(parts))}
            for node in ast.walk(ast.parse(source)):
                if isinstance(node, ast.ImportFrom) and (name := node.module or "").startswith("autograder."):
                    names = [name, *(f"{name}.{alias.name}" for alias in node.names)]
                    wanted += [one for one in names if one not in wanted]
    return found


def texts_for(contents: dict[str, bytes], language: Language) -> bytes:
    """Only the translations of what `contents` hold: the others include model answers and a quiz's key."""
    records = "".join(content.decode() for name, content in contents.items() if name.endswith(".json"))
    code = (ast.parse(content) for name, content in contents.items() if name.endswith(".py"))
    strings = {template_of(node) for tree in code for node, _ in literals(tree)}
    strings |= {" ".join(text.split()) for text in strings}
    used = {key: text for key, text in language.texts.items() if key in strings or json.dumps(key) in records}
    return json.dumps(used, sort_keys=True).encode()


def helper_cell(contents: dict[str, bytes], earlier: str = "", language: Language = ENGLISH) -> str:
    """Compressors differ between machines, so the `earlier` zip stays while it holds the same files."""
    if unpacked(earlier) == contents and (found := PACKED.search(earlier)):
        packed = found[1]
    else:
        zip_into(buffer := io.BytesIO(), sorted(contents.items()))
        packed = base64.b64encode(buffer.getvalue()).decode()
    return retell_code(_CELL, language).replace('unpack("")', f'unpack("{packed}")')


def unpacked(cell: str) -> dict[str, bytes]:
    found = PACKED.search(cell)
    try:
        with zipfile.ZipFile(io.BytesIO(base64.b64decode(found[1] if found else ""))) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    except (zipfile.BadZipFile, binascii.Error):
        return {}


def helper_cell_in(path: Path) -> str:
    """Its text in a built notebook; empty if there is none."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        return next(
            (text_of(c) for c in json.loads(path.read_bytes())["cells"] if c.get("id") == HELPERS), ""
        )
    return ""


def with_helper_cell(notebook: Json, text: str) -> Json:
    cells = [cell | {"source": text} if cell["id"] == HELPERS else cell for cell in notebook["cells"]]
    return notebook | {"cells": cells}
