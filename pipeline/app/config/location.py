"""Where the package and its `conf/` are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[2]
# A wheel carries it inside the package; a checkout, installed or not, has the live one beside it.
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parent / "conf"

GROUPS = ("experiment", "problem", "optimizer")


def choices(group: str) -> list[str]:
    return sorted(path.stem for path in (CONF / group).glob("*.yaml"))
