"""Which reader a file gets: by its suffix or, for plain text, by how it starts."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from mlc.base.errors import InputError
from mlc.formats.assemble.network import Network
from mlc.formats.opening import read_start, suffix_of
from mlc.formats.options import Options
from mlc.formats.readers.any_table import read_tables
from mlc.formats.readers.edge_table import read_konect
from mlc.formats.readers.matlab import read_matlab
from mlc.formats.readers.matrix_market import read_matrix_market
from mlc.formats.readers.mpx import read_mpx
from mlc.formats.readers.muxviz import config_rows, read_config, read_edges
from mlc.formats.readers.numpy_files import read_npy, read_npz
from mlc.formats.readers.pajek import read_pajek
from mlc.formats.readers.single_cell import read_annotated_file
from mlc.formats.readers.text_graphs import read_dict_edges, read_gml, read_sif
from mlc.formats.readers.xml_graphs import read_gexf, read_graphml
from mlc.formats.tables.files import FRAMES, WORKBOOKS

Reader: TypeAlias = Callable[[Path, Options], Network]

#: The formats that are not text, and so cannot be read while they are packed.
BINARY: dict[str, Reader] = {
    **dict.fromkeys(WORKBOOKS + FRAMES, read_tables),
    **dict.fromkeys([".h5ad", ".h5mu"], read_annotated_file),
    ".mat": read_matlab,
    ".npz": read_npz,
    ".npy": read_npy,
}
BY_SUFFIX: dict[str, Reader] = {
    **BINARY,
    **dict.fromkeys([".config", ".cfg"], read_config),
    ".mpx": read_mpx,
    ".graphml": read_graphml,
    ".gml": read_gml,
    ".gexf": read_gexf,
    ".sif": read_sif,
    ".mtx": read_matrix_market,
}
#: Any other file is text, and these formats show themselves in their first lines.
BY_START: dict[str, Reader] = {
    r"(?i)(\s|[%#].*\n)*+\*(vertices|network|nodes|edges|arcs|links|intra|multi)": read_pajek,
    r"%\s*(sym|asym|bip)\b": read_konect,
    r"(?i)\s*%%?matrixmarket": read_matrix_market,
    r"(\s|--.*\n)*+#(TYPE|VERSION|LAYERS|ACTORS|EDGES)\s*(multi\w+|[\d.]+)?\s*\n": read_mpx,
    r"(?s)\s*<.*<graphml|\s*<graphml": read_graphml,
    r"(?s)\s*<.*<gexf|\s*<gexf": read_gexf,
    r"(\s|(#|Creator|Version).*\n)*+graph\s*\[": read_gml,
    r"(#.*\n|\n)*+[^\s,;]+ \S+ \{('.*)?\} *(\n|$)": read_dict_edges,
}
#: The suffixes of the other text files that are read from a folder.
TEXTS = [
    ".csv", ".tsv", ".txt", ".tab", ".dat", ".edgelist", ".edges", ".edge", ".el", ".links",
    ".ncol", ".net", ".paj", ".gct",
]  # fmt: skip

_GRAPH, _CELLS = "save the graph as GraphML, or its edges as CSV", "save it as .h5ad"
#: Formats that mlc does not read: what each is, and what to do.
FOREIGN = {
    **dict.fromkeys(
        [".rds", ".rdata", ".rda"], ("R's own format", "save a table as CSV, or a graph as GraphML")
    ),
    ".xls": ("an old Excel workbook", "save it as .xlsx"),
    ".ods": ("an OpenDocument sheet", "save it as .xlsx"),
    ".dta": ("a Stata file", "save it as CSV"),
    ".sav": ("an SPSS file", "save it as CSV"),
    **dict.fromkeys([".json", ".cyjs"], ("JSON", _GRAPH)),
    **dict.fromkeys([".dot", ".gv"], ("Graphviz's DOT", _GRAPH)),
    ".dl": ("UCINET's DL", _GRAPH),
    **dict.fromkeys([".adjlist", ".lgl", ".metis"], ("an adjacency list", _GRAPH)),
    ".loom": ("a loom file", _CELLS),
    ".h5": ("HDF5, such as 10x Genomics writes", _CELLS),
    **dict.fromkeys(
        [".pkl", ".pickle", ".gpickle", ".pt", ".pth"],
        (
            "a pickle, which can run code",
            "if you trust it, load it and pass the object to mlc.read",
        ),
    ),
    ".mlc": ("a saved result", "open it with mlc.load"),
}
#: The same for folders, by the names of their files.
FOREIGN_FOLDERS = {
    r"barcodes\.tsv.*matrix\.mtx": ("a 10x Genomics folder", _CELLS),
    r"\bpart-\d{5}.* part-\d{5}": ("a table in parts", "join them, or save it as Parquet"),
    r"^$": ("an empty folder", "name the folder that holds the files"),
}
#: What lies beside the data in a folder.
PROSE = re.compile(
    r"(?i)[.~]|(citation|meta)\.(?!csv|tsv)|(.*[\W_])?(readme|licen[cs]e|copying|changelog|notice)"
    r"(?![a-z])(?!.*\.[ct]sv)"
)


def reader_for(path: Path, options: Options) -> Reader:
    """The reader of a file; a known format that has none is refused by name."""
    if (suffix := suffix_of(path)) in FOREIGN:
        raise InputError("{} is {}, which mlc does not read; {}.".format(path, *FOREIGN[suffix]))
    if suffix in BINARY and suffix != path.suffix.lower():
        raise InputError(f"{path} is packed, and mlc unpacks only text; unpack it first.")
    if suffix in BY_SUFFIX or config_rows(path, options):
        return BY_SUFFIX.get(suffix, read_config)
    start = read_start(path, options)[: 2**14]
    if start.startswith(("PK\x03\x04", "%PDF", "SQLite format")) or "\0\0\0" in start[:200]:
        raise InputError(f"{path} is not text; if mlc reads its format, give it the usual suffix.")
    fallback = read_edges if suffix == ".edges" else read_tables
    return next((reader for sign, reader in BY_START.items() if re.match(sign, start)), fallback)


def data_files(folder: Path) -> list[Path]:
    """A folder's files of data, by name: those with a usual suffix or, without any such, all."""
    files = sorted(f for f in folder.iterdir() if f.is_file() and not PROSE.match(f.name))
    for sign, (name, remedy) in FOREIGN_FOLDERS.items():
        if re.search(sign, " ".join(file.name for file in files)):
            raise InputError(f"{folder} is {name}, which mlc does not read; {remedy}.")
    usual = [f for f in files if suffix_of(f) in (*BY_SUFFIX, *TEXTS) or f.name.startswith("out.")]
    return usual or files
