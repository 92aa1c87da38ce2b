"""This package reads the records of each network's API, and of the tools that save them."""
