"""Measures what the attributes cost: their tables' size, start-up, and CPU time a post with cold caches.

Usage: python -m benchmarks.attribute_speed [CAPTURE]
"""

import gc
import sys
import time
import zlib
from collections import Counter
from itertools import islice

from tools.common import captured_lines
from trendtop.core.formats.json.layout import decode_lines
from trendtop.core.model.events import Account, Post
from trendtop.core.model.settings import Settings
from trendtop.core.model.tables import TABLES

CHUNK_LINES = 500


def main(capture: str = "sample-2019-07") -> None:
    """Print the costs, measured on the named capture in TRENDTOP_CORPUS."""
    tables = [path.read_bytes() for path in TABLES.iterdir()]
    plain, packed = sum(map(len, tables)), sum(len(zlib.compress(table)) for table in tables)
    print(f"Tables: {plain / 1e6:.1f} MB installed, {packed / 1e6:.1f} MB in the wheel")

    began = time.process_time()
    from trendtop.core.enrich.attributes.inference import INFERRED, Inference

    inference = Inference(Settings())
    inference.infer([Post("", 0, Account(name="Ana", location="Lima"), "a good day")])
    print(f"Start-up, with imports: {time.process_time() - began:.3f} s")

    gc.disable()  # as in the workers
    seconds: Counter[str] = Counter()
    rest = Inference(Settings(without=tuple(INFERRED)))
    lines, count = captured_lines(capture), 0
    while chunk := b"\n".join(islice(lines, CHUNK_LINES)):
        posts = [event for event in decode_lines(chunk).events if isinstance(event, Post)]
        count += len(posts)
        for name, infer in [*INFERRED.items(), ("politics, sports and given values", rest.infer)]:
            began = time.process_time()
            infer(posts)
            seconds[name] += time.process_time() - began
    for name, spent in [*seconds.items(), (f"All, over {count:,} posts of {capture}", sum(seconds.values()))]:
        print(f"{name}: {spent / count * 1e6:.1f} µs a post")


if __name__ == "__main__":
    main(*sys.argv[1:])
