class TollError(Exception):
    """A fault in what the user gave. The commands print its message as one line, with no traceback."""
