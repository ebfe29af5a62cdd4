"""Find the steps for the catalogue's lemma files, and store them: `python scripts/write_proofs.py [FILE...]`."""

import json
import sys
from pathlib import Path

from exactgen.formats.lemmas import lemma_file
from exactgen.papers.instances.proofs import FOLDER, found_steps

if __name__ == "__main__":
    for file in map(Path, sys.argv[1:] or sorted(FOLDER.glob("*.lemma"))):
        steps = found_steps(text := lemma_file(file))
        if missing := [name for name, lemma in text.lemmas.items() if not (lemma.is_given or name in steps)]:
            sys.exit(f"{file.name}: not proved: {', '.join(missing)}")
        lines = (f'"{name}":{json.dumps(step, separators=(",", ":"))}' for name, step in steps.items())
        file.with_suffix(".json").write_text("{" + ",\n".join(lines) + "}\n", encoding="utf-8")
