"""Landlock, seccomp and resource limits. The rules are prepared once; each sandbox applies them."""

import ctypes
import errno
import os
import resource
import signal
import struct
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path

import psutil

# Everything else fails with EPERM: no sockets, processes, signals, or changes to a file's mode or owner.
ALLOWED_CALLS = """
    read write readv writev pread64 pwrite64 lseek close close_range dup dup2 dup3 ftruncate fsync fdatasync
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 umask symlink symlinkat
    brk mmap munmap mremap mprotect madvise mbind futex set_robust_list rseq set_tid_address membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer getitimer pause
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage getrlimit
    poll ppoll select pselect6 sched_yield sched_getaffinity getcpu getrandom uname sysinfo
    getpid gettid getppid getuid geteuid getgid getegid exit exit_group
"""
# An older libseccomp lacks these names. Their numbers are the same on every processor.
_NEWER_CALLS = {"clone3": 435, "close_range": 436, "faccessat2": 439}
SYSTEM_READS = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/share/fonts", "/usr/share/zoneinfo"),
    *("/etc/ld.so.cache", "/etc/localtime", "/dev/urandom", "/dev/zero"),
)
PACKAGE = Path(__file__).resolve().parents[1]
OPEN_FILES = 32
_CLONE_THREAD = 0x10000
_CAPABILITY_VERSION, _CAPS_FOR_FILE_MODES = 0x20080522, 0b110  # CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 1, 22, 2


class CannotConfine(Exception):
    """This machine lacks something that the sandbox needs."""


def require_support() -> None:
    if sys.platform != "linux":
        raise CannotConfine(f"it needs Linux, and this is {sys.platform}")
    try:
        import pyseccomp  # noqa: F401
    except (RuntimeError, OSError):
        raise CannotConfine("libseccomp is not installed (the package is libseccomp2 on Debian)") from None
    except AttributeError:
        raise CannotConfine("libseccomp is too old; install version 2.4 or later") from None
    from landlock import LandlockError, landlock_abi_version

    try:
        landlock_abi_version()
    # While it words its error, the library trips over a kernel with a name such as 6.1.85+.
    except (LandlockError, ValueError):
        raise CannotConfine("the kernel has Landlock switched off, or is older than Linux 5.13") from None


class Confinement:
    def __init__(self, released: Path, course: Path, scratch_root: Path) -> None:
        require_support()
        from landlock import FSAccess, Ruleset

        self._reads = Ruleset()
        libraries = [Path(path).resolve() for path in _library_roots()]
        # An installed Linlab carries the solutions, and so may a second copy in another site-packages.
        copies = [
            copy.resolve()
            for root in libraries
            for pattern in ("", "*-packages/", "python3*/*-packages/")
            for copy in root.glob(pattern + PACKAGE.name)
        ]
        for root in libraries:
            # The course often holds the virtual environment; it is hidden only from folders above it.
            hidden = [path for path in (PACKAGE, course, *copies) if path.is_relative_to(root)]
            for path in _all_but(root, hidden, [PACKAGE, course, *copies]):
                self._reads.allow(
                    path, rules=FSAccess.READ_FILE | (FSAccess.READ_DIR if path.is_dir() else 0)
                )
            if hidden and str(root) in map(os.path.realpath, sys.path):
                self._reads.allow(root, rules=FSAccess.READ_DIR)  # importing lists the folder
        self._reads.allow(released, rules=FSAccess.READ_FILE | FSAccess.READ_DIR)
        self._reads.allow(os.devnull, rules=FSAccess.all_file())
        self._reads.allow(scratch_root)
        self._filter = _system_call_filter()

    def apply(self, scratch: Path) -> None:
        from landlock import FSAccess, Ruleset

        # Layers intersect: this one narrows writing from the server's scratch folders to the sandbox's own.
        changes = FSAccess.all() & ~(FSAccess.READ_FILE | FSAccess.READ_DIR)
        writes = Ruleset(changes)
        writes.allow(scratch, rules=changes & ~FSAccess.EXECUTE)
        writes.allow(os.devnull, rules=changes & FSAccess.all_file())
        self._reads.apply()
        writes.apply()
        _drop_capabilities()
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0)
        code = ctypes.create_string_buffer(self._filter)
        program = ctypes.create_string_buffer(
            struct.pack("HP", len(self._filter) // 8, ctypes.addressof(code))
        )
        _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(program))


def limit_resources(memory_mb: int, scratch_mb: int) -> None:
    limits = {
        resource.RLIMIT_FSIZE: scratch_mb << 20,
        resource.RLIMIT_NOFILE: OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    if sys.platform == "linux":
        limits[resource.RLIMIT_AS] = psutil.Process().memory_info().vms + (memory_mb << 20)
    for kind, wanted in limits.items():
        hard = resource.getrlimit(kind)[1]
        limit = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(kind, (limit, limit))


def _library_roots() -> set[str]:
    roots = {*SYSTEM_READS, *sys.path, sysconfig.get_path("stdlib"), str(Path(sys.base_prefix, "lib"))}
    return {root for root in roots if root and Path(root).exists()}


def _all_but(root: Path, hidden: list[Path], secret: list[Path]) -> Iterator[Path]:
    """Paths that cover `root` without `hidden`. Landlock can only allow, so this descends around them."""
    if not any(path.is_relative_to(root) for path in hidden):
        yield root
    elif root not in hidden and os.access(root, os.R_OK | os.X_OK):
        for entry in root.iterdir():
            target = entry.resolve()
            leads_to_secret = any(
                target.is_relative_to(path) or path.is_relative_to(target) for path in secret
            )
            if entry.exists() and not (entry.is_symlink() and leads_to_secret):
                yield from _all_but(target, hidden, secret)


def _system_call_filter() -> bytes:
    import fcntl
    import termios

    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arch, Arg, SyscallFilter, resolve_syscall

    rules = SyscallFilter(ERRNO(errno.EPERM))
    for name in ALLOWED_CALLS.split():
        if (number := _NEWER_CALLS.get(name) or resolve_syscall(Arch.NATIVE, name)) != -1:
            rules.add_rule(ALLOW, number)
    # Before Linux 6.2, Landlock lets a read-only open truncate the file.
    for name, flags in (("open", 1), ("openat", 2)):
        rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC | os.O_ACCMODE, os.O_TRUNC | mode))
    # Not F_SETOWN, which can aim a signal at another process.
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_DUPFD_CLOEXEC):
        rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, command))
    # SQLite needs locks. They succeed and lock nothing: a sandbox is one process, and must block no other.
    rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, fcntl.F_GETLK))
    for command in (fcntl.F_SETLK, fcntl.F_SETLKW):
        rules.add_rule(ERRNO(0), "fcntl", Arg(1, EQ, command))
    rules.add_rule(ERRNO(0), "flock")
    # With this answer, `shutil` copies a file without its extended attributes.
    for name in ("listxattr", "llistxattr", "flistxattr"):
        rules.add_rule(ERRNO(errno.ENOTSUP), name)
    for request in (termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX):
        rules.add_rule(ALLOW, "ioctl", Arg(1, EQ, request))
    rules.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
    # Threads, but no processes. A filter cannot read clone3's flags; ENOSYS makes libc use clone.
    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    rules.add_rule(ERRNO(errno.ENOSYS), _NEWER_CALLS["clone3"])
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def _drop_capabilities() -> None:
    """Root keeps only its way past file modes, which it may need for the libraries. Landlock still binds."""
    header, sets = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
    _call("capget", header, sets)
    kept = sets[0] & _CAPS_FOR_FILE_MODES
    _call("capset", header, (ctypes.c_uint32 * 6)(kept, kept))


def _prctl(option: int, first: int, second: int) -> None:
    _call("prctl", *map(ctypes.c_ulong, (option, first, second, 0, 0)))


def _call(function: str, *arguments: object) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments):
        raise OSError(ctypes.get_errno(), f"{function} failed")
