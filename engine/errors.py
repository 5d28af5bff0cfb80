"""Errors whose text is a sentence for the user."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class UserError(Exception):
    """Something the user can put right. The message is one line that names the cause."""


def describe(error: BaseException) -> str:
    """One line for the window or the terminal, whatever went wrong."""
    if isinstance(error, UserError):
        text = str(error)
    elif isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    elif isinstance(error, MemoryError):
        text = "There is not enough memory for that."
    else:
        text = f"Unexpected {type(error).__name__}: {error}"
    return " ".join(text.split())


@contextmanager
def about(subject: object) -> Iterator[None]:
    """Say which file or setting an error raised inside is about."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{subject}: {error}") from error


def first_problem(error: ValidationError) -> UserError:
    problem = error.errors()[0]
    place = ".".join(str(part) for part in problem["loc"])
    text = problem["msg"].removeprefix("Value error, ").rstrip(".")
    return UserError(f"{place}: {text}." if place else f"{text}.")
