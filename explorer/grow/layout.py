"""Where Grow's panels are, and which of them a problem has a use for."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QTabWidget, QWidget

from engine.automata.problems import Problem
from explorer.grow.phenotype import GrowPhenotype
from explorer.workbench.family import Family
from widgets.common.controls import Item, named, panel, row, splitter, tool_button


class GrowLayout:
    def __init__(
        self,
        setup: QWidget,
        heading: list[Item],
        tools: list[QAction],
        phenotype: GrowPhenotype,
        population: QWidget,
        rule: tuple[QWidget, QWidget],
        history: tuple[QWidget, Family],
    ) -> None:
        """`rule` is the network and why it works; `history` the curves and the family."""
        self._wound = tool_button(phenotype.organism.wound_action, True)
        self._wound.hide()
        top = row(*heading, self._wound, *map(tool_button, tools))
        self._automaton = panel(top, phenotype.view, grows=1)
        self._population = panel(phenotype.organism.chemistry, population, grows=0)
        phenotype.organism.chemistry.hide()
        (curves, family), (network, why) = history, rule
        network.setContentsMargins(8, 4, 8, 8)
        pages = {"Lineage": family.lineage_page, "Favourites": family.favourites_page}
        self.history_tabs = _tabs("History", {"Curves": curves, **pages})
        self.rule_tabs = _tabs("The rule", {"Network": network, "Why it works": why})
        self._left = splitter("grow-left", False, (self._automaton, 440), (self.history_tabs, 190))
        self._right = splitter("grow-right", False, (self.rule_tabs, 350), (self._population, 290))
        self.whole = splitter("grow", True, (setup, 0), (self._left, 640), (self._right, 420))

    def suit(self, problem: Problem) -> None:
        self._wound.setVisible(problem.learns)
        self.rule_tabs.setTabVisible(1, not problem.learns)
        self.history_tabs.setTabVisible(0, problem.is_judged)
        self.history_tabs.setCurrentIndex(int(not problem.is_judged))
        # The large place goes to whatever the person is mostly looking at.
        large, small = (self._automaton, self._population)[:: 1 if problem.is_judged else -1]
        if self._left.widget(0) is not large:
            sizes = self._left.sizes(), self._right.sizes()
            self._left.insertWidget(0, large)
            self._right.insertWidget(1, small)
            self._left.setSizes(sizes[0])
            self._right.setSizes(sizes[1][::-1])

    def switch_rule_tab(self) -> None:
        tabs = self.rule_tabs
        tabs.setCurrentIndex(int(tabs.isTabVisible(1) and tabs.currentIndex() == 0))


def _tabs(name: str, pages: dict[str, QWidget]) -> QTabWidget:
    tabs = named(QTabWidget(), name)
    for title, page in pages.items():
        tabs.addTab(page, title)
    return tabs
