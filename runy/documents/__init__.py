"""Turns the workspace's files into documents and diagnostics: discovery, YAML and the schemas."""
