"""Sphinx settings for `make book`, which builds the site from the repository's root."""

import re

project = "mlc"
author = copyright = "The mlc developers"
extensions = ["myst_nb", "sphinx.ext.autodoc"]
root_doc = "README"
include_patterns = [
    "README.md",
    "CHANGELOG.md",
    "data/README.md",
    "docs/*.md",
    "docs/*.rst",
    "notebooks/*.ipynb",
    "notebooks/results/*/*.md",
]
default_role = "literal"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
nb_execution_mode = "off"
nb_render_markdown_format = "myst"
nb_mime_priority_overrides = [("html", "application/vnd.jupyter.widget-view+json", None)]
html_theme = "sphinx_book_theme"
html_title = "mlc"
html_theme_options = {"navbar_persistent": []}
html_static_path = html_css_files = ["site.css"]

CONTENTS = """
```{toctree}
:caption: The book
:hidden:
:glob:

notebooks/*
```

```{toctree}
:caption: Look up
:hidden:
:glob:

docs/*
data/README
CHANGELOG
```
"""


def complete(app, name, source):
    """Give the README its contents, each chapter its number, and each recorded table a title."""
    if name == root_doc:
        source[0] += CONTENTS
    elif name.startswith("notebooks/results/"):
        title = name.removeprefix("notebooks/results/").replace("_", " ").replace("/", ": ")
        source[0] = f"---\norphan: true\n---\n# Full profile, {title}\n\n{source[0]}"
    elif chapter := re.match(r"notebooks/(\d+)", name):
        source[0] = source[0].replace('"# ', f'"# {int(chapter[1])}. ', 1)


def as_rst(app, what, name, member, options, lines):
    """Docstrings list "name : meaning" under a heading, and write |x| for an absolute value."""
    text = re.sub(r"(?m)^(\w+)\n-{4,}$", r".. rubric:: \1\n", "\n".join(lines))
    text = re.sub(r"(?m)^(\w[\w, ]*) : ", r"``\1``\n    ", text)
    lines[:] = [line if ">>>" in line else line.replace("|", r"\|") for line in text.split("\n")]


def setup(app):
    app.connect("autodoc-process-docstring", as_rst)
    app.connect("source-read", complete)
