"""What any script's text may need before it is stored or compared."""

import unicodedata


def well_formed(text: str) -> str:
    """Without lone surrogates, which file names and JSON can hold, and which no store or tokenizer takes."""
    return text.encode(errors="replace").decode()


def unaccented(text: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
