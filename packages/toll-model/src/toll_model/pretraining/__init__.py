"""Layout recovery from one anchor, with cross-view self-distillation."""
