import pytest
from typer.testing import CliRunner

from autograder.cli.app import app


@pytest.fixture
def cli(course, monkeypatch):
    """Run a command in the course's folder, in this process, and return all that it prints."""
    monkeypatch.chdir(course.root)

    def run(*args):
        done = CliRunner().invoke(app, [str(arg) for arg in args], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.output

    return run
