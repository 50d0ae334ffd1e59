"""Reads a mail that was saved as it was sent."""

import codecs

from citewell.documents.decoding import decoded
from citewell.documents.formats import Reading
from citewell.documents.mail.headers import parsed_mail
from citewell.documents.mail.reader import read_mail
from citewell.documents.outline import Outline
from citewell.errors import DocumentError


def read_eml(data: bytes, reading: Reading) -> Outline:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # saved again by an editor
        data = decoded(data).text.encode()
    message = parsed_mail(data)
    if not any(message[name] for name in ("From", "To", "Cc", "Date", "Subject")):
        raise DocumentError("not a mail: it has no sender and no subject. Save it from your mail program again")
    return read_mail(message, reading)
