"""Write the pages on statements and errata from the catalogue: `python scripts/write_statement_pages.py`."""

import json
import re
from pathlib import Path

from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.facts import Subject
from exactgen.kernel.objects import read_object
from exactgen.kernel.records import Record
from exactgen.papers.checking import check_statement
from exactgen.papers.settings import kind_in_words
from exactgen.statements import PAPERS, catalogue
from exactgen.statements.cases import Case, Identities, Need
from exactgen.statements.definition import read_value
from exactgen.statements.gan._networks import SIZES

ROOT = Path(__file__).resolve().parent.parent
GENERATED = "<!-- Written by scripts/write_statement_pages.py from exactgen/statements/. Edit those, not this page. -->"

STATEMENTS_HEAD = f"""# Statements

The verdicts that [`exactgen check`](checking.md) reaches, with their limits in italics. `certified` holds on
instances, and only `proved` covers every value. `exactgen check ID --list` gives a statement in words, with its
parameters, and so do the [wordings](kernel/wordings.md).

In the second paper's sizes, {SIZES}.
E1, E2 and E3 are the three terms of Lemma 4."""

WORDINGS_HEAD = """# The wording of each statement

What each [statement](statements.md) says, and what it does, in order, on the first instance of its file in
`certificates/`: the claims that it needs, the exhibits that it draws, and its clauses. Objects have their names in
that file."""

ERRATA_HEAD = """# Errata

Each entry has what is printed, in italics, then the problem and the repair. The main results stand unless an effect is
named. A ✓ marks a counterexample that `exactgen verify` checks; no machine has checked the rest.

We read machine-made copies, without figures, of the first paper's 2020 text and of the second's text dated
March 23, 2022. The second has later versions under another title, which we did not read. A † marks what may be a slip
in our copy. We thank the authors for constructions explicit enough to check."""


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
    limits = f"<br>*{escaped(words)}*" if (words := statement.reason or statement.scope) else ""
    return f"| `{identifier}` | {escaped(statement.title)}:<br>{escaped(statement.formula)}{limits} | {verdict} |"


def statements_page():
    blocks = [GENERATED, STATEMENTS_HEAD]
    for heading, statements in by_paper():
        rows = [row(*entry) for entry in statements.items()]
        blocks += [heading, "\n".join(["| ID | Statement | Verdict |", "|---|---|---|", *rows])]
    return "\n\n".join(blocks) + "\n"


def entry(erratum):
    marks = "†" * erratum.transcription + "✓" * (erratum.evidence == "certified")
    effect = "" if erratum.impact == "None." else f" **Effect:** {escaped(erratum.impact)}"
    printed, problem, repair = map(escaped, (erratum.printed, erratum.problem, erratum.repair))
    return f"- *{printed}*{marks} {problem} **Repair:** {repair}{effect}"


def errata_page():
    blocks = [GENERATED, ERRATA_HEAD]
    for heading, statements in by_paper():
        blocks.append(heading)
        for identifier, statement in statements.items():
            if statement.errata:
                blocks += [f"### {identifier}", f"{escaped(statement.title)}.", "\n".join(map(entry, statement.errata))]
    return "\n\n".join(blocks) + "\n"


class Traced(Case):
    """Replays an instance of a certificate, and notes each thing that the wording does."""

    def __init__(self, statement, instance, stored):
        objects = {}
        for name, record in stored["objects"].items():
            objects[name] = read_object(Record(record, name), objects)
        kinds = {**statement.parameters, **statement.exhibits}
        self.given = {name: read_value(kinds[name], value, objects, name) for name, value in instance.items()}
        self.identities, self.lines = Identities(), []
        super().__init__({name: self.given[name] for name in statement.parameters}, self.identities)
        self.bounds = {}
        for claim in stored["claims"]:
            subject = Subject.of(claim["quantity"], [objects[name] for name in claim["of"]], claim)
            need = Need(subject.quantity, subject.objects, subject.options)
            self.bounds[self.identities.of_need(need)] = Enclosure(Q(claim["lower"]), Q(claim["upper"]))
        self.labels = {self.identities.of(found): name for name, found in objects.items()}

    def prove(self, need):
        raise NotImplementedError("the stored bounds are replayed, and nothing is proved here")

    def measure(self, quantity, *about, **options):
        need = Need(quantity, about, json.loads(json.dumps(options, default=str)))
        about = ", ".join(self.labels[self.identities.of(found)] for found in need.about)
        options = "".join(f" {name}={json.dumps(value).replace(chr(34), '')}" for name, value in need.options.items())
        self.lines.append(f"claim     {need.quantity}({about}){options}")
        return self.bounds[self.identities.of_need(need)]

    def supply(self, name):
        self.lines.append(f"exhibit   {name}")
        return self.given[name]

    def assume(self, name, fact):
        self.lines.append(f"assume    {name}")
        super().assume(name, fact)

    def conclude(self, name, fact):
        self.lines.append(f"conclude  {name}")
        super().conclude(name, fact)


def wording_blocks(identifier, statement):
    module = getattr(statement.wording, "func", statement.wording).__module__.replace(".", "/")
    yield f"### {identifier}\n\nIn [{module.removeprefix('exactgen/statements/')}.py](../../{module}.py)."
    yield escaped(f"{statement.says} {statement.scope}".rstrip())
    for title, kinds in (("Parameters", statement.parameters), ("Exhibits", statement.exhibits)):
        if kinds:
            yield f"{title}: " + "; ".join(f"`{name}`, {kind_in_words(kind)}" for name, kind in kinds.items()) + "."
    file = ROOT / "certificates" / f"{identifier.replace('/', '-')}.json"
    stored = json.loads(file.read_text(encoding="utf-8")) if file.exists() else check_statement(identifier).certificate
    instance = stored["statement"]["instances"][0]
    case = Traced(statement, instance, stored)
    statement.wording(case, **case.values)
    yield "\n".join(["```text", f"instance  {json.dumps(instance)}", *dict.fromkeys(case.lines), "```"])


def wordings_page():
    blocks = [GENERATED, WORDINGS_HEAD]
    for identifier, statement in catalogue().items():
        blocks += wording_blocks(identifier, statement) if statement.wording else []
    return "\n\n".join(blocks) + "\n"


def pages():
    docs = ROOT / "docs"
    return {
        docs / "statements.md": statements_page(),
        docs / "errata.md": errata_page(),
        docs / "kernel" / "wordings.md": wordings_page(),
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
