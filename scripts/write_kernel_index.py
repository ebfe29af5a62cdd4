"""Write docs/kernel/index.md from the kernel's table: `python scripts/write_kernel_index.py`."""

from pathlib import Path

from exactgen.kernel.table import QUANTITIES, RULES

PATH = Path(__file__).resolve().parent.parent / "docs" / "kernel" / "index.md"
HEAD = """# Quantities and rules

`python scripts/write_kernel_index.py` writes this page from `exactgen/kernel/table.py`. A field marked ? is optional.
"""


def table(title, headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return f"\n## {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def listed(fields):
    return ", ".join(f"`{name.removesuffix('?')}`" + "?" * name.endswith("?") for name in fields)


def link(page):
    return f"[{'format' if page == 'README' else page}]({page}.md)"


def page():
    quantities = [[f"`{name}`", q.of, listed(q.options), q.value, link(q.page)] for name, q in QUANTITIES.items()]
    rules = [
        [
            f"`{name}`",
            f"`{r.quantity}`" if r.quantity else "any",
            r.applies,
            listed(r.witness),
            "any" if r.premises is None else str(r.premises or ""),
            link(r.page),
        ]
        for name, r in RULES.items()
    ]
    return (
        HEAD
        + table("Quantities", ["`quantity`", "`of`", "Options", "Value", "Specified in"], quantities)
        + table("Rules", ["`rule`", "Quantity", "Applies to", "Witness", "Premises", "Specified in"], rules)
    )


if __name__ == "__main__":
    PATH.write_text(page(), encoding="utf-8")
