"""Holds the scripts that build the tables in core/model/tables. See docs/attributes.md."""
