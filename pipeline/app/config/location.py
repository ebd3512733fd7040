"""Where `conf/` is."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[2]
# A wheel carries it inside the package; a checkout, installed or not, has the live one beside it.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"

GROUPS = ("experiment", "problem", "optimizer")


def choices(group: str) -> list[str]:
    return sorted(path.stem for path in (CONF / group).glob("*.yaml"))
