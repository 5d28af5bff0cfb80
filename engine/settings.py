"""The base of every group of settings: immutable, checked, and storable as JSON."""

from typing import Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from engine.errors import first_problem

_CHOICE_NAMES = {
    "von-neumann": "Von Neumann",
    "radius-2": "Radius 2",
    "mm": "Millimetres",
    "cm": "Centimetres",
    "m": "Metres",
    "in": "Inches",
    "auto": "Automatic",
    "drain": "Drain hole",
}


class Unset(NamedTuple):
    """Annotates an optional number with the word for its having none."""

    word: str


class Precise:
    """Annotates a number that a form is not to round to tenths."""


class Among(NamedTuple):
    """Annotates a tuple with what it may hold."""

    choices: tuple[str, ...]


class Settings(BaseModel):
    """A field's `title` and `description` are its label and tooltip in the window."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise first_problem(error) from None

    def changed(self, **values: Any) -> Self:
        """A checked copy with other values."""
        return type(self)(**{**dict(self), **values})

    @classmethod
    def offered(cls) -> list[str]:
        """The names of those that a person can set: the ones with a description."""
        return [name for name, field in cls.model_fields.items() if field.description]

    def usual(self, name: str) -> object:
        return type(self).model_fields[name].default

    def differences(self, *ignored: str) -> list[str]:
        """In words, each labelled setting that is not at its default, in nested groups too."""
        found = []
        for name, field in type(self).model_fields.items():
            value = getattr(self, name)
            if isinstance(value, Settings):
                found += [field.title] if field.title else value.differences()
            elif field.title and name not in ignored and value != self.usual(name):
                found.append(field.title if value is True else f"{field.title}: {in_words(value)}")
        return found


def in_words(value: object) -> str:
    if isinstance(value, str):
        return _CHOICE_NAMES.get(value, value.title())
    if isinstance(value, bool):
        return "on" if value else "off"
    return ", ".join(value) if isinstance(value, tuple) else f"{value:,.10g}"
