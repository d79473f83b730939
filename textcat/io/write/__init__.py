"""Outputs that appear whole or not at all: tables, folders, copies and the parts of a split."""
