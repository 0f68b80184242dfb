"""The manual: finds the Markdown pages in `man/`, and sets them as roff or as text."""
