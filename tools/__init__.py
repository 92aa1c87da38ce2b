"""Scripts that build the tables in core/attributes/tables. See docs/attributes.md."""
