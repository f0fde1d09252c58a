"""multinet's `.mpx` format, multiplex or multilayer, old or new."""

import csv
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

import numpy as np

from mlc.base.advice import remark
from mlc.base.errors import InputError
from mlc.formats.assemble.network import Edges, Network
from mlc.formats.opening import parsing, read_lines, title_of
from mlc.formats.options import Options
from mlc.formats.readers.graph_objects import Graph, Record, from_graph
from mlc.formats.tables.delimited import separator
from mlc.types.ids import plain

Sections: TypeAlias = dict[str, dict[int, list[str]]]  # each with its rows by line number

SECTIONS = [
    "VERSION", "TYPE", "LAYERS", "ACTORS", "VERTICES", "EDGES",
    "ACTOR ATTRIBUTES", "VERTEX ATTRIBUTES", "EDGE ATTRIBUTES",
]  # fmt: skip
OLD_NAMES = {"NODES": "VERTICES", "VERTEXES": "VERTICES", "NODE ATTRIBUTES": "VERTEX ATTRIBUTES"}
#: What the rows of these sections must be, with commas between their cells, and how to say so.
FORMS = {
    "TYPE": (r"multi(plex|layer),*", "multiplex or multilayer"),
    "VERSION": (r"[\d.]+,*", "a number"),
    "LAYERS": (r"([^,]+,){1,2}(un)?directed.*", "name,DIRECTED or name,UNDIRECTED"),
    "VERTICES": (r"[^,].*,[^,].*", "actor,layer"),
    "EDGE ATTRIBUTES": (r"([^,]+,){1,3}[^,]+", "[layer,]name,type"),
    "EDGES": (r"[^,].*,[^,].*,[^,].*", "actor,actor,layer, with no cell empty"),
}


def read_mpx(path: Path, options: Options) -> Network:
    """Actors are the nodes. An edge attribute with a usual name for a weight is the weight."""
    sections, members = _sections(path, options), defaultdict(list)
    graph = Graph({}, _edges(path, sections), list(sections["EDGES"]))
    names = [row[0] for row in sections["ACTOR ATTRIBUTES"].values()]
    for line, (actor, *values) in sections["ACTORS"].items():
        if actor in graph.nodes:
            _fail(path, line, f"the actor {actor!r} is on more than one row; keep one.")
        graph.nodes[actor] = _record(path, line, names, values, "ACTOR")
    for actor, layer, *_ in sections["VERTICES"].values():
        members[layer].append(actor)
        graph.nodes.setdefault(actor, {})
    network = from_graph(graph, str(path), title_of(path), options)
    ids, none = network.nodes[0], np.zeros(0, dtype=np.int32)
    known = {name.casefold(): name for name in network.layers}
    declared = dict.fromkeys([*(row[0] for row in sections["LAYERS"].values()), *members])
    for name in declared if options.layer is None and options.time is None else ():
        edges = network.layers.pop(known.get(name.casefold(), name), Edges(ids, none, none, none))
        network.layers[name] = replace(edges, members=ids.get_indexer(members[name]))
    network.notes += remark("#VERTEX ATTRIBUTES not used", len(sections["VERTEX ATTRIBUTES"]))
    return network


def _fail(path: Path, line: int, problem: str) -> NoReturn:
    raise InputError(f"{path}, line {line}: {problem}")


def _sections(path: Path, options: Options) -> Sections:
    lines: dict[int, tuple[str, str]] = {}
    current = "EDGES"
    for number, line in read_lines(path, options).items():
        title = " ".join(line[1:].rstrip(",;").upper().split()) if line.startswith("#") else ""
        # An actor may be called "#python".
        is_row = not title or current == "ACTORS" or re.search(r"[,;\t|]", line.rstrip(",;"))
        if match := re.fullmatch(r"(TYPE|VERSION) (.*)", title):
            lines[number] = match[1], match[2]
        elif OLD_NAMES.get(title, title) in SECTIONS:
            current = OLD_NAMES.get(title, title)
        elif not is_row:
            _fail(path, number, f"{line[:40]!r} is no section; a comment starts with --.")
        elif line.strip(",; ") and not line.startswith("--"):
            lines[number] = current, line
    sample = [line for name, line in lines.values() if name == "EDGES"][:100]
    sep = options.take("sep") or ("," if all("," in line for line in sample) else separator(sample))
    sections: Sections = {name: {} for name in SECTIONS}
    for number, (name, line) in lines.items():
        with parsing(f"{path}, line {number},", "separated values"):
            row = next(csv.reader([line], delimiter=sep, skipinitialspace=True, strict=True))
        sections[name][number] = row = [cell.strip() for cell in row]
        form = ",".join(cell if name == "LAYERS" else cell.replace(",", "_") for cell in row)
        if name in FORMS and not re.fullmatch(FORMS[name][0], form, re.IGNORECASE):
            _fail(path, number, f"a row of #{name} is {FORMS[name][1]}.")
    return sections


def _edges(path: Path, sections: Sections) -> list[tuple[Any, Any, Record]]:
    """The edges, with the layer of each end; a layer's own attributes precede the common ones."""
    attributes = defaultdict(list)
    for row in sections["EDGE ATTRIBUTES"].values():
        if len(row) < 4 or row[0] == row[1]:
            attributes[row[0].casefold() if len(row) > 2 else None].append(row[-2])
    multilayer = any(plain(row[0]) == "multilayer" for row in sections["TYPE"].values())
    edges: list[tuple[Any, Any, Record]] = []
    for line, row in sections["EDGES"].items():
        a, layer, b, other = [*row, ""][:4] if multilayer else (row[0], row[2], row[1], row[2])
        names, values = attributes[layer.casefold()] + attributes[None], row[3 + multilayer :]
        own = _record(path, line, names, values, "EDGE") if layer == other else {}
        edges.append((a, b, {"layer 1": layer, "layer 2": other} | own))
    return edges


def _record(
    path: Path, line: int, names: list[str], values: list[str], kind: str
) -> dict[str, str]:
    if len(values) < len(names) or any(values[len(names) :]):
        _fail(
            path,
            line,
            f"the row has {len(values)} values, but #{kind} ATTRIBUTES declares {len(names)} for "
            "it; mend the row, the declaration or #TYPE.",
        )
    return dict(zip(names, values, strict=False))
