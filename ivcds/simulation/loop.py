"""Many conversations at once: the driver's turns go in batches, and no slow reply holds up another."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from ivcds.dialogue import Dialogue, Stop
from ivcds.simulation.assistants.base import Assistant, BadReply, Message, Prompt, Reply
from ivcds.simulation.driver import Conversation, Driver, DriverTurn
from ivcds.simulation.judge.calls import deeds
from ivcds.simulation.record import Episode, record
from ivcds.simulation.scenarios import Case

_OPEN_CONVERSATIONS = 128  # enough for full batches
_LULL_SECONDS = 0.004  # a batch starts once replies stop coming for this long
_MOST_LULLS = 25


@dataclass(frozen=True)
class Trial:
    """One conversation to hold. The trials of a scenario differ in what the driver says when."""

    id: str
    case: Case
    number: int
    seed: str


def trials_of(cases: Sequence[Case], trials: int, seed: int) -> list[Trial]:
    return [
        Trial(f"{case.id}#{number + 1}" if number else case.id, case, number, f"{seed}/{case.id}/{number}")
        for case in cases
        for number in range(trials)
    ]


def converse(driver: Driver, assistant: Assistant, trials: Sequence[Trial], save: Callable[[Dialogue], object]) -> None:
    """Hold every conversation, and call `save` with each as it ends."""
    try:
        asyncio.run(_Loop(driver, assistant, save).run(trials))
    except ExceptionGroup as group:
        raise group.exceptions[0] from None


class _Loop:
    def __init__(self, driver: Driver, assistant: Assistant, save: Callable[[Dialogue], object]) -> None:
        self.driver, self.assistant, self.save = driver, assistant, save
        self.for_driver: asyncio.Queue[tuple[tuple[Conversation, str, bool], asyncio.Future[DriverTurn]]] = (
            asyncio.Queue()
        )
        # The oldest conversation goes first, so that with a slow assistant they finish one by one, not all at the end.
        self.for_assistant: asyncio.PriorityQueue[tuple[int, Episode, Prompt, asyncio.Future[Reply]]]
        self.for_assistant = asyncio.PriorityQueue()
        self.ages = count()

    async def run(self, trials: Sequence[Trial]) -> None:
        waiting = iter(trials)
        async with self.assistant.connected(), asyncio.TaskGroup() as group:
            workers = [group.create_task(self.drive())]
            workers += [group.create_task(self.assist()) for _ in range(self.assistant.concurrency)]
            seats = max(_OPEN_CONVERSATIONS, 3 * self.assistant.concurrency)
            await asyncio.wait([group.create_task(self.seat(waiting)) for _ in range(seats)])
            for worker in workers:
                worker.cancel()

    async def seat(self, waiting: Iterator[Trial]) -> None:
        for trial in waiting:
            self.save(await self.hold(trial))

    async def hold(self, trial: Trial) -> Dialogue:
        age, scenario = next(self.ages), trial.case.scenario
        conversation, episode = self.driver.start(scenario.goal, trial.seed), Episode()
        messages: list[Message] = []
        heard, acted = "", False
        while True:
            self.for_driver.put_nowait(((conversation, heard, acted), turn := _future()))
            said: DriverTurn = await turn
            episode.plain_turns += said.plain
            if said.stop:
                episode.stop = said.stop
                break
            messages = [*messages, Message(role="user", content=said.text)]
            prompt = Prompt(dialogue_id=trial.id, messages=messages, knowledge_base=list(scenario.knowledge_base))
            self.for_assistant.put_nowait((age, episode, prompt, answer := _future()))
            try:
                reply: Reply = await answer
            except BadReply as error:
                episode.stop, episode.error = Stop.ERROR, str(error)[:300].encode(errors="replace").decode()
                break
            heard, acted = reply.text, bool(deeds(reply.actions or ()))
            messages = [*messages, Message(role="assistant", content=heard)]
            if reply.actions is not None:
                episode.calls = [*(episode.calls or ()), *reply.actions]
        return record(trial.id, trial.case, trial.number, conversation.turns, episode)

    async def drive(self) -> None:
        while True:
            batch = [await self.for_driver.get()]
            for _ in range(_MOST_LULLS):
                size = self.for_driver.qsize()
                await asyncio.sleep(_LULL_SECONDS)
                if self.for_driver.qsize() == size:
                    break
            batch += [self.for_driver.get_nowait() for _ in range(self.for_driver.qsize())]
            # In a thread, so that replies keep arriving while the model works.
            turns = await asyncio.to_thread(self.driver.reply_all, [reply for reply, _ in batch])
            for (_, future), turn in zip(batch, turns, strict=True):
                if not future.cancelled():
                    future.set_result(turn)

    async def assist(self) -> None:
        while True:
            _, episode, prompt, future = await self.for_assistant.get()
            started = time.perf_counter()
            try:
                reply = await self.assistant.reply(prompt)
            except BadReply as error:
                if not future.cancelled():
                    future.set_exception(error)
            else:
                episode.reply_seconds.append(round(time.perf_counter() - started, 4))
                if not future.cancelled():
                    future.set_result(reply)


def _future() -> asyncio.Future[Any]:
    return asyncio.get_running_loop().create_future()
