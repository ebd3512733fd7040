"""Sentences are plain text, so that a terminal can show them. A page raises their exponents."""

import re
from collections.abc import Iterator

_POWER = re.compile(r"\^(?:\(((?:[^()]|\([^()]*\))+)\)|(−?(?:\d+(?:\.\d+)?|[^\W\d_])))")
_MATHEMATICS = re.compile("[Α-ω−]")


def powers(text: str) -> Iterator[tuple[str, str]]:
    """Split a text into runs, each with the exponent that follows it.

    Only a word with a Greek letter or a true minus sign counts, so a column `x^2` stays as it is.

    >>> list(powers("x^2 falls as k^−ω."))
    [('x^2 falls as k', '−ω'), ('.', '')]
    """
    done = 0
    for match in _POWER.finditer(text):
        word = text[: match.start()].rpartition(" ")[2] + match[0]
        if _MATHEMATICS.search(word):
            yield text[done : match.start()], match[1] or match[2]
            done = match.end()
    yield text[done:], ""
