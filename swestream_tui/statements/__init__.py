"""Composing a problem statement from what people wrote about a change."""
