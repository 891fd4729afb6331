"""Anything that turns input bits into output bits."""
