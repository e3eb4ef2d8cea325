"""Reading settings from YAML, and saying what is wrong with them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from rtrecog.errors import UserError
from rtrecog.settings import Settings
from rtrecog.settings.recognition import RecognitionSettings
from rtrecog.settings.section import Section

type AnySettings = Settings | RecognitionSettings | Mapping[str, Any] | str | PathLike[str] | None
"""Settings, a YAML file's path, or a dict like that file. Keys of `recognition` may stand on their own."""

_SECRET_KEY = re.compile("pass|token|secret|header|url", re.IGNORECASE)
_PLAIN_WORD = re.compile(r"[\w.,+% -]{0,40}")


def load_settings(path: Path) -> Settings:
    """The settings in a YAML file. A section with nothing in it counts as unset."""
    from rtrecog.settings.yaml_text import read_yaml  # PyYAML is slow to import, and most runs have no file.

    try:
        sections = read_yaml(path) or {}
        if not isinstance(sections, dict):
            raise UserError(f"it must hold sections of settings: {', '.join(Settings.model_fields)}.")
        empty = {name for name in Settings.model_fields if sections.get(name) in (None, {})}
        return _validated({name: values for name, values in sections.items() if name not in empty})
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def as_settings(given: AnySettings) -> Settings:
    """Whichever way a Python user has them. What they do not name stays out of `model_fields_set`."""
    if isinstance(given, Settings):
        return given
    if isinstance(given, RecognitionSettings):
        return Settings(recognition=given)
    if isinstance(given, str | PathLike):
        return load_settings(Path(given))
    sections = dict(given or {})
    if loose := {key: sections.pop(key) for key in RecognitionSettings.model_fields if key in sections}:
        sections["recognition"] = {**sections.get("recognition", {}), **loose}
    return _validated(sections)


def changed(settings: Settings, changes: Mapping[str, Mapping[str, object]]) -> Settings:
    """A validated copy with some settings replaced, given as {section: {key: value}}."""
    sections = {name: getattr(settings, name) for name in settings.model_fields_set}
    for name, values in changes.items():
        section = getattr(settings, name)
        sections[name] = {key: getattr(section, key) for key in section.model_fields_set} | dict(values)
    return _validated(sections)


def _validated(sections: Mapping[str, Any]) -> Settings:
    try:
        return Settings.model_validate(sections)
    except ValidationError as error:
        # A misspelt key comes first, because it is the cause of a missing one.
        first = min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")
        raise UserError(_explain(first)) from None


def _explain(error: ErrorDetails) -> str:
    place = [part for part in error["loc"] if isinstance(part, str)]
    if place[-1:] == ["[key]"]:
        del place[-2:]
    if error["type"] == "extra_forbidden":
        return _unknown_key(place[:-1], place[-1])
    name, value = ".".join(place), error["input"]
    if error["type"] in ("model_type", "dict_type"):
        return f"{name} must hold `key: value` lines, indented, with a space after each colon."
    shown = isinstance(value, str) and _PLAIN_WORD.fullmatch(value) and not _SECRET_KEY.search(name)
    subject = f"{name} cannot be {value!r}" if shown else f"{name} is not valid"
    reason = error["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
    reason = reason.split(", unable to parse")[0].replace("a valid tuple", "a list in square brackets")
    if shown and error["type"] == "literal_error":
        return f"{subject}: {reason}." + _nearest(value, re.findall(r"'(.*?)'", reason))
    return f"{subject}: {reason}."


def _unknown_key(parents: Sequence[str], key: str) -> str:
    known = list(_keys(Settings))
    prefix = "".join(f"{parent}." for parent in parents)
    siblings = [name.removeprefix(prefix) for name in known if name.rpartition(".")[0] == prefix[:-1]]
    elsewhere = [name for name in known if name == key or name.endswith(f".{key}")]
    if elsewhere and key not in siblings:
        *sections, last = elsewhere[0].split(".")
        home = f"indented under {'.'.join(sections)}" if sections else "at the start of its line"
        return f"{prefix + key!r} is not a setting. Put {last!r} {home}."
    advice = _nearest(key, siblings) or f" Choose from {', '.join(siblings)}."
    return f"{prefix + key!r} is not a setting.{advice}"


def _nearest(word: str, choices: Iterable[str]) -> str:
    matches = get_close_matches(word.lower(), list(choices), n=1, cutoff=0.5)
    return f" Did you mean {matches[0]!r}?" if matches else ""


def _keys(section: type[Section]) -> Iterable[str]:
    """The dotted name of every setting and section within `section`."""
    for name, field in section.model_fields.items():
        yield name
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, Section):
                yield from (f"{name}.{key}" for key in _keys(kind))
