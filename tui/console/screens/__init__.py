"""This package holds the pages, and the dialogs that open over them."""
