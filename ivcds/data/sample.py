"""The built-in sample: synthetic dialogues, made from the domains' own goals and wording."""

from random import Random

from ivcds.dialogue import Action, Actions, Dialogue, Goal, Scenario, Split, Turn, Utterance
from ivcds.domains import DOMAINS
from ivcds.domains.base import THANKS, Domain, Rows, actions_of, goal_of

_SPLITS: tuple[Split, ...] = ("train", "validation", "test", *("train",) * 7)
_IMPOSSIBLE_SHARE = 0.1
_THANKS = ("Thanks!", "Thank you.", "Great, thanks.", "Okay, thank you.")


def sample_dialogues(count: int, seed: int) -> list[Dialogue]:
    """Eight in ten are for training. Nine dialogues are enough to put every domain in every split."""
    domains = list(DOMAINS.values())
    dialogues = []
    for number in range(count):
        random = Random(f"sample/{seed}/{number}")
        group, place = divmod(number, len(domains))
        domain = domains[place]
        rows = domain.invent(random)
        possible = random.random() >= _IMPOSSIBLE_SHARE
        goal = domain.sample_goal(rows, random) if possible else domain.impossible_goal(rows, random)
        dialogues.append(
            Dialogue(
                id=f"synthetic-{number}",
                split=_SPLITS[group % len(_SPLITS)],
                turns=_converse(domain, rows, goal, random),
                domain=domain.name,
                scenario=Scenario(knowledge_base=tuple(rows), goal=goal),
            )
        )
    return dialogues


def _converse(domain: Domain, rows: Rows, goal: Goal, random: Random) -> tuple[Turn, ...]:
    """The driver holds a little back, the assistant asks for it and answers, and the driver asks for the rest."""
    askable = [key for key in domain.required(goal) if key in ("location", "date", "time")]
    withheld = [action for action in goal.constraints if action.key in askable and random.random() < 0.4]
    later = [Action("request", key) for key in goal.requests[1:] if domain.possible(rows, goal)]
    said = [action for action in actions_of(goal) if action not in withheld + later]

    def driver(actions: Actions) -> Utterance:
        return Utterance(text=domain.ask(actions, random), actions=actions)

    def answer(requests: tuple[str, ...]) -> Utterance:
        reply = domain.answer(rows, Goal(constraints=goal.constraints, requests=requests))
        return Utterance(text=reply.text, actions=reply.actions)

    turns = [Turn(driver=driver(tuple(said)))]
    for action in withheld:
        question = Utterance(text=domain.questions[action.key], actions=(Action("request", action.key),))
        turns.append(Turn(assistant=question, driver=driver((action,))))
    reply = answer(goal_of(said).requests)
    for action in later:
        if action.value not in dict(reply.actions or ()):
            turns.append(Turn(assistant=reply, driver=driver((action,))))
            reply = answer((action.value,))
    turns.append(Turn(assistant=reply, driver=Utterance(text=random.choice(_THANKS), actions=(THANKS,))))
    return tuple(turns)
