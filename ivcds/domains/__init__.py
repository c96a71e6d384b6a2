"""Each domain's schema, queries, goals and wording. The sample, the rules assistant and the judge share them."""

from ivcds.dialogue import Goal
from ivcds.domains.base import Domain, Rows, cell
from ivcds.domains.navigate import Navigate
from ivcds.domains.schedule import Schedule
from ivcds.domains.weather import Weather
from ivcds.runtime.errors import UserError

NAVIGATE, SCHEDULE, WEATHER = Navigate(), Schedule(), Weather()
DOMAINS: dict[str, Domain] = {domain.name: domain for domain in (NAVIGATE, SCHEDULE, WEATHER)}
KINDS = ("place", "best place", "route", "event", "reminder", "forecast", "yes or no", "temperature")


def domain_of(goal: Goal) -> Domain | None:
    """The domain that has all the keys of a goal."""
    keys, requests = {key for key, _ in goal.constraints}, {*goal.requests}
    return next(
        (each for each in DOMAINS.values() if keys <= {*each.constraints} and requests <= {*each.requests}), None
    )


def require_domain(goal: Goal) -> Domain:
    """The domain of a goal that a driver could pursue."""
    keys = [key for key, _ in goal.constraints]
    domain = domain_of(goal)
    if domain is None:
        closest = max(DOMAINS.values(), key=lambda each: len({*keys} & {*each.constraints}))
        stray = [key for key in keys if key not in closest.constraints]
        stray += [key for key in goal.requests if key not in closest.requests]
        raise UserError(
            f"a {closest.name} goal cannot have '{stray[0]}': its constraints are {', '.join(closest.constraints)}, "
            f"and its requests {', '.join(closest.requests)}"
        )
    if lacking := [key for key in domain.required(goal) if key not in keys]:
        raise UserError(f"this {domain.name} goal needs a value for {' and '.join(lacking)}")
    if not keys:
        raise UserError("a goal needs a constraint")
    return domain


def rows_of(domain: Domain, knowledge_base: Rows) -> Rows:
    """A knowledge base may mix places, events and cities, and a place or an event may have a location."""
    rows = [row for row in knowledge_base if cell(row, domain.subject)]
    return [row for row in rows if not cell(row, "poi") and not cell(row, "event")] if domain is WEATHER else rows
