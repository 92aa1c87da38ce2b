"""Answers a console's questions."""

from trendtop.core.engine import Engine
from trendtop.core.model.posts import PostPage
from trendtop.core.model.query import QueryError
from trendtop.core.model.questions import Answer, Question


def answer(question: Question, engine: Engine) -> Answer:
    """Answer from the engine that has the console's own settings. A faulty question gets an answer too."""
    try:
        return engine.find_posts(question)
    except QueryError as error:
        return PostPage(request=question, problem=str(error))
