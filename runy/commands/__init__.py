"""One module for each command: arguments in, text out.

A module's docstring is its help, and it has `arguments(parser)` and `run(call) -> int`. Only the module
that is called gets loaded.
"""
