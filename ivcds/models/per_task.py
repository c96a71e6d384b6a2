"""A model for each task, as the paper's baselines have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ivcds.models.interface import Decoding, Model
from ivcds.prompts import Prediction, Request, Task


@dataclass(frozen=True)
class PerTask:
    models: Mapping[Task, Model]

    def predict(self, requests: Sequence[Request], decoding: Decoding) -> list[Prediction]:
        answers = {
            task: iter(self.models[task].predict([request for request in requests if request.task == task], decoding))
            for task in {request.task for request in requests} & self.models.keys()
        }
        return [next(answers[request.task]) if request.task in answers else Prediction() for request in requests]

    def overflow(self, request: Request, decoding: Decoding) -> int:
        return next(iter(self.models.values())).overflow(request, decoding)

    def save(self, folder: Path) -> None:
        for task, model in self.models.items():
            model.save(folder / task)
