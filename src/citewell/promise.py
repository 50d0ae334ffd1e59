"""What the terminal and a chat message say of an answer's error rate."""

from citewell.domain import Answer
from citewell.language.words import percent


def promise_of(answer: Answer) -> str:
    """Empty for a refusal, and for an answer that a person approved."""
    if answer.status != "answered" or answer.basis == "approved":
        return ""
    if answer.calibrated:
        return f"Calibrated on your documents for at most {percent(answer.max_error)} wrong."
    return "Check the quote: the error rate has not been measured on your documents."
