"""runy runs a local stack from YAML resources. man/runy-architecture.7.md maps the packages."""

__version__ = "0.1.0"

KINDS = ("process", "port", "folder", "worktree", "watcher")
"""Here, because the lowest layers and the quickest commands need them too."""
