"""Bounds on what is read, far above any real scan, so that a damaged file fails at once."""

MAX_VERTICES = 50_000_000
MAX_OBJECTS = 10_000  # in one scan
MAX_COORDINATE = 1e6  # metres
MAX_MESH_BYTES = 4 << 30
MAX_TEXT_BYTES = 512 << 20
MAX_POINTS = 65_536  # stored for one object
