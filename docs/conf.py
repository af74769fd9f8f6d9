"""Sphinx's settings. Build the manual with ``sphinx-build -W docs build/manual``."""

import cyresample

project = "cyresample"
release = cyresample.__version__

extensions = [
    "myst_parser",
    "numpydoc",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx_gallery.gen_gallery",
]
templates_path = ["_templates"]

# The pages are Markdown that a code host can show too, so they link to headings as it does.
myst_heading_anchors = 3

# Quoted names are values to be typed, so their quotes stay straight.
smartquotes = False

# The docstrings give the types. `name` is a link if that name is in the reference, or else code.
autodoc_typehints = "none"
autodoc_preserve_defaults = True
default_role = "py:obj"
numpydoc_show_class_members = False
# Known sections in their order, and exactly the parameters of the signature. Methods may be brief.
numpydoc_validation_checks = {"GL06", "GL07", "PR01", "PR02"}
numpydoc_validation_exclude = {r"\.Plan\.", r"\.Kernel\.", r"\.CoordinateMap", r"\.Level"}

sphinx_gallery_conf = {
    "examples_dirs": "../examples/gallery",
    "gallery_dirs": "gallery",
    "filename_pattern": r"\.py$",
    "within_subsection_order": "FileNameSortKey",
    "image_srcset": ["2x"],
    "run_stale_examples": True,
    "download_all_examples": False,
    "thumbnail_size": (600, 300),
    "min_reported_time": float("inf"),
    "notebook_extensions": set(),
    "show_signature": False,
    "write_computation_times": False,
}

html_theme = "pydata_sphinx_theme"
html_title = f"{project} {release}"
html_static_path = ["_static"]
html_css_files = ["manual.css"]
html_sidebars = {"**": ["pages.html"]}
html_show_copyright = False
html_show_sourcelink = False
# The pages are short and their tables are wide, so they have no list of headings beside them.
html_theme_options = {"navbar_center": [], "secondary_sidebar_items": []}
