"""YAML with every value left as text, so that each setting's own type decides what it means.

Left to guess, YAML reads the password 0123 as 83, the topic `no` as false and `window: yes` as 1.
"""

import re
from pathlib import Path
from typing import Any

import yaml

from rtrecog.errors import UserError

MAX_BYTES, MAX_DEPTH = 100_000, 20
_NULLS = {"", "~", "null", "Null", "NULL"}
_NAMED_BY_THE_USER = {"zones", "lines"}


def read_yaml(path: Path) -> Any:
    """Dicts and lists of strings and None. An error never quotes the file, which may hold passwords."""
    source = _read(path)
    try:
        _screen(source)
        return _plain(yaml.compose(source, yaml.BaseLoader))
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise UserError(
            f"the YAML breaks at line {mark.line + 1 if mark else 1}. Write `key: value`, "
            "indent with spaces, and put single quotes round text that has punctuation."
        ) from None
    except yaml.YAMLError:
        raise UserError("it is not plain UTF-8 text. Save it as UTF-8.") from None


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            source = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"{error.strerror}. Give --config the path of a YAML settings file.") from None
    if len(source) > MAX_BYTES:
        raise UserError(f"it is over {MAX_BYTES // 1000} kB, too large to be a settings file.")
    return source


def _screen(source: bytes) -> None:
    depth = 0
    for event in yaml.parse(source, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise UserError("it is nested too deeply to be a settings file.")
        # A password that starts with & or ! would otherwise vanish without a word.
        if getattr(event, "anchor", None) or getattr(event, "tag", None):
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise UserError(f"line {line}: put quotes round text that starts with &, * or !.")


def _plain(node: yaml.Node | None, parent: str = "") -> Any:
    if isinstance(node, yaml.MappingNode):
        return _mapping(node, any_keys=parent in _NAMED_BY_THE_USER)
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item) for item in node.value]
    if isinstance(node, yaml.ScalarNode) and (node.style or node.value not in _NULLS):
        return node.value
    return None


def _mapping(node: yaml.MappingNode, any_keys: bool) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in node.value:
        line = key.start_mark.line + 1
        # With the space after a colon forgotten, a password can end up in the key.
        if not isinstance(key, yaml.ScalarNode) or (not any_keys and re.search(r"[:=\s]", key.value)):
            raise UserError(f"line {line}: a key must be one word, then a colon and a space.")
        if key.value in mapping:
            raise UserError(f"line {line}: {key.value!r} is given twice. Keep one of them.")
        mapping[key.value] = _plain(value, key.value)
    return mapping
