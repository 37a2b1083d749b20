"""Pretraining, fine-tuning and scoring of 3D scene graph models."""
