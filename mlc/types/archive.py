"""Saved results: a NumPy `.npz` archive whose member "index" is JSON. Nothing is pickled.

The index is {"format": "mlc", "version": 3, "value": V}. V is a JSON number, string, boolean or
null, or a list [tag, …] as `_encode` writes it, where arrays are named by member. Version 2 lacks
a predictor's examples, and version 1 also the names of its columns; these then take their defaults.
"""

import datetime
import json
import os
import zipfile
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mlc.base.arrays import Array
from mlc.base.errors import InputError
from mlc.base.files import atomic

VERSION = 3
MAX_BYTES = 16 * 2**30
COLLECTIONS = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}


def write_archive(path: str | os.PathLike[str], value: Any, classes: Mapping[str, type]) -> None:
    """Write plain values, arrays, pandas objects and the dataclasses in `classes`, atomically."""
    arrays: dict[str, Any] = {}
    tree = _encode(value, arrays, classes, "result")
    index = json.dumps({"format": "mlc", "version": VERSION, "value": tree})
    if not Path(path).parent.is_dir() or (Path(path).exists() and not Path(path).is_file()):
        raise InputError(f"{path} cannot be written; name a file in a folder that exists.")
    with atomic(path) as scratch, scratch.open("wb") as stream:
        np.savez(stream, index=np.frombuffer(index.encode(), np.uint8), **arrays)


def read_archive(path: str | os.PathLike[str], classes: Mapping[str, type]) -> Any:
    """The inverse of `write_archive`."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_BYTES:,} bytes")
        with np.load(path, allow_pickle=False) as arrays:
            index = json.loads(arrays["index"].tobytes())
            if (
                index["format"] == "mlc"
                and index["version"] in range(1, VERSION + 1)
                and index["value"][0] == "Clustering"
            ):
                return _decode(index["value"], arrays, classes)
            problem = (
                f"it has version {index['version']} of the format, and no result that this mlc "
                "knows; upgrade mlc"
            )
    except Exception as error:  # zipfile, NumPy and JSON each fail in ways of their own
        problem = f"{type(error).__name__}, {error}; mlc.load opens what result.save wrote"
    raise InputError(f"{path} cannot be loaded: {problem}.")


def _encode(value: Any, arrays: dict[str, Array], classes: Mapping[str, type], where: str) -> Any:
    def each(*items: Any) -> list[Any]:
        return [_encode(item, arrays, classes, where) for item in items]

    def named(items: Any) -> list[Any]:
        return [[*each(k), _encode(v, arrays, classes, f"{where}[{k!r}]")] for k, v in items]

    name = type(value).__name__
    match value:
        case None | bool() | int() | float() | str():
            return value
        case np.generic():
            return ["scalar", *each(np.asarray(value))]
        case np.ndarray() if value.dtype == object:
            return ["objects", *each(value.shape, value.ravel().tolist())]
        case np.ndarray():
            arrays[member := str(len(arrays))] = value
            return ["array", member]
        case sp.sparray() | sp.spmatrix():
            coo = value.tocoo()
            return ["sparse", *each(value.format, coo.shape, coo.data, coo.coords)]
        case pd.MultiIndex():
            return ["levels", *each([value.get_level_values(k) for k in range(value.nlevels)])]
        case pd.Index():
            return ["index", *each(value.to_numpy(), str(value.dtype), value.name)]
        case pd.Series():
            return ["series", *each(value.to_numpy(), str(value.dtype), value.name, value.index)]
        case pd.DataFrame():
            columns = [column.reset_index(drop=True) for _, column in value.items()]
            return ["frame", *each(columns, value.index, value.columns)]
        case datetime.date():
            return ["time" if isinstance(value, datetime.datetime) else "date", value.isoformat()]
        case pd.api.typing.NAType():
            return ["missing"]
        case Mapping():
            return ["dict", *named(value.items())]
        case _ if COLLECTIONS.get(name) is type(value):
            return [name, *each(*value)]
        case _ if classes.get(name) is type(value):
            return [name, *named((f.name, getattr(value, f.name)) for f in fields(classes[name]))]
    if where.startswith("result['predictor']"):
        raise InputError(
            "This result predicts through your own module or function, which only pickle could "
            "store, so nothing was saved. dataclasses.replace(result, predictor=None).save(path) "
            "keeps all but `predict` and `place`. To keep those too, build the network as a "
            "torch.nn.Sequential of Linear, PReLU, ReLU and Tanh layers."
        )
    raise InputError(
        f"{where} holds a {name}, which only pickle could store, so nothing was saved; remove it, "
        "or save dataclasses.replace(result, details={})."
    )


def _decode(tree: Any, arrays: Any, classes: Mapping[str, type]) -> Any:
    if not isinstance(tree, list):
        return tree
    tag, *rest = tree
    if tag == "dict" or tag in classes:
        items = {_decode(k, arrays, classes): _decode(v, arrays, classes) for k, v in rest}
        return classes[tag](**items) if tag in classes else items
    match tag, [_decode(part, arrays, classes) for part in rest]:
        case "array", [member]:
            return arrays[member]
        case "scalar", [array]:
            return array[()]
        case "objects", [shape, objects]:
            return np.fromiter(objects, object, len(objects)).reshape(shape)
        case "sparse", [form, shape, data, coords]:
            return sp.coo_array((data, coords), shape).asformat(form)
        case "levels", [levels]:
            return pd.MultiIndex.from_arrays(levels)
        case "index", [values, dtype, name]:
            return pd.Index(values, dtype, name=name, tupleize_cols=False)
        case "series", [values, dtype, name, index]:
            return pd.Series(values, index, dtype, name)
        case "frame", [columns, index, titles]:
            frame = pd.DataFrame(dict(enumerate(columns)), pd.RangeIndex(len(index)))
            return frame.set_axis(index).set_axis(titles, axis=1)
        case "time", [text]:
            return pd.Timestamp(text)
        case "date", [text]:
            return datetime.date.fromisoformat(text)
        case "missing", []:
            return pd.NA
        case _, parts:
            return COLLECTIONS[tag](parts)
