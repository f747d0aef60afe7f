"""Running a source notebook in a real kernel, to publish it solved and with its figures."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from autograder.core.errors import LinlabError
from autograder.core.files import digest, digest_files, write_tree
from autograder.course.layout import Course
from autograder.course.master import Json, dump_notebook, text_of

CELL_SECONDS = 600


def _run_notebook(name: str, notebook: Json, files: dict[str, bytes]) -> Json:
    import nbformat
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError

    solved = nbformat.reads(dump_notebook(notebook), as_version=4)  # type: ignore[no-untyped-call]
    with tempfile.TemporaryDirectory() as folder:
        write_tree(Path(folder), files)
        # With no folder to search, "python3" is this interpreter and not some other kernel of that name.
        kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        client = NotebookClient(
            solved, kernel, timeout=CELL_SECONDS, record_timing=False, coalesce_streams=True
        )
        environment = {key: value for key, value in os.environ.items() if key != "MPLBACKEND"}
        try:
            client.execute(cwd=folder, env=environment, cleanup_kc=True, stderr=subprocess.DEVNULL)
        except CellExecutionError as error:
            failed = next(c for c in solved.cells if any("ename" in o for o in c.get("outputs", [])))
            opening = text_of(failed).partition("\n")[0]
            raise LinlabError(
                f"source/{name}/private/notebook.py: the cell that starts with `{opening}` fails: "
                f"{error.ename}: {error.evalue}"
            ) from None
    for cell in solved.cells:
        del cell.metadata["linlab"]
    return notebook | {"cells": solved.cells}


def solved_notebook(course: Course, name: str, source: Json, files: dict[str, bytes]) -> bytes:
    """Outputs differ in their last digits between machines, so it is run again only when an input changed."""
    made_from = digest([dump_notebook(source), digest_files(files)])
    path = course.solved(name) / f"{name}.ipynb"
    if path.exists() and json.dumps(made_from).encode() in (content := path.read_bytes()):
        return content
    solved = _run_notebook(name, source, files)
    about = {
        key: value for key, value in source["metadata"]["linlab"].items() if key in ("assignment", "language")
    }
    metadata = solved["metadata"] | {"linlab": about | {"solved_from": made_from}}
    return dump_notebook(solved | {"metadata": metadata}).encode()
