"""Pajek's `.net`, with its several relations and with Infomap's multilayer sections."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

from mlc.base.advice import listed
from mlc.base.errors import InputError
from mlc.formats.assemble.network import Network
from mlc.formats.opening import MAX_NODES, check_size, read_lines, title_of
from mlc.formats.options import Options
from mlc.formats.readers.graph_objects import Graph, from_graph

#: For each section of edges, where a row has its two nodes, their layers, and the weight.
EDGES = {
    **dict.fromkeys(["edges", "arcs", "links", "bipartite"], (0, 1, None, None, 2)),
    **dict.fromkeys(["multilayer", "multiplex"], (1, 3, 0, 2, 4)),
    "intra": (1, 2, 0, 0, 3),
    "inter": (1, 1, 0, 2, 3),
}
LISTS = ["edgeslist", "arcslist", "matrix"]
VERTICES = ["vertices", "nodes"]
#: What a project file holds beside its network. Each is followed by a *Vertices of its own.
EXTRAS = ["partition", "vector", "permutation", "cluster", "hierarchy", "description"]


#: A `*name`, the words after it, and the rows below it by line number.
Section: TypeAlias = tuple[str, list[str], dict[int, list[str]]]


def read_pajek(path: Path, options: Options) -> Network:
    """Vertices take their labels as ids. `*Edges :2 "name"` opens a layer."""
    sections = _sections(path, options)
    sizes, rows = next(((w, rows) for k, w, rows in sections if k in VERTICES), ([], {}))
    count, first_mode, *_ = [int(word) for word in sizes if word.isdecimal()] + [0, 0]
    check_size(path, count, MAX_NODES, "vertices")
    labels = {row[0]: row[:2][-1] for row in rows.values()}
    numbers = labels if len(labels) >= count else map(str, range(1, count + 1))
    graph = Graph({i: {"label": labels.get(i, i)} for i in [*numbers, *labels]}, [], lines := [])
    titles = {words[0][1:]: words[1] for _, words, _ in sections if words[1:] and ":" in words[0]}
    for section in (section for section in sections if section[0] in (*EDGES, *LISTS)):
        for number, (u, v, a, b, weight) in _edges(section, title_of(path), first_mode):
            if "" in (u, v, a, b) or count and not (u in graph.nodes and v in graph.nodes):
                raise InputError(
                    f"{path}, line {number}: the row is too short, or its ends {listed([u, v])} "
                    f"are not both among the {count} vertices; correct it."
                )
            layers = {"layer 1": titles.get(a, a), "layer 2": titles.get(b, b)}
            graph.edges.append((u, v, layers | {"weight": weight}))
            lines.append(number)
    return from_graph(
        graph.renamed(graph.names(str(path), ["label"])), str(path), title_of(path), options
    )


def _sections(path: Path, options: Options) -> list[Section]:
    """The sections of the file's one network, without the extras that follow it."""
    sections, ended = list[Section]([("edges", [], {})]), False
    for number, line in read_lines(path, options).items():
        first, *words = [a or b for a, b in re.findall(r'"([^"]*)"|(\S+)', line)]
        name = first[1:].lower()
        if line[0] not in "*%#" and not ended:
            sections[-1][2][number] = [first, *words]
        elif line[0] != "*" or name in EXTRAS or ended and name == "vertices":
            ended |= line[0] == "*"
        elif (
            ended
            or name not in ("network", *VERTICES, *EDGES, *LISTS)
            or (name in ("network", "vertices") and any(rows for *_, rows in sections))
        ):
            raise InputError(
                f"{path}, line {number}: {first} is a section that mlc does not read, or part of "
                "a second network; save one network a file, with plain *Edges."
            )
        else:
            sections.append((name, words, {}))
    return sections


def _edges(section: Section, name: str, first_mode: int) -> Iterator[tuple[int, list[str]]]:
    """Each edge's line, and its source, target, their layers, and weight."""
    kind, title, rows = section
    own = title[0][1:] if title and title[0].startswith(":") else name
    for row, (number, words) in enumerate(rows.items(), 1):
        layer, words = (words[0][:-1], words[1:]) if words[0].endswith(":") else (own, words)
        if kind == "matrix":  # with two modes, its columns are those of the second
            filled = ((str(j), w) for j, w in enumerate(words, first_mode + 1) if w.strip("0."))
            yield from ((number, [str(row), j, layer, layer, w]) for j, w in filled)
        elif kind in LISTS:
            yield from ((number, [words[0], other, layer, layer, "1"]) for other in words[1:])
        else:
            *places, weight = EDGES[kind]
            cells = [layer if c is None else words[c] if c < len(words) else "" for c in places]
            # Words after the ends, such as "c Blue", are for drawing.
            drawn = weight >= len(words) or words[weight].isalpha() and len(words) > weight + 1
            yield number, [*cells, "1" if drawn else words[weight]]
