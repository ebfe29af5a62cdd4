"""What a cell or a column's name says by its spelling. These signs decide a reading only where it is announced."""

import re
from collections.abc import Callable


def _any_of(pattern: str) -> Callable[[str], object]:
    return re.compile(pattern, re.IGNORECASE).fullmatch


_DECIMAL = r"(?:[0-9]+(?:[.,][0-9]+)*\.?|[.,][0-9]+)(?:e[+-]?[0-9]+)?"
UNIT = r"[kcmµμunp]?(?:m|g|s|l|v|a|w|j|hz|pa)|min|h|hr|sec|days?|years?|in|ft|mi|lbs?|oz|°[cf]|deg|rad|%|usd|eur|[$€£]"
TRUTHS = {"false": "0", "true": "1"}

is_number = _any_of(rf"(?![0-9]+\.[0-9][0-9]?\.[0-9])[-+−]?{_DECIMAL}(?:/{_DECIMAL})?|true|false")
is_missing = _any_of(
    r"[-+−]?(nan|inf|infinity|∞)|na|n[/.]a\.?|n\.?d\.|<na>|nat|nil|null|none|missing|unknown|undefined|error|failed"
    r"|(not|no) (available|measured|applicable|data|value)|[-–—?.*]*|#(n/a|[a-z/0]+[!?])"
)
_is_date = _any_of(r"[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{2,4}\b.*")
_is_mistyped = _any_of(r"[-+−($€£¥ ]*[.,]?[0-9][0-9.,'’_\s\ufffd]*(e[-+]?[0-9]*|[%‰$€£¥)]|°?[a-zµ]{0,2}|.?[-+/][-+.]?)")
is_year = _any_of(r"(18|19|20|21)[0-9][0-9]")
is_unit = _any_of(rf"({UNIT})(/({UNIT}))?|[(\[].*[)\]]")
is_note = re.compile(r"\W*(sources?|notes?|quelle|generated|exported|created|updated)\s*:", re.IGNORECASE).match
is_usual_name = _any_of(
    r"[xyz]|values?|counts?|samples?|data|name|label|kind|type|class|category|group|region|country|city|state|year"
    r"|item|product|row_0|.+\\.+"
)

is_index = _any_of(r"#|idx|index|no\.?|nr\.?|row|row[ _]?(no|num|number|index)")
is_unnamed = _any_of(r"|unnamed: [0-9]+|__index_level_[0-9]+__")
is_id = re.compile(r"(?i:(.*[\W_])?(id|uid|uuid|idx)|#|id[\W_].*|(row|user|sample|subject)id)|.*[a-z](Id|ID)").fullmatch
may_be_id = _any_of(
    r"(.*[\W_])?(index|no\.?|nr\.?|#|key|code)|(sample|subject|patient|participant|trial|run|record|obs|observation"
    r"|case|serial|seq|item|line|entry|replicate|rep|identifier|point|number|num)([ _]?(num|number))?"
)
is_count = _any_of(r"counts?|cnt|freq|frequency|proportion|prob|probability|pmf|occurrences|anzahl|häufigkeit")
may_be_mass = _any_of(
    r"(.*[\W_])?(weights?|wt|wgt|counts?|freq|frequency|prob|probability)|w|mass(es)?|gewicht|probs|multiplicity"
)
may_be_count = _any_of(r"n|len|size|p|num|number|share|percent|pct|density")
is_body_measure = _any_of(r"(.*[\W_])?(height|length|width|age|bmi|radius|volume|mpg|h)([\W_].*)?")
is_total = _any_of(
    r"\W*((grand|sub|row|col|column|overall)[\W_]?)?(totals?|totale|totaal|totalt|sums?|summe|suma|somme|soma|gesamt"
    r"|gesamtsumme|gesamtergebnis|insgesamt|итого|всего|合计|合計|总计|(?-i:Σ)|∑)"
    r"(\W*| *\(.*\)| (of|all|général|general)\b.*)"
)
is_margin = _any_of(r"\W*(all|overall|margins?|combined)\W*")
is_statistic = _any_of(r"(average|avg|mean|median|std|stdev|min|max|mittelwert|durchschnitt|moyenne|promedio)\W*")


def is_word(cell: str) -> bool:
    """A name, label or date, rather than a number, a mistyped number or a missing one."""
    return not (is_number(cell) or is_missing(cell) or (_is_mistyped(cell) and not _is_date(cell)))


def counts(cells: list[str]) -> bool:
    """0, 1, 2, ... or 1, 2, 3, ..."""
    return cells[0] in ("0", "1") and cells == list(map(str, range(int(cells[0]), int(cells[0]) + len(cells))))
