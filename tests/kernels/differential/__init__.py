"""Compares probegen with other programs that read the same debug info."""
