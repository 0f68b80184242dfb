"""The benchmark: runy beside its peers, and runy alone on large workspaces."""
