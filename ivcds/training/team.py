"""Several processes that share one job. The first is the job itself, and the only one that writes.

Lightning would start the others by running the command line again, which in a sweep is the whole sweep.
"""

import os
import pickle
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from itertools import batched, chain
from pathlib import Path
from typing import Any

lazy import torch

from ivcds.models.interface import Decoding, Hardware, Model
from ivcds.prompts import Prediction, Request

# Prompts are dealt in fixed portions, so that each is decoded in the same batch however many processes there are.
PORTION = 512
_PATIENCE = timedelta(hours=4)  # for another's portion, which a large model decodes slowly
_WORKER = "import pickle, sys; sys.path = pickle.load(sys.stdin.buffer); pickle.load(sys.stdin.buffer)()"


@dataclass(frozen=True)
class Team:
    size: int = 1
    rank: int = 0

    def predict(self, model: Model, requests: Sequence[Request], decoding: Decoding) -> Iterator[Prediction]:
        """Every process calls this, and each gets every prediction once, in order."""
        for portions in batched(batched(requests, PORTION, strict=False), self.size, strict=False):
            found = [model.predict(portions[self.rank], decoding) if self.rank < len(portions) else []] * self.size
            if self.size > 1:
                torch.distributed.all_gather_object(found, found[0])
            yield from chain.from_iterable(found)

    def ask(self, model: Model, requests: Sequence[Request], decoding: Decoding) -> Iterator[Prediction]:
        """For the first process, while the others `serve`."""
        return self.predict(model, *self._from_first((requests, decoding)))

    def serve(self, model: Model) -> None:
        while True:  # until the first process stops this one
            list(self.predict(model, *self._from_first(None)))

    def _from_first(self, message: Any) -> Any:
        box = [message]
        if self.size > 1:
            torch.distributed.broadcast_object_list(box)
        return box[0]


@dataclass(frozen=True)
class _Member:
    team: Team
    hardware: Hardware
    meeting_place: str
    work: Callable[[Team], Model]

    @contextmanager
    def joined(self) -> Iterator[None]:
        gpu = self.hardware.accelerator != "cpu" and torch.cuda.is_available()
        if gpu:
            torch.cuda.set_device(self.team.rank)
        os.environ.setdefault("GLOO_SOCKET_IFNAME", socket.if_indextoname(1))  # loopback, out of others' reach
        torch.distributed.init_process_group(
            "cpu:gloo,cuda:nccl" if gpu else "gloo", self.meeting_place, _PATIENCE, self.team.size, self.team.rank
        )
        try:
            yield
        finally:
            torch.distributed.destroy_process_group()

    def __call__(self) -> None:
        with self.joined():
            self.team.serve(self.work(self.team))


@contextmanager
def assemble(hardware: Hardware, work: Callable[[Team], Model]) -> Iterator[Team]:
    """Start the other processes. Each calls `work`, as the caller must, and then serves the model that it returns."""
    if hardware.devices == 1:
        yield Team()
        return
    with tempfile.TemporaryDirectory() as scratch:
        place = Path(scratch, "store").as_uri()
        first, *others = (
            _Member(Team(hardware.devices, rank), hardware, place, work) for rank in range(hardware.devices)
        )
        workers = []
        for member in others:
            orders = Path(scratch, str(member.team.rank))
            orders.write_bytes(pickle.dumps(sys.path) + pickle.dumps(member))
            with orders.open("rb") as stdin:
                # A session of its own spares it Ctrl-C, which the first process answers for all.
                workers.append(subprocess.Popen([sys.executable, "-c", _WORKER], stdin=stdin, start_new_session=True))
        with first.joined():
            try:
                yield first.team
            finally:
                for worker in workers:
                    worker.kill()
                    worker.wait()
