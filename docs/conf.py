"""Sphinx settings for `make book`, which builds the site from the repository's root."""

project = "mlc"
author = copyright = "The mlc developers"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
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
napoleon_use_ivar = True
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
nb_execution_mode = "off"
nb_render_markdown_format = "myst"
nb_mime_priority_overrides = [("html", "application/vnd.jupyter.widget-view+json", None)]
html_theme = "sphinx_book_theme"
html_title = "mlc"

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
    """Give the README the table of contents, and each recorded table a title."""
    if name == root_doc:
        source[0] += CONTENTS
    elif name.startswith("notebooks/results/"):
        title = name.removeprefix("notebooks/results/").replace("_", " ").replace("/", ": ")
        source[0] = f"---\norphan: true\n---\n# Full profile, {title}\n\n{source[0]}"


def setup(app):
    app.connect("source-read", complete)
