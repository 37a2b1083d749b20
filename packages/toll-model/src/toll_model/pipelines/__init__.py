"""Experiments: commands chained over variants and seeds, ending in one table."""
