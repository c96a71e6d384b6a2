"""What the judge decides."""

from dataclasses import dataclass
from enum import StrEnum

from ivcds.dialogue import Actions


class Reason(StrEnum):
    SERVED = "served"
    REFUSED_RIGHTLY = "said that it was impossible"
    WRONG_VALUE = "gave a wrong value"
    WRONG_ITEM = "answered about something else"
    UNANSWERED = "left a request unanswered"
    BARE = "gave no fact behind its answer"
    LISTED = "read out a list"
    REFUSED = "refused a possible goal"
    NOT_REFUSED = "did not say that it was impossible"
    NOT_DONE = "did not set it"
    WRONG_CALL = "its tool calls did not do it"
    ERROR = "assistant error"


@dataclass(frozen=True)
class Verdict:
    reason: Reason
    detail: str
    wrong_values: Actions = ()
    verified: bool | None = None

    @property
    def success(self) -> bool:
        return self.reason in (Reason.SERVED, Reason.REFUSED_RIGHTLY)


def false_statement(wrong: Actions, sentence: str) -> Verdict:
    return Verdict(
        Reason.WRONG_VALUE, f"“{wrong[0].value}” is false in: {sentence}", wrong_values=tuple(dict.fromkeys(wrong))
    )
