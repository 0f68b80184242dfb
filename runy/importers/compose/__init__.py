"""Reads process-compose files."""
