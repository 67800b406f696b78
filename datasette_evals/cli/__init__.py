"""The click commands: they parse options, call the other packages and print."""
