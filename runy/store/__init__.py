"""The only code that knows the paths, locks and formats under `.runy/` and the user's state folder.

Every command loads part of this package, so it imports next to nothing.
"""
