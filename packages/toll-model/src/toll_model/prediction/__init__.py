"""A trained model on whole scans: groups of nearby objects, their merged outputs, and the scene graph."""
