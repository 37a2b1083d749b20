"""Scans from outside the data sets: their points, their instance ids, and the frame that they are in."""
