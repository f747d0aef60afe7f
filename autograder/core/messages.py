"""What a student is told, kept as data until a page or the command line words it."""

from gettext import NullTranslations
from typing import Any


class Language(NullTranslations):
    """`texts` holds the translations by their English. Any other text stays as it is."""

    def __init__(self, code: str = "en", texts: dict[str, str] | None = None) -> None:
        super().__init__()
        self.code, self.texts = code, texts or {}

    def gettext(self, message: str) -> str:
        return self.texts.get(message, message)

    def ngettext(self, msgid1: str, msgid2: str, n: int) -> str:
        return self.gettext(msgid1 if n == 1 else msgid2)

    def number(self, digits: str) -> str:
        """With the decimal mark of prose, which a catalogue gives by translating 0.5."""
        return digits.translate(str.maketrans(".,", ",.")) if "," in str(self.texts.get("0.5")) else digits


ENGLISH = Language()


class Message:
    """The key is the English template, as gettext has it, so a stored message can always be worded.

    A field is text, a number, a message or a list of those. A list's format is its separator, and `and`
    stands for that word. The format `capital` starts a sentence. What a student wrote is never a key.
    A number that stands for code is passed as text, and so keeps its decimal point in every language.
    """

    language = ENGLISH  # that of `str`, which only a notebook's own copy of this class changes

    def __init__(self, key: str = "", /, **fields: Any) -> None:
        self.key, self.fields = key, fields

    def worded(self, language: Language = ENGLISH) -> str:
        template = self.key and language.gettext(self.key)
        fields = {name: _Field(value, language) for name, value in self.fields.items()}
        return template.format_map(fields) if fields else template  # an author's text may hold braces

    def with_fields(self, **fields: Any) -> "Message":
        return Message(self.key, **self.fields | fields)

    def __str__(self) -> str:
        return self.worded(self.language)

    def __bool__(self) -> bool:
        return bool(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return f"Message({self.key!r}, **{self.fields})"


class _Field:
    def __init__(self, value: Any, language: Language) -> None:
        self._value, self._language = value, language

    def __format__(self, form: str) -> str:
        value, language = self._value, self._language
        if isinstance(value, list):
            separator = language.gettext(" and ") if form == "and" else form or ", "
            return separator.join(filter(None, (format(_Field(part, language)) for part in value)))
        if isinstance(value, int | float):
            return language.number(format(value, form))
        value = value.worded(language) if isinstance(value, Message) else value
        return value[:1].upper() + value[1:] if form == "capital" else format(value, form)


NOTHING = Message()


def verbatim(text: str) -> Message:
    """Text that is the same in every language, such as a name or a piece of code."""
    return Message("{text}", text=text) if text else NOTHING


def sentences(*parts: Message) -> Message:
    return Message("{parts: }", parts=list(parts)) if any(parts) else NOTHING
