"""Write docs/statements.md and docs/errata.md from the catalogue: `python scripts/write_statement_pages.py`."""

import re
from pathlib import Path

from exactgen.statements import PAPERS, catalogue

ROOT = Path(__file__).resolve().parent.parent
GENERATED = "<!-- Written by scripts/write_statement_pages.py from exactgen/statements/. Edit those, not this page. -->"

STATEMENTS_HEAD = """# Statements

Every statement of the two papers, with the verdict that `exactgen check` reaches. An ID means the statement as
printed; `-corrected` is a repair, and `-sharp` a stronger result of ours. `certified` means that it holds on the
instances in its certificate, and only `proved` covers every value. [Checking statements](checking.md) explains the
verdicts, and how to check your own instance; the names in the last column are what `--set` takes."""

ERRATA_HEAD = """# Errata

Checking the two papers exactly turned up the points below. Most are slips that leave the results as they are; each
entry says what it means for them. We are grateful to the authors for constructions explicit enough to be checked.

- **Certified**: the statement's certificate holds a counterexample, which `exactgen verify` checks. Remarks beyond
  that counterexample are argued.
- **Argued**: the reasoning here is all the evidence, and no machine has checked it.
- We worked from machine-read copies of the texts, without their figures. An entry that may be a fault of our copy,
  and not of the paper, says so."""


def escaped(text):
    return re.sub(r"([\\`*_|<\[\]])", r"\\\1", text).replace("\\`", "`")


def by_paper():
    statements = catalogue()
    for key, paper in PAPERS.items():
        own = {name: statement for name, statement in statements.items() if name.startswith(f"{key}/")}
        yield f"## {paper.authors}\n\n*{paper.title}*", own


def anchor(identifier):
    return re.sub(r"[/.]", "", identifier)


def row(identifier, statement):
    verdict = statement.verdict
    if statement.wording:
        verdict = f"[{verdict}](../certificates/{identifier.replace('/', '-')}.json)"
    if statement.errata:
        verdict += f", [errata](errata.md#{anchor(identifier)})"
    words = [f"**{escaped(statement.title)}.** {escaped(statement.says)}", escaped(statement.formula)]
    words += [f"*Not checkable.* {escaped(statement.reason)}"] if statement.reason else []
    names = ", ".join(f"`{name}`" for name in [*statement.parameters, *statement.exhibits])
    return f"| `{identifier}` | {'<br>'.join(words)} | {verdict} | {names} |"


def statements_page():
    blocks = [GENERATED, STATEMENTS_HEAD]
    for heading, statements in by_paper():
        rows = [row(*entry) for entry in statements.items()]
        blocks += [heading, "\n".join(["| ID | Statement | Verdict | Parameters |", "|---|---|---|---|", *rows])]
    return "\n\n".join(blocks) + "\n"


def entry(erratum):
    doubt = " This may be a slip in our copy of the text." if erratum.transcription else ""
    return "\n".join(
        [
            f"- **Printed.** {escaped(erratum.printed)}{doubt}",
            f"- **Problem ({erratum.evidence}).** {escaped(erratum.problem)}",
            f"- **Repair.** {escaped(erratum.repair)}",
            f"- **Effect on the main results.** {escaped(erratum.impact)}",
        ]
    )


def errata_page():
    blocks = [GENERATED, ERRATA_HEAD]
    for heading, statements in by_paper():
        blocks.append(heading)
        for identifier, statement in statements.items():
            if statement.errata:
                blocks += [f"### {identifier}", f"{escaped(statement.title)}. Verdict: `{statement.verdict}`."]
                blocks.append("\n\nAlso:\n\n".join(map(entry, statement.errata)))
    return "\n\n".join(blocks) + "\n"


def pages():
    return {ROOT / "docs" / "statements.md": statements_page(), ROOT / "docs" / "errata.md": errata_page()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
