import re


def examples_in(page):
    return re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S)
