"""Apart from the rest, so that `--help` shows them without importing torch."""

REACH = 2.0  # metres between two objects' boxes; 98% of 3DSSG's related pairs are this close
THRESHOLD = 0.5  # the benchmark's
