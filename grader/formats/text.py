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
_LATIN = ("cp1252", "mac_roman", "cp1250", "cp850")
_OTHERS = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "big5"]
_TOLERATED_ODDNESS = 0.25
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
    # As when two lists were pasted together: any one reading would garble some of the names.
    if any(_is_accented_utf8(line) for line in data.splitlines()):
        raise GraderError(f"{source} mixes UTF-8 with another encoding. {_MEND}")
    inferred = _infer(data)
    if inferred is None:
        raise GraderError(f"{source} is not UTF-8, and its encoding cannot be told. {_MEND}")
    text = data.decode(inferred, "replace")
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


def _is_accented_utf8(line: bytes) -> bool:
    text = line.decode("utf-8", "replace")
    return "\ufffd" not in text and bool(re.search("[A-Za-z][\u00c0-\u017f]", text))


def _infer(data: bytes) -> str | None:
    # Statistical detectors misjudge the few accents of a Western class list, so try those first.
    oddness = {encoding: _oddness(data.decode(encoding, "replace")) for encoding in _LATIN}
    latin = min(oddness, key=oddness.__getitem__)
    if oddness[latin] <= _TOLERATED_ODDNESS:
        return latin
    from charset_normalizer import from_bytes

    # Chinese bytes are often valid Korean too, but then hold more than Hangul.
    is_hangul = not re.search("[^\x00-\x7f\uac00-\ud7a3]", data.decode("cp949", "replace"))
    best = from_bytes(data, cp_isolation=_OTHERS + ["cp949"] * is_hangul).best()
    return best.encoding if best else None


def _oddness(text: str) -> float:
    """The share of the words with accents or signs that no Latin-script language would write."""
    words = [word for word in re.split(r"[\x00-@\[-`{-\x7f\u00a0’–—]+", text) if not word.isascii()]
    odd = sum(not _is_latin_word(word) for word in words)
    return 1.0 if "\ufffd" in text else odd / max(len(words), 1)


def _is_latin_word(word: str) -> bool:
    word = word.lstrip("‘“„«¿¡").rstrip("”»…®™")
    if len(word) <= 1:
        return True
    is_cased = word.isupper() or re.sub("^Ma?c(?=.)", "", word)[1:].islower()
    return word.isalpha() and is_cased and any(map(str.isascii, word)) and "ˆ" not in word
