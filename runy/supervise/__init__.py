"""Keepers: one small program for each process, which starts it, logs it, checks it and ends its tree."""
