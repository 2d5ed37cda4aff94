"""Noise flags, and the ranked lists of changed words."""
