"""Results laid out for people to read: tables for a terminal, and pages."""

from pathlib import Path

TEMPLATES = Path(__file__).with_name("templates")
