"""Write the corpus in tests/rejected/: `python scripts/write_rejected.py [FAMILY...]`.

Each module in tests/faults/ is one family, and becomes one folder. See tests/rejected/README.md.
"""

import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent / "tests"

if __name__ == "__main__":
    sys.path.insert(0, str(TESTS))
    from faults import families, files_of

    for family in sys.argv[1:] or families():
        contents, folder = files_of(family), TESTS / "rejected" / family
        folder.mkdir(parents=True, exist_ok=True)
        for stale in folder.iterdir():
            stale.unlink()
        for name, data in contents.items():
            (folder / name).write_bytes(data)
