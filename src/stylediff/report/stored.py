"""A result as a file, from which its page is drawn again. docs/report.md describes the format.

It holds no pickle: only the record types that the result's own fields name are ever built from it.
"""

import io
import json
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

import numpy as np
from PIL import Image

from stylediff.base.errors import StyleDiffError, require_known_format
from stylediff.data.entries import item_at
from stylediff.data.items import Item, Table
from stylediff.report.album import ALBUMS, Album, album_of
from stylediff.tasks.compare.atlas import Atlas
from stylediff.tasks.compare.results import Diff
from stylediff.tasks.score.statistics import Statistics

VERSION, INDEX = 1, "stylediff-result"


def packed(result: Any) -> bytes:
    """Call it after the page is drawn: it keeps the pictures, the map and the distances that the page used."""
    arrays: dict[str, Any] = {}
    types, numbers = _types([type(result)]), dict[int, tuple[int, Any]]()

    def array(values: Any) -> str:
        arrays[name := str(len(arrays))] = values
        return name

    def encoded(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, np.ndarray | Image.Image):
            return {"$": "array" if isinstance(value, np.ndarray) else "image", "name": array(np.asarray(value))}
        if isinstance(value, Mapping):
            return {"$": "dict", "items": [[encoded(key), encoded(each)] for key, each in value.items()]}
        if (kind := next((each for each in type(value).__mro__ if types.get(each.__name__) is each), None)) is None:
            return list(map(encoded, value))
        if id(value) in numbers:
            return {"$": "same", "number": numbers[id(value)][0]}
        # The record stays alive here, so that no other takes its id.
        numbers[id(value)] = (number := len(numbers)), value
        kept = _kept(value)
        content = {name: encoded(each) for name, each in kept.items()}
        if isinstance(value, Table):
            content["album"] = {**vars(album_of(value)), "bare": value.items is None, "digests": array(_digests(value))}
        return {"$": kind.__name__, "number": number, "fields": content}

    index = json.dumps({"version": VERSION, "result": encoded(result)}).encode()
    np.savez(file := io.BytesIO(), allow_pickle=False, **{INDEX: np.frombuffer(index, np.uint8)}, **arrays)
    return file.getvalue()


def unpacked(path: Path, kinds: Iterable[type]) -> Any:
    types, records = _types(kinds), dict[int, Any]()

    def decoded(value: Any) -> Any:
        if not isinstance(value, dict):
            return tuple(map(decoded, value)) if isinstance(value, list) else value
        match value["$"]:
            case "array":
                return arrays[value["name"]]
            case "image":
                return Image.fromarray(arrays[value["name"]])
            case "dict":
                return dict(map(decoded, value["items"]))
            case "same":
                return records[value["number"]]
        kind, album = types[value["$"]], value["fields"].pop("album", None)
        content = {name: decoded(each) for name, each in value["fields"].items()}
        if issubclass(kind, Diff):
            content["measure_distances"] = partial(np.asarray, content["measure_distances"])
        if album:
            digests = arrays[album.pop("digests")].tolist()
            content["items"] = None if album.pop("bare") else list(map(_item, album["names"], digests))
        records[value["number"]] = record = kind(**content)
        if album:
            ALBUMS[record] = Album(**album)
        return record

    try:
        with np.load(path, allow_pickle=False) as arrays:
            index = json.loads(arrays[INDEX].tobytes())
            require_known_format(index["version"], VERSION, path)
            return decoded(index["result"])
    except StyleDiffError:
        raise
    except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile):
        raise StyleDiffError(f"{path} is damaged. Run the command that wrote it again.") from None


def _kept(record: Any) -> dict[str, Any]:
    """Its fields, less the large ones that no page shows."""
    if isinstance(record, Atlas):
        record = record.flattened()
    kept = {each.name: getattr(record, each.name) for each in fields(record)} if is_dataclass(record) else None
    kept = kept or record._asdict()
    if isinstance(record, Diff):
        kept |= {"axes": replace(record.axes, directions=None), "measure_distances": vars(record).get("distances")}
    if isinstance(record, Statistics):
        kept["covariance"] = np.empty((0, 0))
    if isinstance(atlas := kept.get("atlas"), Atlas) and "places" not in vars(atlas):
        kept["atlas"] = None
    return kept | {"items": None} if isinstance(record, Table) else kept


def _digests(table: Table) -> Any:
    return np.array([item.digest for item in table.items or ()], np.uint64)


def _item(name: str, digest: int) -> Item:
    item = item_at(name)
    return replace(item, digest=digest) if digest else item


def _types(hints: Iterable[Any]) -> dict[str, Any]:
    """The dataclasses and named tuples in these annotations, and in those of their fields."""
    found: dict[str, Any] = {}
    waiting = list(hints)
    while waiting:
        if not isinstance(hint := waiting.pop(), type) or not (is_dataclass(hint) or hasattr(hint, "_fields")):
            waiting += get_args(hint)
        elif hint.__name__ not in found:
            found[hint.__name__] = hint
            waiting += [each.type for each in fields(hint)] if is_dataclass(hint) else hint.__annotations__.values()
    return found
