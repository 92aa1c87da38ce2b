import io

import pytest

from trendtop.core.formats.encoding import detect_encoding


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("naïve …", "cp1252"),
        ("a naïve plan #café", "cp1252"),
        ("Łódź żółć", "cp1250"),
        ("İstanbul çağrı", "cp1254"),
    ],
)
def test_a_word_or_two_reads_as_western_unless_it_is_plainly_not(text, encoding):
    assert (
        detect_encoding(io.BytesIO(f"time,author,text\n2024-01-01,ana,{text}\n".encode(encoding))) == encoding
    )
