"""Running one test's body on its recorded examples."""

import pickle
import traceback
from dataclasses import dataclass, field, replace

import pytest
from hypothesis.errors import UnsatisfiedAssumption

from autograder.checks.calls import Call, Callee, CallLog, Error, Stopped
from autograder.checks.proxy import StudentError, StudentProxy
from autograder.checks.values import noting_shapes
from autograder.core.errors import GraderFault
from autograder.core.messages import NOTHING, Message
from autograder.kinds.lesson.suite import HiddenTest


@dataclass(frozen=True)
class Failure:
    message: Message  # what the test found, unless the function raised or was stopped
    history: CallLog  # the calls of the failing example
    example: bytes
    error: Error | None = None
    stop: Stopped | None = None
    pending: Call | None = None  # the call that had to be stopped
    raised: BaseException | None = None
    positions: range = range(0)  # of its calls, among all that the test made
    only_shape: bool = False  # every value was right


@dataclass
class Replay:
    history: CallLog = field(default_factory=list)
    failure: Failure | None = None


def replay(test: HiddenTest, examples: list[bytes], callee: Callee) -> Replay:
    """Stop at the first failure, which is the smallest as the examples are sorted. A wrong shape can wait."""
    outcome, misshapen = Replay(), None
    for example in examples:
        student = StudentProxy(callee, test.interface)
        arguments = pickle.loads(example)
        history = student._history
        try:
            with noting_shapes() as notes:
                test.body(student=student, **test.fixtures, **arguments)
        except UnsatisfiedAssumption:
            pass
        except (GraderFault, OSError):
            raise
        except Stopped as stop:
            outcome.failure = Failure(NOTHING, history, example, stop=stop, pending=student._pending)
        except StudentError as error:
            outcome.failure = Failure(NOTHING, history, example, error=history[-1][1].error, raised=error)
        except AssertionError as error:
            ours = error.args and isinstance(error.args[0], Message)
            message = error.args[0] if ours else Message(str(error).strip()[:500])
            outcome.failure = Failure(message, history, example, raised=error)
        except pytest.fail.Exception as error:
            message = Message("it raised no error") if _is_from_raises(error) else Message(str(error))
            outcome.failure = Failure(message, history, example, raised=error)
        except Exception as error:
            # The student's doing only if the model solution passes this test, which the judge makes sure of.
            outcome.failure = Failure(_misfit(history), history, example, raised=error)
        before = len(outcome.history)
        outcome.history += history
        positions = range(before, len(outcome.history))
        if outcome.failure:
            outcome.failure = replace(outcome.failure, positions=positions)
            break
        if notes and not misshapen:
            misshapen = Failure(notes[0], history, example, positions=positions, only_shape=True)
    outcome.failure = outcome.failure or misshapen
    return outcome


def _misfit(history: CallLog) -> Message:
    if history and history[-1][0].member and history[-1][1].value is None:
        return Message("`{member}` gives None", member=history[-1][0].member)
    return Message("the result is not in the form asked for")


def _is_from_raises(error: BaseException) -> bool:
    """`pytest.raises` fails as its `with` block ends, and `pytest.fail` where the test calls it."""
    return any(frame.name == "__exit__" for frame in traceback.extract_tb(error.__traceback__))
