"""Settings by name: from `NAME=VALUE`, a TOML file or a preset, and onto a problem and a search."""

import difflib
import json
import re
import textwrap
import tomllib
from collections.abc import Iterable, Mapping
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from engine.automata.problems import Problem, Rewards
from engine.automata.wiring import Wiring
from engine.errors import UserError, about
from engine.evolution.settings import SECTIONS, SearchSettings
from engine.files import read_text_file
from engine.settings import Settings
from resources import FOLDER

Values = dict[str, Any]
MOST_CONDITIONS = 64
_OTHER_NAMES = {"search": "method", "functions": "activations", "neighborhood": "neighbourhood"}


class Configuration(NamedTuple):
    values: Values
    conditions: dict[str, Values]
    """For a study: each is laid over `values`."""

    def then(self, later: Configuration) -> Configuration:
        """The later one's values win, and each of its conditions meets each of these."""
        pairs = product(*[(each.conditions or {"": {}}).items() for each in (self, later)])
        conditions = {", ".join(filter(None, (a, b))): x | y for (a, x), (b, y) in pairs}
        conditions.pop("", None)
        if len(conditions) > MOST_CONDITIONS:
            raise UserError(f"A study has at most {MOST_CONDITIONS} conditions.")
        return Configuration(self.values | later.values, conditions)


def configured(
    problem: Problem, search: SearchSettings, values: Mapping[str, Any]
) -> tuple[Problem, SearchSettings]:
    """A name is that of a setting of the search, or else of the problem. Text becomes numbers."""
    kinds = (SearchSettings, Wiring, Rewards, type(problem))
    parts = [kind.offered() for kind in kinds]
    for name in values.keys() - (known := [name for part in parts for name in part]):
        near = difflib.get_close_matches(name, known, 1)
        hint = f"Did you mean {near[0]}?" if near else "`cppn-explorer settings` lists them."
        raise UserError(f"{problem.name} has no setting called {name!r}. {hint}")
    of_search, wiring, rewards, own = ({k: values[k] for k in p if k in values} for p in parts)
    own |= {"wiring": problem.wiring.changed(**wiring)}
    own |= {"rewards": problem.rewards.changed(**rewards)}
    return problem.changed(**own), search.changed(**of_search)


def assigned(assignments: Iterable[str]) -> Configuration:
    """From `NAME=VALUE`."""
    return Configuration(dict(map(_halves, assignments)), {})


def swept(sweep: str) -> Configuration:
    """From `NAME=A,B,C`. A value that is a list has `+` between its items."""
    name, listed = _halves(sweep)
    values = [value.strip() for value in listed.split(",") if value.strip()]
    if len(set(values)) < len(values):
        raise UserError(f"{sweep} has one value twice.")
    return Configuration({}, {f"{name}={value}": {name: value} for value in values})


def presets() -> list[str]:
    return sorted(path.stem for path in (FOLDER / "presets").glob("*.toml"))


def preset(name: str) -> Configuration:
    if name not in presets():
        raise UserError(f"There is no preset called {name!r}; there are {', '.join(presets())}.")
    return read_configuration(FOLDER / "presets" / f"{name}.toml")


def read_configuration(path: Path) -> Configuration:
    with about(path.name):
        try:
            document = tomllib.loads(read_text_file(path, 1) or "\0")
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise UserError(f"this is not valid TOML ({error}).") from None
        conditions = document.pop("conditions", {})
        if not (isinstance(conditions, dict) and all(map(_is_table, conditions.values()))):
            raise UserError("give each condition a table of its own, as [conditions.NAME].")
        own = Configuration(_flat(document), {k: _flat(v) for k, v in conditions.items()})
        return Configuration({}, {}).then(own)


def as_toml(search: SearchSettings) -> str:
    """Every setting with what it means. One that is at its default is a comment."""

    def entry(kind: type[Settings], name: str) -> str:
        meaning = textwrap.fill(
            kind.model_fields[name].description or "", 98, initial_indent="## ",
            subsequent_indent="## ",
        )  # fmt: skip
        value = getattr(search, name)
        line = f"{name} =" if value is None else f"{name} = {json.dumps(value)}"
        return f"{meaning}\n{'' if name in search.changes else '# '}{line}\n"

    sections = [
        f"[{title.lower().replace(' ', '_')}]\n" + "".join(entry(kind, n) for n in kind.offered())
        for title, kind in SECTIONS.items()
    ]
    return "\n".join([entry(SearchSettings, "method"), *sections])


def _is_table(value: object) -> bool:
    return isinstance(value, dict)


def _flat(table: Values) -> Values:
    """Tables only arrange a file, so they may have any name."""
    values: Values = {}
    for key, value in table.items():
        found = _flat(value) if _is_table(value) else {_canonical(key): value}
        if twice := found.keys() & values.keys():
            raise UserError(
                f"{twice.pop()} is set twice. To compare values, use [conditions.NAME] tables."
            )
        values |= found
    return values


def _halves(assignment: str) -> tuple[str, str]:
    name, _, value = assignment.partition("=")
    if not (name.strip() and value.strip(" ,")):
        raise UserError(f"{assignment!r} needs a name and a value, as in add_node=0.2.")
    return _canonical(name), value.strip().strip("\"'").lower()


def _canonical(name: str) -> str:
    name = re.sub(r"[\s-]+", "_", name.strip().lower())
    return _OTHER_NAMES.get(name, name)
