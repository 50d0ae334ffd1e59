"""What mends a failure, as a terminal says it and as the web app does.

A message ends with a remedy's terminal wording. Messages are stored and wrapped in others, so the remedy is known
again by that wording, here and in the web app, which is built with this table.
"""

import re
from dataclasses import dataclass
from typing import Literal

# What the web app offers for it.
Control = Literal["documents", "settings", "accuracy", "password"]

_SENTENCE_START, _SENTENCE_END = r"(?:^|(?<=\. )|(?<=\n))", r"(?=\.?(?:$|\n)|\. )"


@dataclass(frozen=True)
class Remedy:
    """Each `{}` of `in_terminal` is a blank. With nothing `in_app`, the app leaves the sentence out."""

    in_terminal: str
    in_app: str
    control: Control | None = None

    def __call__(self, *values: object) -> str:
        return self.in_terminal.format(*values)

    @property
    def pattern(self) -> str:
        """Python and JavaScript read it alike."""
        words = ".*?".join(map(re.escape, self.in_terminal.removesuffix(".").split("{}")))
        return rf"{words}{_SENTENCE_END}\.?"


ADD_DOCUMENTS = Remedy(
    "Name a folder with --docs FOLDER, or add documents with: citewell ingest FOLDER{}", "Add documents.", "documents"
)
OTHER_COLLECTIONS = Remedy("For --collection, the store has: {}.", "")
LIST_DOCUMENTS = Remedy("List them with: citewell docs", "Choose among those that are stored.", "documents")
LIST_UNREAD = Remedy("citewell ingest lists them.", "The list of documents names them.", "documents")
LIST_HISTORY = Remedy("List them with: citewell history", "It may have been deleted.")
LIST_USERS = Remedy("List them with: citewell users list", "They may have been removed.")
GIVE_PASSWORD = Remedy("Give the right one with: citewell ingest --password", "Type its password.", "password")
NAME_ENCODING = Remedy(
    "If its letters look wrong, save it as UTF-8 or name another --encoding",
    "If its letters look wrong, save it as UTF-8 and add it again.",
)
READ_LONGER = Remedy("Save it again, or raise CITEWELL_READ_TIMEOUT", "Save it again, or split it.")
INSTALL_EXTRA = Remedy(
    'Install citewell again with [{}] added. In a clone, that is: pip install ".[{}]"',
    "This copy of citewell was installed without that part. Its guide to installing says how to add it.",
)
EXCLUDE = Remedy("Delete it, or leave it out with: citewell ingest FOLDER --exclude NAME", "Delete it there.")
PURGE_THERE = Remedy('Purge it there with --collection "{}".', "Purge it there too.")
RUN_AGAIN = Remedy("Then run the command again{}.", "Then try again.")

CHOOSE_MODEL = Remedy("Choose one with citewell setup, or name one with --model.", "Choose one.", "settings")
CLOSED_BOOK = Remedy("Or let a chat model answer from its own knowledge:\ncitewell faq --closed-book{}", "")
GIVE_KEY = Remedy("Put {} in .env, or run: {}", "Give it one.", "settings")
CHECK_KEY = Remedy("Check the key, then run: {}", "Check the key.", "settings")
COPY_KEY = Remedy("Copy it again, into {}.", "Copy it again.", "settings")
CHECK_ADDRESS = Remedy("Check its address ({}).", "Check its address.", "settings")
CHECK_CONNECTION = Remedy(
    "Check the connection and the address ({}).", "Check the connection and the address.", "settings"
)
START_OLLAMA = Remedy(
    "Check OLLAMA_BASE_URL and OLLAMA_HOST, or {}start it with: ollama serve",
    "Install Ollama, or start it.",
    "settings",
)
PULL = Remedy("Run: ollama pull {}", "Download it, or choose another.", "settings")
NAME_MODEL = Remedy("Name another model, as in: {}", "Choose another model.", "settings")
LARGER_MODEL = Remedy("Try again, or name a larger model.", "Try again, or choose a larger model.", "settings")
WAIT_LONGER = Remedy("Try again, or raise CITEWELL_TIMEOUT.", "Try again, or choose a quicker model.", "settings")
MORE_TOKENS = Remedy(
    "Raise CITEWELL_MAX_TOKENS from {} to {}, or name another model.", "Choose another model.", "settings"
)
FEWER_TOKENS = Remedy("Lower CITEWELL_MAX_TOKENS.", "Choose a model that takes more.", "settings")
TRACE = Remedy("The trace is in {}, in citewell's home folder.", "")

CALIBRATE_AGAIN = Remedy("Run citewell calibrate again.", "Calibrate it again.", "accuracy")
DRAW_SAMPLE = Remedy("Review a random sample: citewell calibrate --sample 300", "Mark a random sample.", "accuracy")
SEE_MISSES = Remedy("See the misses with citewell eval.", "")
LOOSER_RATE = Remedy("These support --max-error {}.", "Choose a looser rate, or mark more answers.")

NAME_COLUMN = Remedy("Choose one, as in: --{}", "Choose one.")
GIVE_COLUMN = Remedy("Give --{} a header or a letter.", "Choose one of them.")
SEPARATE_COLUMNS = Remedy("Check the column flags.", "Choose them again.")
NAME_ANSWER_COLUMN = Remedy("Name the column with --answer-column.", "Choose the column for the answers.")
POINT_AT_QUESTIONS = Remedy("Say where they are with --header-row and --question-column.", "Choose their column.")
READ_OTHER_COLUMN = Remedy("To read it instead, give --question-column.", "")
NAME_SHEET = Remedy("To fill one, name it with --sheet.", "")
NO_SHEETS = Remedy("Only a workbook has sheets, so leave out --sheet.", "Only a workbook has sheets.")

_OF_THE_SERVER = (
    r"\b(?:CITEWELL_[A-Z_]+|[A-Z]+_(?:API_KEY|BASE_URL|PROXY)|SEARXNG_URL|ALLOWED_ORIGINS|SSL_CERT_FILE|HF_HOME"
    r"|citewell (?:docs|doctor|ingest|worker)|pip install)\b"
)
OPERATOR = Remedy("", "This has to be mended where the server runs. Its log says how.")

# The last stands for any other sentence that names a setting of the server, which nobody can change in a browser.
PATTERNS = {each: each.pattern for each in [*globals().values()] if isinstance(each, Remedy)} | {
    OPERATOR: rf"{_SENTENCE_START}(?:(?!\. ).)*?{_OF_THE_SERVER}.*?{_SENTENCE_END}\.?"
}


def parted(message: str) -> tuple[str, list[Remedy]]:
    """The cause alone, and the remedies that the message names."""
    found = []
    for remedy, pattern in PATTERNS.items():
        message, count = re.subn(rf"{pattern}\s*", "", message)
        found += [remedy] if count else []
    return message.strip(), found
