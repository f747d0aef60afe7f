"""Looking through a hand-in's files for notebooks, and what every kind of assignment says of them."""

from collections.abc import Callable
from typing import TypeVar

from autograder.core.errors import Unreadable
from autograder.core.messages import Message
from autograder.intake.cells import decode
from autograder.intake.handin import HandIn, is_notebook

Read = TypeVar("Read")


def read_notebook_files(
    hand_in: HandIn, read: Callable[[str, bytes], Read], names: list[str] | None = None
) -> tuple[dict[str, Read], dict[str, Message]]:
    """What `read` makes of `names`, or else of each likely notebook; and why any is unreadable."""
    found, causes, files = {}, dict(hand_in.refused), hand_in.files
    for name in files if names is None else names:
        if names or len(files) == 1 or is_notebook(name) or '"cell_type"' in decode(files[name][:100_000]):
            try:
                found[name] = read(name, files[name])
            except Unreadable as error:
                causes[name] = error.cause
    return found, causes


def damaged_files(causes: dict[str, Message]) -> Unreadable:
    listed = [Message("{file}: {cause}", file=file, cause=cause) for file, cause in causes.items()]
    return Unreadable("{causes:; }", causes=listed[:5])


def rival_files(names: list[str], proper: str) -> Unreadable:
    return Unreadable(
        "{names:and} hold different answers; name the one that counts {proper}",
        names=names[:5],
        proper=proper,
    )


def found_elsewhere(name: str, proper: str) -> Message:
    return Message("The work was found in {name}, not in {proper}.", name=name, proper=proper)


def left_out(causes: dict[str, Message]) -> list[Message]:
    return [Message("{file} was left out: {cause}.", file=file, cause=why) for file, why in causes.items()]
