"""The command line: argument handling only. Heavy modules are imported by the command that needs them."""
