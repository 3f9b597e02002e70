"""Undoes what a diff has been through on its way: a mail's quoted-printable or base64, and CRLF."""

import re

from imagepatch.core.fields import Invalid

ENCODED = re.compile(rb"^content-transfer-encoding:\s*(quoted-printable|base64)\s*$", re.IGNORECASE | re.MULTILINE)
_NEXT_MAIL = re.compile(rb"^(?=From \S+ .*\n[\w-]+:)", re.MULTILINE)
_FIRST_HEADER = re.compile(rb"^(@@ -|diff --git |\*\*\* [\d,]+ \*{4}).*", re.MULTILINE)
_END_OF_HEADERS = re.compile(rb"\n\r?\n")


def as_made(data: bytes) -> bytes:
    """If the diff's own headers end in CRLF, it was saved so, and its carriage returns are not the patched file's."""
    return data.replace(b"\r\n", b"\n") if is_saved_with_crlf(data) else data


def is_saved_with_crlf(data: bytes) -> bool:
    header = _FIRST_HEADER.search(data)
    return bool(header and header[0].endswith(b"\r"))


def decoded_mails(data: bytes) -> bytes:
    """Everything else keeps its bytes."""
    if not ENCODED.search(data):
        return data
    decoded = []
    line = 1
    for mail in _NEXT_MAIL.split(data):
        decoded.append(as_made(_decoded(mail, line)))
        line += mail.count(b"\n")
    return b"".join(decoded)


def _decoded(mail: bytes, line: int) -> bytes:
    import email

    parts = [part for part in email.message_from_bytes(mail.lstrip()).walk() if not part.is_multipart()]
    encodings = {str(part.get("Content-Transfer-Encoding", "")).lower() for part in parts}
    if not encodings & {"quoted-printable", "base64"}:
        return mail
    headers = _END_OF_HEADERS.split(mail.lstrip(), maxsplit=1)[0]
    texts = [ENCODED.sub(b"", headers) + b"\n"]
    for part in parts:
        if part.get_content_type() == "text/html":
            continue
        body = part.get_payload(decode=True)
        if part.defects or not isinstance(body, bytes):
            raise Invalid(f"has a mail that can't be decoded on its line {line}", "save the mail again, whole")
        texts.append(as_made(body))
    return b"".join(text if text.endswith(b"\n") else text + b"\n" for text in texts)
