"""Reads saved posts from files, folders, archives and pipes, and gives them as batches in time order.

`reading.Reading` is the way in. It lists the input (`files`), samples each file (`probe`), has the files and
pipes decoded (`jobs`, `pool`), sorts what is out of order (`sorting`), and merges it all (`merge`).
"""
