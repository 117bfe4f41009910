"""Sphinx's settings. The reference is read from the installed package."""

import usc_native

project = "usc_native"
release = usc_native.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

# Links to headings then work as they do on GitHub, and broken ones are warnings.
myst_heading_anchors = 3

default_role = "py:obj"
autodoc_default_options = {"members": True, "inherited-members": "BaseException, float"}
autodoc_member_order = "bysource"
autodoc_typehints = "none"
napoleon_google_docstring = False
napoleon_use_ivar = True
napoleon_use_param = False
napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"usc_native {release}"
html_show_copyright = False
html_copy_source = False


def skip_inherited_from_sklearn(app, what, name, member, skip, options):
    """Their docstrings link into scikit-learn's own manual."""
    return True if (getattr(member, "__module__", None) or "").startswith("sklearn.") else None


def hide_constructors(app, what, name, member, options, signature, returns):
    """Only the estimators are built by calling their class."""
    return ("", None) if what in ("class", "exception") and ".sklearn." not in name else None


def keep_colons(app, what, name, member, options, lines):
    """Napoleon would take all before a colon in a property's first line for its type."""
    if what == "property" and lines:
        lines[0] = f": {lines[0]}"


def setup(app):
    app.connect("autodoc-process-signature", hide_constructors)
    app.connect("autodoc-process-docstring", keep_colons, priority=0)
    app.connect("autodoc-skip-member", skip_inherited_from_sklearn)
