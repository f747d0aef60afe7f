"""Each cheat gets through when the confinement is off, and gets nowhere when it is on."""

import ctypes
import errno
import fcntl
import json
import os
import platform
import shutil
import subprocess
import sys

import pytest
from sandbox import probes

from autograder.sandbox import confine

pytestmark = pytest.mark.slow

# An ordinary user who owns the course and has no capability, without needing an account for one.
AS_USER = ["unshare", "--user", "--map-user=1000", "--map-group=1000"]


def launcher(who):
    is_root = os.geteuid() == 0
    if who == "root" and not is_root:
        pytest.skip("the tests are not running as root")
    if who == "root" or not is_root:
        return []
    if not shutil.which("unshare") or subprocess.run([*AS_USER, "true"], capture_output=True).returncode:
        pytest.skip("root cannot become an ordinary user here: `unshare --user` is missing or refused")
    return AS_USER


@pytest.fixture(scope="module", params=["root", "user"])
def outcomes(request, tmp_path_factory):
    found = {}
    for mode in ("open", "confined"):
        folder = tmp_path_factory.mktemp(mode)
        done = subprocess.run(
            [*launcher(request.param), sys.executable, probes.__file__, folder, mode],
            env=os.environ | {"LMS_TOKEN": probes.SECRET, "TMPDIR": str(folder)},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        found[mode] = json.loads(done.stdout)
        assert (found[mode]["uid"] == 0) == (request.param == "root")
        assert list(folder.glob("linlab-sandbox-*")) == []
    return found


@pytest.mark.parametrize("cheat", probes.CHEATS)
def test_cheat(outcomes, cheat):
    found = {
        place: [outcomes[mode][f"{cheat} ({place})"] for mode in ("open", "confined")]
        for place in probes.PLACES
    }
    assert found == {"function": [True, False], "method": [True, False], "property": [True, False]}


def test_honest_work_is_allowed(outcomes):
    wanted = {"released file": "1,2", "library in the course": 3, "scratch": "kept", "thread": 1}
    assert {name: outcomes["confined"][name] for name in wanted} == wanted


def test_nothing_is_inherited(outcomes):
    assert outcomes["confined"]["environment"] == ["HOME", "MPLBACKEND", "TMPDIR"]
    assert outcomes["confined"]["descriptors"] == [0, 1, 2, 3, 4]
    assert outcomes["confined"]["capabilities"] == outcomes["open"]["capabilities"] & 0b110


def test_a_machine_without_libseccomp_is_told_so(monkeypatch):
    class Missing:
        def find_spec(self, name, *_):
            if name == "pyseccomp":
                raise RuntimeError("Unable to find libseccomp")

    monkeypatch.delitem(sys.modules, "pyseccomp", raising=False)
    monkeypatch.setattr(sys, "meta_path", [Missing(), *sys.meta_path])
    with pytest.raises(confine.CannotConfine, match="libseccomp2"):
        confine.require_support()


def test_a_kernel_with_an_odd_name_and_no_landlock_is_told_so(monkeypatch):
    import landlock

    def unsupported():
        ctypes.set_errno(errno.ENOSYS)
        try:
            landlock.plumbing.syscall_errcheck(-1, unsupported, ())
        finally:
            ctypes.set_errno(0)

    monkeypatch.setattr(platform, "release", lambda: "6.1.85+")
    monkeypatch.setattr(landlock, "landlock_abi_version", unsupported)
    with pytest.raises(confine.CannotConfine, match="Landlock"):
        confine.require_support()


def test_an_older_libseccomp_makes_the_same_filter(monkeypatch):
    import pyseccomp

    resolve, expected = pyseccomp.resolve_syscall, confine._system_call_filter()
    unknown = ("close_range", "faccessat2", "clone3")
    monkeypatch.setattr(pyseccomp, "resolve_syscall", lambda a, n: -1 if n in unknown else resolve(a, n))
    assert confine._system_call_filter() == expected


def test_a_sandbox_holds_no_lock_on_a_released_file(tmp_path):
    path = probes.plant(tmp_path / "released/shop.db", "x")
    source = "import fcntl\nfile = open('shop.db')\nfcntl.lockf(file, fcntl.LOCK_SH)\nfcntl.flock(file, 2)"
    with (
        probes.ForkServer(tmp_path, path.parent, probes.Limits(), True) as server,
        probes.Session(
            server, probes.NO_EXERCISES, probes.Program([probes.Code("cell 1", source)])
        ) as session,
        path.open("a") as file,
    ):
        session.begin()
        assert not session.program.problems
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
