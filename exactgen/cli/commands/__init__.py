"""One module per command, with `add_arguments(parser)` and `run(args) -> exit status`; its docstring is its help.

`--help` imports them all, so each imports the rest of the package inside `run`.
"""
