"""The libraries that a lesson's sandbox offers. Whatever else is installed must not change a grade."""

import contextlib
import re
import sys
from functools import cache
from importlib import metadata
from importlib.machinery import PathFinder

from autograder.core.errors import LinlabError

OFFERED = ("numpy", "matplotlib", "pandas", "tqdm", "ipython")


def package_folders() -> list[str]:
    return [path for path in sys.path if path.endswith("-packages")]


def require_installed(added: tuple[str, ...]) -> None:
    for name in added:
        if not (_installed(_packages_of(name)) or PathFinder.find_spec(name, package_folders())):
            raise LinlabError(
                f"course.toml: libraries: {name} is not installed. "
                "Install it where Linlab is installed, or take it off the list."
            )


@cache
def versions(added: tuple[str, ...]) -> dict[str, str]:
    """By the name of the package."""
    return {name: found.version for name, found in _installed(_packages(added)).items()}


@cache
def offered_modules(added: tuple[str, ...]) -> list[str]:
    """The top-level modules of the offered libraries, and of all that these cannot do without."""
    modules, waiting = set(added), _packages(added)
    seen: set[str] = set()
    while waiting := sorted(set(waiting) - seen):
        seen.update(waiting)
        for package in _installed(waiting).values():
            modules.update(
                re.findall(r"(?m)^(\w+)(?:/|\.py,|\.[\w.-]*so,)", package.read_text("RECORD") or "")
            )
            modules.update((package.read_text("top_level.txt") or "").split())
            needs = [need for need in package.requires or () if not re.search(r"\bextra\s*==", need)]
            waiting += [re.split(r"[^\w.-]", need)[0].lower() for need in needs]
    return sorted(modules)


def _packages(added: tuple[str, ...]) -> list[str]:
    return [*OFFERED, *(package for name in added for package in _packages_of(name))]


@cache
def _packages_of(name: str) -> list[str]:
    """A library may be named as it is imported (sklearn) or as it is installed (scikit-learn)."""
    return list(_installed([name])) or list(metadata.packages_distributions().get(name, ()))


def _installed(packages: list[str]) -> dict[str, metadata.Distribution]:
    found = {}
    for name in packages:
        with contextlib.suppress(metadata.PackageNotFoundError):
            found[name] = metadata.distribution(name)
    return found
