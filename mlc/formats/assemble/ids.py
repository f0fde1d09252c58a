"""The ids of all the sources as one list, and those among them that may be slips."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlc.base.advice import listed, remark
from mlc.base.arrays import Array
from mlc.base.errors import InputError, warn
from mlc.formats.assemble.network import POSITION, Network, Rows
from mlc.types.ids import as_ids, keys

#: What a spreadsheet or a terminal makes of an id: 1.2E+11, #REF!, control codes.
DAMAGED = r"^(\d([.,]\d+)?E\+\d+|#N/A|#[A-Z/0]+[!?])$|[\x00-\x1f]"


class Numbering:
    """One position for each distinct id in several lists, in the order in which they are met.

    `keys` are what the `nodes` are matched by; there are none if all the ids are integers.
    """

    def __init__(self, lists: list[pd.Index], ignore_case: bool) -> None:
        integers = all(ids.dtype.kind in "iu" for ids in lists)
        every = np.concatenate([ids if integers else ids.astype(object) for ids in lists])
        codes, distinct = pd.factorize(every if integers else keys(every, ignore_case))
        self.nodes = pd.Index(every[~pd.Index(codes).duplicated()], tupleize_cols=False)
        self.keys = pd.Index([] if integers else distinct)
        pieces = np.split(codes.astype(np.int32), np.cumsum([len(ids) for ids in lists]))
        self._codes = dict(zip(map(id, lists), pieces, strict=False))

    def __call__(self, ids: pd.Index, once_in: str = "") -> Array:
        """The positions of one of the lists, which `once_in` names if it may not repeat a node."""
        if once_in:
            as_ids(self.nodes[self._codes[id(ids)]], what=once_in)
        return self._codes[id(ids)]


def match_positions(network: Network) -> None:
    """Parts without ids must be of one size, and ids beside them must be their row numbers."""
    if (first := network.positions) is None:
        return
    bare = {name: part for name, part in network.parts.items() if part.ids.name == POSITION}
    if any(len(part.ids) != len(first) for part in bare.values()):
        shapes = (
            f"{k} {p.values.shape if isinstance(p, Rows) else p.ids.shape * 2}"
            for k, p in bare.items()
        )
        raise InputError(
            f"{listed(shapes)} have no ids to be aligned by; give them the same nodes."
        )
    for item in [*bare.values(), *network.attributes]:
        item.ids = first if item.ids.name == POSITION else item.ids
    network.nodes = [first, *(ids for ids in network.nodes if ids.name != POSITION)]
    for ids in network.id_lists[1:]:
        if (outside := ~keys(ids).isin(keys(first))).any():
            raise InputError(
                f"A matrix has no ids, only the rows {first[0]} to {first[-1]}, so the id "
                f"{listed(ids[outside], 1)} cannot be joined to it; give both the same ids, for "
                "instance as DataFrames."
            )


def warn_of_odd_ids(texts: pd.Index) -> list[str]:
    """Warn of ids that are kept as typed though they may be slips; return what was said."""
    ids = pa.array(texts, pa.large_string())
    folded = pc.replace_substring_regex(
        pc.utf8_lower(pc.utf8_normalize(ids, "NFKD")), r"^#+|^(\d+)\.0$", r"\1"
    )
    codes = folded.dictionary_encode().indices.to_numpy()
    alike = sorted(texts[np.bincount(codes)[codes] > 1], key=str.lower)
    odd = np.asarray(pc.match_substring_regex(ids, DAMAGED))
    said = remark("ids that look alike are kept apart; if they are one, spell them alike", alike)
    said += remark("kept as ids; check that they are nodes", texts[odd])
    for message in said:
        warn(f"{message}.")
    return said
