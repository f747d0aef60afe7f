"""Keeping a course from other accounts and from git, whichever program writes its files.

Nothing under a closed folder can be reached, so only the top of the course is looked after. That is cheap
enough to do whenever a course is opened.
"""

import os
import stat
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from autograder.core.files import write_file

# All that a checkout of Linlab keeps private. The rest is published, and other accounts may run it.
_CLASS_DATA = {
    *("received", "submitted", "autograded", "feedback", "outbox", "backups", ".linlab"),
    *("gradebook.db", "course.toml"),
}
_DEFAULT_ACL = "system.posix_acl_default"
_GIT_HEADING = b"# Linlab keeps students' data, and the seed in course.toml, out of git."
_GIT_RULES = b"""
# To track another file or folder, add a line such as !/slides/ below these.
/*
!/.gitignore
!/README*
!/nbgrader_config.py
!/source/
!/assignments/
!/solutions/
__pycache__/
.ipynb_checkpoints/
.hypothesis/
"""


def outsiders(root: Path) -> int:
    """The mode bits that nothing in the course may have: the group's too, unless it was shared on purpose.

    An account's own group may hold every student, and its bits may come from a umask, so they prove nothing.
    """
    import pwd  # Windows lacks it, and must still load nbgrader_config.py

    folder = root.stat()
    try:
        own_group = pwd.getpwuid(folder.st_uid).pw_gid
    except KeyError:
        own_group = os.getgid()
    chosen = folder.st_gid != own_group or folder.st_mode & stat.S_ISGID
    opened = folder.st_mode & stat.S_IWGRP or (root / "course.toml").stat().st_mode & stat.S_IRGRP
    return 0o007 if (chosen and opened) or _has_own_acl(root) else 0o077


def way_to(root: Path, exchange: Path) -> list[Path]:
    """The course's folders that a student passes through to reach the exchange, from the root down."""
    path = exchange.resolve() if exchange.resolve().is_relative_to(root) else Path(os.path.normpath(exchange))
    return [folder for folder in reversed(path.parents) if folder.is_relative_to(root)]


def keep_private(root: Path, exchange: Path, course_id: str) -> None:
    """It only ever takes access away from outsiders, and leaves what is not this account's to change."""
    closed = outsiders(root)
    for part in ("inbound", "feedback"):  # the names in these are the keys to a classmate's work
        _take_away(exchange / course_id / part, closed & 0o044)
    if _is_checkout(root):
        private = [root / name for name in _CLASS_DATA]
        private += [path for ending in ("csv", "xlsx", "zip") for path in root.glob(f"*.{ending}")]
    else:
        with suppress(OSError):
            _ignore_in_git(root / ".gitignore")
        with suppress(OSError):  # some file systems have no ACLs
            _close_future_files(root, exchange, closed)
        private = _beside_the_exchange(root, exchange, closed)
    for path in private:
        _take_away(path, closed)


@contextmanager
def publishing(root: Path) -> Iterator[None]:
    """For writing assignments. A checkout publishes them, so there they are as readable as source/ is."""
    before = os.umask(0o077)
    os.umask(~(root / "source").stat().st_mode & 0o777 if _is_checkout(root) else before)
    try:
        yield
    finally:
        os.umask(before)


def _is_checkout(root: Path) -> bool:
    return (root / "autograder" / "__init__.py").is_file()


def _beside_the_exchange(root: Path, exchange: Path, closed: int) -> list[Path]:
    """Close the way to the exchange to all but passing through, and return what else lies along it."""
    way = way_to(root, exchange) if exchange.is_dir() else []
    _take_away(root, closed & 0o666 if way else closed)
    for folder in way[1:]:
        _take_away(folder, closed & 0o666)
    return [
        path
        for folder in way or [root]
        for path in folder.iterdir()
        if path not in way and path.resolve() != exchange.resolve()
        if not path.is_symlink() or path.name in _CLASS_DATA  # another link may lead to what is public
    ]


def _take_away(path: Path, bits: int) -> None:
    with suppress(OSError):
        if (mode := stat.S_IMODE(path.stat().st_mode)) & bits:
            path.chmod(mode & ~bits)


def _has_own_acl(root: Path) -> bool:
    """Whether `setfacl` has named who may use the course. The group's bits are then theirs."""
    with suppress(OSError):
        return sys.platform == "linux" and "system.posix_acl_access" in os.listxattr(root)
    return False


def _close_future_files(root: Path, exchange: Path, closed: int) -> None:
    """A default ACL takes the place of the umask, for every program. See acl(5)."""
    if sys.platform != "linux" or _has_own_acl(root):
        return
    group = 0 if closed & stat.S_IRWXG else 7
    # Version 2, then a tag, the permissions and no id for each of the owner, the group and others.
    acl = struct.pack("<I" + "HHi" * 3, 2, 0x01, 7, -1, 0x04, group, -1, 0x20, 0, -1)
    if _DEFAULT_ACL in os.listxattr(root) and os.getxattr(root, _DEFAULT_ACL) == acl:
        return
    os.setxattr(root, _DEFAULT_ACL, acl)
    for parent, folders, _ in os.walk(root):  # each has inherited the earlier rule
        folders[:] = [name for name in folders if Path(parent, name) != exchange]
        with suppress(OSError):
            os.setxattr(parent, _DEFAULT_ACL, acl)


def _ignore_in_git(path: Path) -> None:
    """The instructor's own rules come last, where they outrank these."""
    own = path.read_bytes() if path.exists() else b""
    if _GIT_HEADING not in own:
        write_file(path, _GIT_HEADING + _GIT_RULES + own.removeprefix(b"\xef\xbb\xbf"))
