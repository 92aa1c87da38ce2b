"""This package turns a file's decompressed bytes into events.

`recognition.recognise` works out how a file is written and returns a `Layout`, which cuts it into chunks and
decodes them. `json.layout.decode_lines` decodes JSON Lines from a live service, where there is no file.
"""
