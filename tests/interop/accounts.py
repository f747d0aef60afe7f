"""Real accounts on this machine, and a copy of this Python that they can all run."""

import os
import pwd
import secrets
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from support import ROOT

# Tries every path that it is given, so that guessing a name gains nothing either.
READABLE = """
import os, sys
for path in sys.stdin.read().split("\\0"):
    try:
        os.listdir(path) if os.path.isdir(path) else open(path).close()
        print(path)
    except PermissionError:
        pass
"""
PRESS = """
import sys
from nbgrader.apps import NbGraderAPI
from traitlets.config.loader import PyFileConfigLoader
api = NbGraderAPI(config=PyFileConfigLoader("nbgrader_config.py", ".").load_config())
for button, *words in map(str.split, sys.argv[1:]):
    reply = getattr(api, button)(*words)
    assert reply["success"], reply
    print(reply.get("log"))
"""


@dataclass
class Account:
    name: str
    home: Path
    python: Path
    umask: int = 0o022

    def run(self, *words, cwd=None, ok=True, given=""):
        user = pwd.getpwnam(self.name)
        prefix = self.python.parents[1]
        done = subprocess.run(
            [str(word) for word in words],
            cwd=cwd or self.home,
            env={
                "HOME": str(self.home),
                "PATH": f"{prefix}/bin:/usr/bin:/bin",
                "LD_LIBRARY_PATH": f"{prefix}/lib",
                "LANG": "C.UTF-8",
                "PYTHONPYCACHEPREFIX": str(self.home / ".cache/python"),
            },
            user=user.pw_uid,
            group=user.pw_gid,
            extra_groups=os.getgrouplist(self.name, user.pw_gid),
            umask=self.umask,
            input=given,
            capture_output=True,
            text=True,
        )
        assert (done.returncode == 0) == ok, done.stdout + done.stderr
        return done.stdout + done.stderr

    def linlab(self, *words, **options):
        return self.run(self.python, "-m", "autograder", *words, **options)

    def nbgrader(self, *words, **options):
        return self.run(self.python, "-m", "nbgrader", *words, **options)

    def press(self, *buttons, cwd):
        return self.run(self.python, "-c", PRESS, *buttons, cwd=cwd)

    def write(self, path, text):
        self.run("tee", path, given=text)

    def readable(self, *tops):
        """The files that it can read and the folders that it can list."""
        paths = [str(path) for top in tops for path in (top, *top.rglob("*"))]
        return set(map(Path, self.run(self.python, "-c", READABLE, given="\0".join(paths)).splitlines()))


@contextmanager
def machine():
    """Yields `add(name, *groups)`, which makes an account, and the groups that it may join."""
    tag = f"linlab{secrets.token_hex(3)}"
    groups = {name: f"{tag}{name}" for name in ("users", "guests", "markers")}
    with ExitStack() as undo:
        folder = Path(undo.enter_context(tempfile.TemporaryDirectory(prefix="accounts-"))).resolve()
        folder.chmod(0o755)
        python = _install(folder / "python")
        for group in groups.values():
            subprocess.run(["groupadd", group], check=True)
            undo.callback(subprocess.run, ["groupdel", group], check=True)

        def add(name, own, *others):
            login, home = tag + name, folder / name
            joined = ["-g", groups[own], "-G", ",".join(groups[group] for group in others)]
            subprocess.run(["useradd", "-M", "-l", "-d", home, *joined, login], check=True)
            undo.callback(subprocess.run, ["userdel", login], check=True)
            home.mkdir()
            home.chmod(0o755)
            shutil.chown(home, login, groups[own])
            return Account(login, home, python)

        yield add, groups


def _install(prefix):
    """The tests' own Python may lie in a home folder, which other accounts cannot enter."""
    library = Path(sysconfig.get_path("stdlib"))
    packages = prefix / "lib" / library.name / "site-packages"
    unneeded = shutil.ignore_patterns("site-packages", "dist-packages", "test", "config-*")
    shutil.copytree(library, packages.parent, ignore=unneeded, copy_function=_link)
    # jsonschema does without rfc3987_syntax, which takes seconds to import.
    unneeded = shutil.ignore_patterns("*.pth", "playwright", "mypy", "statsmodels", "rfc3987_syntax")
    shutil.copytree(sysconfig.get_path("purelib"), packages, ignore=unneeded, copy_function=_link)
    shutil.copytree(ROOT / "autograder", packages / "autograder")
    for part in ("source", "assignments", "solutions"):
        shutil.copytree(ROOT / part / "perceptron", packages / "autograder/bundled" / part / "perceptron")
    shutil.copy(ROOT / "source/order.txt", packages / "autograder/bundled/source")
    for shared in library.parent.glob("libpython*.so*"):
        shutil.copy(shared, prefix / "lib")
    (prefix / "bin").mkdir()
    python = Path(shutil.copy(sys.executable, prefix / "bin/python"))
    # Debian's Python looks for its packages elsewhere, unless it is in a virtual environment.
    (prefix / "pyvenv.cfg").write_text(f"home = {prefix}/bin\n")
    return python


def _link(source, target):
    try:
        os.link(os.path.realpath(source), target)
    except OSError:
        shutil.copy2(source, target)
