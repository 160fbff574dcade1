"""Turning the bytes of a user's text file into text, whatever program saved it."""

import codecs
import re

from grader.errors import GraderError

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_LATIN = ("cp1252", "mac_roman", "cp1250")
_OTHERS = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "cp949", "big5"]
_PUNCTUATION = "\u00a0‘’“”–—…€£°·"
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_MEND = 'Save it as "CSV UTF-8" or as .xlsx.'


def decode(data: bytes, source: str, encoding: str | None = None) -> tuple[str, list[str]]:
    """The text, and a note for the user where the encoding had to be inferred."""
    named = encoding or _declared(data)
    try:
        return data.decode(named or "utf-8").removeprefix("\ufeff"), []
    except LookupError:
        raise GraderError(f"There is no encoding called {encoding!r}. Try cp1252.") from None
    except UnicodeError:
        if named:
            raise GraderError(f"{source} is not valid {named} text. {_MEND}") from None
    if re.search("[\u00c0-\ud7ff]{2}|[a-z][\u00c0-\u017f][a-z]", data.decode("utf-8", "replace")):
        mixed = [line for line in data.splitlines() if not line.isascii() and _is_utf8(line)]
        if len(mixed) > 1:
            raise GraderError(f"{source} mixes UTF-8 with another encoding. {_MEND}")
    inferred = _infer(data)
    if inferred is None:
        raise GraderError(f"{source} is not UTF-8, and its encoding cannot be told. {_MEND}")
    text = data.decode(inferred)
    sample = next(word for word in re.split(r'[,;\t\r\n"]', text) if not word.isascii())
    return text, [
        f"{source} is not UTF-8, so it was read as {inferred}. "
        f'If {sample[:40]!r} is spelled wrongly, save it as "CSV UTF-8" and repeat.'
    ]


def _declared(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    start = data[:200]
    if start[1::2].count(0) > len(start) / 4:
        return "utf-16-le"
    if start[0::2].count(0) > len(start) / 4:
        return "utf-16-be"
    return None


def _is_utf8(data: bytes) -> bool:
    return "\ufffd" not in data.decode("utf-8", "replace")


def _infer(data: bytes) -> str | None:
    # Statistical detectors misjudge the few accents of a Western class list, so try those first.
    for encoding in _LATIN:
        text = data.decode(encoding, "replace")
        if all(_reads_as_latin(text, run) for run in _NOT_ASCII.finditer(text)):
            return encoding
    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_isolation=[*_OTHERS, "cp1252"]).best()
    return best.encoding if best else None


def _reads_as_latin(text: str, run: re.Match[str]) -> bool:
    found = run.group()
    before, after = text[max(run.start() - 1, 0) : run.start()], text[run.end() : run.end() + 1]
    if len(found) > 3 or not all(c.isalpha() or c in _PUNCTUATION for c in found):
        return False
    if len(found) > 1 and found.isalpha() and not (before.isalpha() or after.isalpha()):
        return False
    if before.isalpha() and after.isalpha() and not found.isalpha() and found not in "’–\u00a0·":
        return False
    return not (before.islower() and found[0].isupper())
