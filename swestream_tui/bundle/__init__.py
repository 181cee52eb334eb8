"""Bundles: a folder with all that another machine needs of some tasks. docs/bundles.md describes the format."""
