"""Everything that users may rely on, against tests/data/public_interface.json.

Programs depend on each entry, so none may go or change. After an addition, write the file with
`python -m tests.test_public_interface`, and check that its diff only adds.
"""

import dataclasses
import importlib
import inspect
import io
import json
import re
from contextlib import redirect_stdout, suppress

import hydra

import pipeline
from pipeline.app.cli import COMMANDS
from pipeline.app.config.grid import composed
from pipeline.app.config.location import CONF, GROUPS, choices
from tests.support import ROOT

PINNED = ROOT / "tests/data/public_interface.json"


def members(thing):
    if dataclasses.is_dataclass(thing):
        return [field.name for field in dataclasses.fields(thing) if field.name[0] != "_"]
    if inspect.isclass(thing):
        return [name for name in vars(thing) if name[0] != "_"]
    parameters = inspect.signature(thing).parameters.values()
    return [str(p.replace(annotation=p.empty)) for p in parameters]


def flags(command):
    with redirect_stdout(io.StringIO()) as text, suppress(SystemExit):
        importlib.import_module(f"pipeline.app.commands.{command}").main(["--help"])
    return sorted(set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", text.getvalue(), re.MULTILINE)))


def interface():
    with hydra.initialize_config_dir(str(CONF), version_base="1.3"):
        config = {
            "top": [key for key in composed([]) if "." not in key],
            "experiments": choices("experiment"),
        }
        for group in GROUPS[1:]:
            for name in choices(group):
                keys = composed([f"{group}={name}"])
                config[f"{group}={name}"] = [
                    k for k in keys if k.startswith(f"{group}.") and "._" not in k
                ]
    sweep = pipeline.sweep("alpha=2", "beta=2", "lambda_k=0,0.1,10")
    outputs = {
        "points.csv": sorted(sweep.points.columns),
        "curves": [*sweep.curves.columns, *sweep.curves.curve.cat.categories],
        "summary.json": [*sweep.summary, *sweep.summary["transition"][0]],
    }
    return {
        "python": {name: members(getattr(pipeline, name)) for name in pipeline.__all__},
        "commands": {command: flags(command) for command in COMMANDS},
        "config": config,
        "outputs": outputs,
    }


def test_the_public_interface_is_the_pinned_one():
    assert interface() == json.loads(PINNED.read_bytes())


def test_help_lists_the_commands_and_the_experiments(command):
    text = command("--help").stdout
    assert all(name in text for name in (*COMMANDS, *choices("experiment"), "Examples"))


if __name__ == "__main__":
    PINNED.write_text(json.dumps(interface(), indent=1) + "\n")
