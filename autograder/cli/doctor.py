"""doctor."""

import platform
import sys
from importlib.metadata import version
from pathlib import Path

from autograder.cli.console import say
from autograder.core.errors import LinlabError
from autograder.core.system import in_container

_CONTAINER = """in a clone of Linlab, build its image once:
    docker build -t linlab .
Then run each command in the course folder like this:
    docker run --rm -it -v "${PWD}:/course" -p 127.0.0.1:8642:8642 linlab doctor
docs/mac-and-windows.md has the details."""
_FOR_SECCOMP = (
    "Install it with `sudo apt-get install libseccomp2` on Debian and Ubuntu, or with "
    "`sudo dnf install libseccomp` on Fedora. Linlab's container has it too."
)
_ELSEWHERE = {
    "darwin": f"Install Docker Desktop or Colima. Then, {_CONTAINER}",
    "win32": f"Install Linlab in WSL 2 (`wsl --install`), or Docker Desktop. For Docker, {_CONTAINER}",
}


def doctor() -> None:
    """Say whether this machine can grade safely, and if not, what to do."""
    system = f"{platform.system()} {platform.release()}{', in a container' * in_container()}"
    say(f"Linlab {version('linlab')}, with Python {platform.python_version()}, on {system}.")
    if fault := _examine():
        say(f"Missing: {fault[0]}.\nNext step: {fault[1]}")
        raise LinlabError("This machine cannot grade safely.")
    say("This machine can grade safely.")


def _examine() -> tuple[str, str] | None:
    """What is missing, and the next step."""
    if (system := str(sys.platform)) != "linux":
        return "Linux, which the sandbox needs", _ELSEWHERE.get(system, f"On Linux, or {_CONTAINER}")
    from autograder.batch.probe import probe
    from autograder.sandbox.confine import CannotConfine, require_support

    inside = Path.cwd() / ".linlab" if Path("course.toml").is_file() else None
    try:
        require_support()
        if inside:
            inside.mkdir(mode=0o700, exist_ok=True)
        findings = probe(inside)
    except CannotConfine as cause:
        return f"the sandbox, as {cause}", _FOR_SECCOMP if "libseccomp" in str(cause) else _for_kernel()
    except LinlabError as error:
        return f"a sandbox that starts. {str(error).rstrip('.')}", _for_kernel()
    for action, should, could in findings:
        say(f"{'ok ' if should == could else 'BAD'}  Students' code {'can' if could else 'cannot'} {action}.")
    if any(found.could and not found.should for found in findings):
        return "a sandbox that stops all that it must", _for_kernel()
    if any(found.should and not found.could for found in findings):
        return "a file system on which the sandbox can reach its own files", _for_disk()
    return None


def _is_wsl() -> bool:
    return "microsoft" in platform.release().lower()


def _for_kernel() -> str:
    if _is_wsl():
        return "In PowerShell, run `wsl --update` and then `wsl --shutdown`. It must be WSL 2, not WSL 1."
    if in_container():
        return (
            "A container uses its engine's kernel. Update Docker Desktop or Docker Engine, or use Colima. "
            "gVisor and Apple's `container` are reported to have no Landlock."
        )
    return (
        "Use Linux 5.13 or later, with `landlock` listed in /sys/kernel/security/lsm. If it is not listed, "
        "add it to the kernel's boot option `lsm=`. A container does not help, as it shares this kernel."
    )


def _for_disk() -> str:
    if _is_wsl():
        return "Move the course from the Windows disk to your home folder in WSL, and run Linlab from there."
    return "Move the course to a local disk, and set TMPDIR to a folder on one."
