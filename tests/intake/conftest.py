import pytest
from support import master

from autograder.intake.choose import Intake


@pytest.fixture(scope="session")
def intake():
    return Intake(master(), ())
