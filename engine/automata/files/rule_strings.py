"""A rule string such as B3/S23, and a genome that is exactly that rule."""

import re
from typing import NamedTuple

from engine.automata.wiring import Wiring, output_names
from engine.cppn.genome import Genome, Link, Node
from engine.errors import UserError

_FORMS = (
    r"B(?P<born>\d*)/?S(?P<stay>\d*)",
    r"S(?P<stay>\d*)/?B(?P<born>\d*)",
    r"(?P<stay>\d*)/(?P<born>\d*)",
)
_VERDICT = 0.25
"""Small, so that mutation turns single counts on and off before it blurs the counting."""


class LifeRule(NamedTuple):
    born: frozenset[int]
    stay: frozenset[int]
    """The counts of live neighbours with which a cell comes to life, and stays alive."""
    wiring: Wiring

    @staticmethod
    def read(text: str) -> LifeRule:
        """Golly's forms: B3/S23, 23/3, and with a V at the end for four neighbours."""
        plain = re.sub(r"\s", "", text.upper())
        match = next(filter(None, (re.fullmatch(f"{form}V?", plain) for form in _FORMS)), None)
        if match is None:
            raise UserError(
                f"{text.strip()[:40]!r} is not a rule such as B3/S23: the counts of live "
                "neighbours with which a cell is born, and those with which it survives."
            )
        born, stay = (frozenset(map(int, match[part])) for part in ("born", "stay"))
        neighbourhood, most = ("von-neumann", 4) if plain.endswith("V") else ("moore", 8)
        if max(born | stay, default=0) > most:
            raise UserError(f"{plain} counts more than the {most} neighbours that a cell has.")
        if 0 in born:
            raise UserError(f"{plain} has B0, but here empty space always stays empty.")
        return LifeRule(born, stay, Wiring(neighbourhood=neighbourhood))

    def __str__(self) -> str:
        born, stay = ("".join(map(str, sorted(counts))) for counts in (self.born, self.stay))
        return f"B{born}/S{stay}" + "V" * (self.wiring.neighbourhood != "moore")

    def genome(self) -> Genome:
        """One node counts, with the centre worth more than all the rest. Each count then has a
        `hat` that fires on it alone, and votes for life or against."""
        inputs = self.wiring.inputs(2)
        cells, counter = len(inputs), 2
        weights = [float(cells if name == "centre" else 1) for name in inputs]
        # The states come in as −1 and 0.
        nodes = [Node(0, "identity"), Node(1, "identity"), Node(counter, "identity", sum(weights))]
        links = [Link(-1 - place, counter, weight) for place, weight in enumerate(weights)]
        for count in range(1, 2 * cells):
            lives = count % cells in (self.stay if count >= cells else self.born)
            nodes.append(Node(counter + count, "hat", -count))
            links.append(Link(counter, counter + count, 1.0))
            links.append(Link(counter + count, 1, _VERDICT if lives else -_VERDICT))
        return Genome.of(inputs, output_names(2), nodes, links)
