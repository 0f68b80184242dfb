"""Compares what is rendered with what was applied, and acts on the difference: once, or as the daemon."""
