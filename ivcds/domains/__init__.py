"""Each domain's schema, queries, goals and wording. The sample, the rules assistant and the judge share them."""

from ivcds.dialogue import Goal
from ivcds.domains.base import Domain, Rows, cell
from ivcds.domains.navigate import Navigate
from ivcds.domains.schedule import Schedule
from ivcds.domains.weather import Weather

NAVIGATE, SCHEDULE, WEATHER = Navigate(), Schedule(), Weather()
DOMAINS: dict[str, Domain] = {domain.name: domain for domain in (NAVIGATE, SCHEDULE, WEATHER)}


def domain_of(goal: Goal) -> Domain | None:
    """The domain that has all the keys of a goal."""
    keys = {key for key, _ in goal.constraints}
    fitting = (
        each for each in DOMAINS.values() if keys <= {*each.constraints} and {*goal.requests} <= {*each.requests}
    )
    return next(fitting, None)


def rows_of(domain: Domain, knowledge_base: Rows) -> Rows:
    """A knowledge base may mix places, events and cities."""
    return [
        row for row in knowledge_base if cell(row, domain.subject) and (domain is not WEATHER or "event" not in row)
    ]
