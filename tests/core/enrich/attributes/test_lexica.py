"""The word models, on invented lexica, and their download, from a loopback server."""

import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

from trendtop.core.common.errors import TrendtopError
from trendtop.core.enrich.attributes.inference import Inference
from trendtop.core.enrich.attributes.lexica import FILES, download_folder
from trendtop.core.model.events import Account, Post
from trendtop.core.model.settings import Settings
from trendtop.core.window.word_scores import values_from_word_scores
from trendtop.tui.cli.commands.lexica import command

LEXICA = {
    "emnlp14age.csv": b'"term","weight"\n"_intercept","23"\n"homework","-40"\n"mortgage","100"\n',
    "emnlp14gender.csv": b'"term","weight"\n"_intercept","0"\n"homework","5"\n":)","-10"\n',
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "source").mkdir()
    for name, content in LEXICA.items():
        (tmp_path / "source" / name).write_bytes(content)
    return tmp_path / "source"


def age_and_gender(folder, posts, **settings):
    scores = Inference(Settings(lexica=str(folder), **settings)).infer(posts).word_scores
    found = values_from_word_scores(scores.sum(axis=0, keepdims=True))
    return [found[name][1][found[name][0][0]] for name in ("age", "gender")]


def said(text, times=100, **fields):
    return [Post("1", 0, Account("a"), text, **{"language": "en"} | fields)] * times


def test_enough_words_give_an_age_and_a_gender(folder):
    assert age_and_gender(folder, said("so much Homework to do @mortgage")) == [("13-18",), ("female",)]
    assert age_and_gender(folder, said("paid the mortgage off :)")) == [("30+",), ("male",)]
    assert age_and_gender(folder, said("nothing much to say today")) == [("23-29",), ()]
    assert age_and_gender(folder, said("so much homework to do"), without=("age",)) == [(), ("female",)]


@pytest.mark.parametrize(
    "posts",
    [
        said("so much homework to do", 99),
        said("so much homework to do", language="fr"),
        said("so much homework to do", client="Homework Bot"),
        said("so much homework to do", repost_of=said("so much homework to do")[0]),
    ],
)
def test_too_few_of_ones_own_english_words_give_nothing(folder, posts):
    assert age_and_gender(folder, posts) == [(), ()]


def test_bad_lexica_are_named(folder):
    (folder / "emnlp14age.csv").write_text("<html>")
    with pytest.raises(TrendtopError, match="not a lexicon"):
        Inference(Settings(lexica=str(folder)))
    with pytest.raises(TrendtopError, match="cannot read"):
        Inference(Settings(lexica=str(folder.parent)))


@pytest.fixture
def mirror(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("TRENDTOP_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name, content in LEXICA.items():
        monkeypatch.setitem(FILES, name, hashlib.sha256(content).hexdigest())
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_an_accepted_download_is_used_from_then_on(mirror):
    assert Inference(Settings()).infer(said("hello", 1)).word_scores is None
    result = CliRunner().invoke(command, ["--url", mirror], input="y\n")
    assert result.exit_code == 0
    assert "NonCommercial" in result.stderr
    assert Inference(Settings()).infer(said("my homework", 1)).word_scores.tolist() == [[2, 6, 5]]


@pytest.mark.parametrize("answer", ["n\n", "\n", ""])
def test_nothing_is_downloaded_without_consent(mirror, answer):
    assert "not accepted" in str(CliRunner().invoke(command, ["--url", mirror], input=answer).exception)
    assert not download_folder().exists()


@pytest.mark.parametrize(("damage", "cause"), [("touch", "checksum"), (None, "cannot download")])
def test_a_failed_download_leaves_nothing(mirror, folder, damage, cause):
    (folder / "emnlp14gender.csv").unlink()
    if damage:
        (folder / "emnlp14gender.csv").touch()
    assert cause in str(CliRunner().invoke(command, ["--yes", "--url", mirror]).exception)
    assert not download_folder().exists()
