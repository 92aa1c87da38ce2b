"""Makes large synthetic captures from a real one, and keeps them in a folder for the next run."""

import shutil
import sys
import time
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from itertools import count
from pathlib import Path

from xopen import xopen

from benchmarks.speed.formats import FORMATS, SHAPES
from benchmarks.speed.templates import as_template, capture

RATE = 4167
"""Posts a second: a tenth of the whole stream, as in the paper."""
START = 1_562_135_400
POSTS_PER_FILE = 2000
"""About a minute of the sample stream, which is how the public archives are divided."""
_LEVELS = {"": None, "gz": 2, "zst": 3, "bz2": 9, "xz": 1}


@cache
def _templates(name: str) -> list[tuple[bytes, bool, int, int]]:
    """Each record's template, whether it is a post, and a number for its original and for its author."""
    form, templates = (FORMATS | SHAPES)[name], []
    for record in capture().records:
        if "user" in record or form.has_deletes:
            source = record.get("retweeted_status", record).get("id_str", "")
            ids = source, record.get("user", {}).get("id_str", "")
            original, author = (zlib.crc32(each.encode()) for each in ids)
            templates.append((as_template(form.line(record)), "user" in record, original, author))
    return templates


@lru_cache(maxsize=2)
def _spellings(second: int) -> tuple[bytes, bytes]:
    moment = time.gmtime(second)
    return time.strftime("%a %b %d %H:%M:%S +0000 %Y", moment).encode(), time.strftime(
        "%FT%T", moment
    ).encode()


def record_chunks(name: str, posts: int, first: int = 0) -> Iterator[bytes]:
    """Yield records in the format `name` from post number `first` on, `POSTS_PER_FILE` posts at a time."""
    templates, (_, words, traits) = _templates(name), capture()
    in_a_copy = sum(is_post for _, is_post, *_ in templates)
    serial, lines = first - first % in_a_copy, []
    for copy in count(first // in_a_copy):
        blanks = {b"copy": b"%03d" % copy, b"mark": chr(0x2600 + copy % 256).encode()}
        for template, is_post, source, author in templates:
            if serial >= first:
                milliseconds = START * 1000 + serial * 1000 // RATE
                blanks[b"twitter"], iso = _spellings(milliseconds // 1000)
                blanks[b"iso"], blanks[b"ms"] = b"%s.%03dZ" % (iso, milliseconds % 1000), b"%d" % milliseconds
                blanks[b"word"], blanks[b"serial"] = (
                    words[(source + copy * 7919) % len(words)],
                    b"%d" % serial,
                )
                blanks[b"joined"], blanks[b"followers"] = traits[(author + copy * 7919) % len(traits)]
                lines.append(template % blanks)
            serial += is_post
            if is_post and lines and (serial == first + posts or (serial - first) % POSTS_PER_FILE == 0):
                yield b"".join(lines)
                lines = []
                if serial == first + posts:
                    return


def made(folder: Path, name: str, posts: int, packing: str = "", *, divided: bool = False) -> Path:
    """Return the path of a synthetic capture, made if need be: one file, or if `divided` many small ones."""
    suffix = f".{packing}" if packing else ""
    path = folder / f"{name}-{posts}{'-files' if divided else ''}{suffix}"
    if path.exists():
        return path
    print(f"(making {path})", file=sys.stderr, flush=True)
    draft = folder / f"unfinished{suffix}{'-files' if divided else ''}"
    folder.mkdir(parents=True, exist_ok=True)
    form = (FORMATS | SHAPES)[name]

    def write(target: Path, contents: Iterator[bytes]) -> None:
        with xopen(target, "wb", compresslevel=_LEVELS[packing], threads=0) as file:
            file.write(form.head)
            file.writelines(contents)
            file.write(form.tail)

    if divided:
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        with ThreadPoolExecutor(2) as threads:
            writing = []
            for number, chunk in enumerate(record_chunks(name, posts)):
                writing.append(threads.submit(write, draft / f"{number:05}.json{suffix}", iter([chunk])))
                if len(writing) > 2:
                    writing.pop(0).result()
        for last in writing:
            last.result()
    else:
        write(draft, record_chunks(name, posts))
    return draft.rename(path)
