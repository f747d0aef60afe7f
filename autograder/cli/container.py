"""The container's entry point: it runs `linlab` as the owner of the mounted folder."""

import os
import sys
import tempfile
from pathlib import Path


def main() -> None:
    folder = Path.cwd()
    if not folder.is_mount():
        print(
            f"Note: no folder is mounted at {folder}, so what is written there will be lost. "
            f'Add -v "${{PWD}}:{folder}" to the command.',
            file=sys.stderr,
        )
    # Docker Desktop and rootless engines show the user's folder as root's, and translate root's files back.
    if os.getuid() == 0 and (owner := folder.stat()).st_uid != 0:
        os.setgroups([])
        os.setgid(owner.st_gid)
        os.setuid(owner.st_uid)
    # The image may have no account with that number, and nbgrader asks for a name and a home.
    account = {"HOME": tempfile.mkdtemp(prefix="linlab-home-"), "USER": "linlab"}
    arguments = sys.argv[1:]
    if arguments[:1] == ["mark"]:
        # A published port does not reach the container's loopback. No address means all, shown as localhost.
        arguments[1:1] = ["--ip=", "--no-browser"]
    os.execve(Path(sys.executable).with_name("linlab"), ["linlab", *arguments], os.environ | account)


if __name__ == "__main__":
    main()
