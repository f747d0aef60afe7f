"""`linlab doctor`, and every command on a simulated Mac and Windows."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from support import ROOT, notebook, submit
from typer.testing import CliRunner

from autograder.batch import probe
from autograder.cli import container, doctor
from autograder.cli.app import app
from autograder.sandbox import confine

# Only Linlab's own modules are told of the other system: the libraries here were built for Linux.
ELSEWHERE = """
import builtins, contextlib, io, json, os, sys, types
system, commands = sys.argv[1], json.loads(sys.argv[2])
modules, calls = "landlock pyseccomp", "sched_getaffinity listxattr getxattr setxattr pidfd_open"
if system == "win32":
    modules += " pwd grp fcntl resource termios"
    calls += " fork getuid getgid geteuid chown O_NOFOLLOW O_NONBLOCK"

class Altered(types.ModuleType):
    def __getattr__(self, name):
        if name in calls.split():
            raise AttributeError(name)
        return system if name == "platform" else getattr(sys.modules[self.__name__], name)

def importing(name, globals=None, *args, real=__import__, **kwargs):
    if (globals or {}).get("__name__", "").startswith("autograder"):
        if name in modules.split():
            raise ModuleNotFoundError(name)
        if name in ("os", "sys"):
            return Altered(name)
    return real(name, globals, *args, **kwargs)

builtins.__import__ = importing
from autograder.cli.app import main
from autograder.course.frame import configure_nbgrader
if system == "darwin":
    from autograder.sandbox import client
    client._BOOT = client._BOOT.replace("main(setup)", "sys.platform = 'darwin'; main(setup)")
ends = {}
for command in commands:
    sys.argv[:] = ["linlab", *command.split()]
    with contextlib.redirect_stdout(io.StringIO()) as said:
        try:
            main()
        except SystemExit as end:
            ends[command] = end.code, said.getvalue()
print(json.dumps(ends))
"""


def on(system, course, *commands):
    """By command, its exit code or last line, and what it printed. A traceback fails the test."""
    program = [sys.executable, "-c", ELSEWHERE, system, json.dumps(commands)]
    done = subprocess.run(program, cwd=course.root, capture_output=True, text=True, check=False)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    return json.loads(done.stdout)


@pytest.mark.slow
def test_on_windows_every_command_points_to_the_doctor(course):
    names = set(typer.main.get_command(app).commands) - {"doctor"}
    ends = on("win32", course, "--help", "doctor", *(f"{name} perceptron" for name in names))
    assert ends.pop("--help")[0] == 0
    code, said = ends.pop("doctor")
    assert "cannot grade safely" in code and "WSL 2" in said and "docker run" in said
    (line,) = {code for code, _ in ends.values()}
    assert "linlab doctor" in line and "\n" not in line


@pytest.mark.slow
def test_on_a_mac_only_running_students_code_is_refused(course, monkeypatch):
    submit(course, "ana", notebook())
    (course.root / "roster.csv").write_text("id,name\nana,Ana Luz\n")
    works = ["init new --only perceptron", "roster roster.csv", "release perceptron", "collect perceptron"]
    works += ["grade perceptron --no-sandbox", "status", "feedback perceptron", "report perceptron"]
    works += ["export perceptron", "accept perceptron --all", "update", "audit perceptron --only margins"]
    refused = ["grade perceptron", "score perceptron submitted/ana/perceptron"]
    ends = on("darwin", course, *refused, "doctor", *works)
    assert {command: ends[command][0] for command in works} == dict.fromkeys(works, 0)
    for command in refused:
        assert "linlab doctor" in ends[command][0] and "\n" not in ends[command][0]
    assert "Colima" in ends["doctor"][1]


@pytest.mark.slow
@pytest.mark.parametrize("variable", ["UNRELATED", "LINLAB_CONTAINER"])
def test_the_doctor_passes_this_machine_and_leaves_nothing_behind(course, cli, monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    said = cli("doctor")
    assert "cannot open a network socket" in said and "can grade safely" in said and "BAD" not in said
    assert not list(course.state.glob("linlab-doctor-*"))


@pytest.mark.slow
def test_the_doctor_sees_each_action_that_is_not_stopped(monkeypatch, capsys):
    found = probe.probe(confined=False)
    assert [f.action for f in found if not f.could] == ["take more memory than its limit"]
    monkeypatch.setattr(probe, "probe", lambda _: found)
    done = CliRunner().invoke(app, ["doctor"])
    assert done.exit_code and "BAD  Students' code can start a process." in done.output


@pytest.mark.parametrize(
    ("cause", "release", "contained", "step"),
    [
        ("libseccomp is not installed", "6.8.0", False, "apt-get install libseccomp2"),
        ("no Landlock", "5.10.16.3-microsoft-standard-WSL2", False, "wsl --update"),
        ("no Landlock", "4.4.0", True, "gVisor"),
        ("no Landlock", "5.4.0", False, "lsm="),
    ],
)
def test_the_doctor_names_the_next_step_for_this_system(monkeypatch, cause, release, contained, step):
    def refuse():
        raise confine.CannotConfine(cause)

    monkeypatch.setattr(confine, "require_support", refuse)
    monkeypatch.setattr(doctor.platform, "release", lambda: release)
    monkeypatch.setattr(doctor, "in_container", lambda: contained)
    done = CliRunner().invoke(app, ["doctor"])
    assert done.exit_code and cause in done.output and step in done.output


@pytest.mark.skipif(os.getuid() != 0, reason="only root can become another account")
def test_the_container_runs_as_the_owner_of_the_folder(tmp_path):
    os.chown(tmp_path, 4321, 8765)
    script = f"import os, {container.__name__} as c, random\n"
    script += (
        "os.execve = lambda _, args, env: print(os.getuid(), os.getgid(), os.getgroups(), args)\nc.main()"
    )
    program = [sys.executable, "-c", script, "mark", "quiz"]
    done = subprocess.run(program, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout == "4321 8765 [] ['linlab', 'mark', '--ip=', '--no-browser', 'quiz']\n"
    assert "no folder is mounted" in done.stderr


def test_the_documented_command_is_the_one_that_the_doctor_prints():
    (command,) = (line.strip() for line in doctor._CONTAINER.split("\n") if "docker run" in line)
    assert command in Path(ROOT, "docs/mac-and-windows.md").read_text()
