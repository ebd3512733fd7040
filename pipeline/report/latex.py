"""A table as LaTeX, ready for `\\input`. Its first line names the packages that it needs."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from pylatexenc.latexencode import RULE_REGEX, UnicodeToLatexConversionRule, UnicodeToLatexEncoder

from pipeline.charts import Table, Tex
from pipeline.report.cells import cell, is_numeric, is_prose
from pipeline.report.typeset import powers

_LONG = 40  # More rows than this do not fit on one page.
_NEEDS = r"% \usepackage{amsmath, booktabs, graphicx, longtable}"
_SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"


def _script(mark: str) -> Callable[[re.Match[str]], str]:
    return lambda run: rf"\text{mark}{{{_escape(unicodedata.normalize('NFKC', run[0]))}}}"


_RULES = [
    (re.compile("[⁰¹²³⁴-⁹⁻ᵏᵀ]+"), _script("superscript")),
    (re.compile("[₀-₉₋₊ₖₜᵢ]+"), _script("subscript")),
    (re.compile("√"), r"\\ensuremath{\\surd}"),
    (re.compile(r"\|"), r"\\textbar{}"),
    (re.compile(r"[\[*]"), r"{\g<0>}"),  # At the start of a row, `\\` would take it as its own.
    (re.compile(r"\s+"), " "),
]
_ENCODER = UnicodeToLatexEncoder(
    conversion_rules=[UnicodeToLatexConversionRule(RULE_REGEX, _RULES), "defaults"],
    unknown_char_warning=False,
)


def as_latex(table: Table) -> str:
    columns = "".join(
        "r" if is_numeric(table, key) else "p{4cm}" if is_prose(table, key) else "l"
        for key in table.columns
    )
    head = " & ".join(map(_prose, table.columns.values()))
    rows = [
        " & ".join(_entry(row.get(key)) for key in table.columns) + r" \\" for row in table.rows
    ]
    caption = rf"\caption{{{_prose(table.title)}. {_prose(table.caption)}}}"
    top = [r"\toprule", rf"{head} \\", r"\midrule"]
    if len(rows) > _LONG:
        opening = [r"{\scriptsize\tabcolsep=3pt", rf"\begin{{longtable}}{{{columns}}}"]
        opening += [rf"{caption} \\", *top, r"\endfirsthead", *top, r"\endhead"]
        closing = r"\end{longtable}}"
    else:
        opening = [r"\begin{table}\centering\footnotesize", caption, _SHRINK_TO_FIT]
        opening += [rf"\begin{{tabular}}{{{columns}}}", *top]
        closing = r"\end{tabular}}\end{table}"
    return "\n".join([_NEEDS, *opening, *rows, r"\bottomrule", closing, ""])


def _entry(value: object) -> str:
    if isinstance(value, Tex):
        return f"${value}$"
    if isinstance(value, int | float) and (text := cell(value))[-1].isdigit():
        mantissa, _, power = text.partition("e")
        return rf"${mantissa} \cdot 10^{{{int(power)}}}$" if power else f"${text}$"
    return _escape(cell(value))


def _prose(text: str) -> str:
    return "".join(
        _escape(run) + (rf"\textsuperscript{{{_escape(power)}}}" if power else "")
        for run, power in powers(text)
    )


@lru_cache(maxsize=1024)  # The encoder is slow, and a long table repeats its words.
def _escape(text: str) -> str:
    return str(_ENCODER.unicode_to_latex(text))
