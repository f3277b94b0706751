"""Inspect's place as it moves: the list in view, its search, and the trail to walk back along."""

from dataclasses import replace

from bpelab.analysis.queries import Query
from bpelab.workspace.places import InspectPlace, Stop

_LONGEST_TRAIL = 100  # stops; older ones are forgotten


def query_of(place: InspectPlace, of_tokens: bool) -> Query:
    """Return the search of the list of tokens, or of that of merges."""
    return place.token_query if of_tokens else place.query


def with_query(place: InspectPlace, of_tokens: bool, query: Query) -> InspectPlace:
    """Put a search to one of the lists."""
    return replace(place, token_query=query) if of_tokens else replace(place, query=query)


def with_list(place: InspectPlace, of_tokens: bool, query: Query) -> InspectPlace:
    """Turn to one of the lists, with a search. The details follow that list."""
    return replace(with_query(place, of_tokens, query), lists_tokens=of_tokens, opens_text=False)


def with_stop(place: InspectPlace, stop: Stop | None) -> InspectPlace:
    """Add a stop to the trail, if there is one."""
    return replace(place, trail=(*place.trail, stop)[-_LONGEST_TRAIL:]) if stop else place
