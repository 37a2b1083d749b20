"""The typed settings, and the presets and recipes that fill them in."""
