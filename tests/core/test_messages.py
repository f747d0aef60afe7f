from autograder.core.messages import Language, Message, verbatim
from autograder.core.result import Result


class Portuguese(Language):
    def gettext(self, message):
        return {
            "{who:and} lost {points:g}": "{who:and} perderam {points:g}",
            " and ": " e ",
            "you": "você",
        }.get(message, message)


def test_a_stored_message_is_worded_in_the_language_of_the_day():
    message = Message("{who:and} lost {points:g}", who=[Message("you"), "you"], points=1.50)
    result = Result(assignment="a", status="unreadable", max_points=1, reason=message)
    stored = Result.model_validate_json(result.model_dump_json()).reason
    assert (str(stored), stored.worded(Portuguese())) == ("you and you lost 1.5", "você e you perderam 1.5")


def test_braces_in_a_persons_text_stay_text():
    text = "{0.__class__} {"
    assert [str(Message(text)), str(verbatim(text)), str(Message("{a}", a=Message(text)))] == [text] * 3
