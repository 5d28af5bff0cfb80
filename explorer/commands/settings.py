"""`settings`."""

from engine.evolution.settings import Method, SearchSettings
from engine.projects import configuration


def settings(*, search: Method | None = None, preset: str | None = None) -> None:
    """Print every setting of the search, with what it means, as a TOML file for --settings.

    Parameters
    ----------
    search
        Whose defaults to show: fast, or paper.
    preset
        Show this preset's values: swiss-replication, classic-functions or no-hidden-nodes.
    """
    values = configuration.preset(preset).values if preset else {}
    print(configuration.as_toml(SearchSettings(**values | ({"method": search} if search else {}))))
