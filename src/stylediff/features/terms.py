"""Phrases that the user gives: those to ask about, and a file of terms for the vocabulary."""

import re
from collections.abc import Iterable
from pathlib import Path

from stylediff.base.errors import StyleDiffError, refuse_first
from stylediff.base.files import PathLike

MOST_TERMS = 2000
_NEGATION = re.compile(
    r"\b(no|not|non|none|nobody|nothing|never|neither|nor|without|lacks?|lacking|absent|absence|except|zero)\b"
    r"|n['\N{RIGHT SINGLE QUOTATION MARK}]t\b|\bfree (of|from)\b|-free\b",
    re.IGNORECASE,
)


def checked_phrases(phrases: str | Iterable[str]) -> list[str]:
    """Without repeats. Negations are refused, because the encoder reads "no dogs" as "dogs"."""
    checked = list(dict.fromkeys(map(str.strip, [phrases] if isinstance(phrases, str) else phrases)))
    for phrase in checked:
        refuse_first(
            (not phrase, "A phrase is an empty text."),
            (
                bool(_NEGATION.search(phrase)),
                f"The encoder cannot read the negation in '{phrase}'. Name the thing itself: its share says how many "
                "images lack it too.",
            ),
        )
    return checked


def read_terms(file: PathLike) -> list[str]:
    """One a line."""
    try:
        lines = Path(file).expanduser().read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise StyleDiffError(f"{file} is not UTF-8 text. Save it as UTF-8, with one term a line.") from None
    except OSError as error:
        raise StyleDiffError(f"Cannot read the vocabulary {file}: {error.strerror}.") from None
    terms = checked_phrases(filter(str.strip, lines))
    if not 0 < len(terms) <= MOST_TERMS:
        raise StyleDiffError(f"{file} has {len(terms):,} terms. Give 1 to {MOST_TERMS:,}, one a line.")
    return terms
