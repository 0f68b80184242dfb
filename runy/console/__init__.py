"""The terminal UI. It reads the store, and acts through the same code as the commands."""
