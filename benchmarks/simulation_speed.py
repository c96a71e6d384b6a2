"""Dialogues per second against a loop over `generate`, and the cost of a slow server.

python -m benchmarks.simulation_speed RUN
"""

import argparse
import multiprocessing
import socket
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from benchmarks.simulation_assistants import serve_rules
from benchmarks.simulation_judge import RESULTS
from benchmarks.simulation_success import run, scenarios
from ivcds import Driver
from ivcds.models.causal import CausalModel
from ivcds.models.hardware import Compute
from ivcds.models.interface import Decoding, Hardware
from ivcds.models.storage import load_model
from ivcds.prompts import ANSWER_KIND, Prediction, Request
from ivcds.runtime.files import write_json
from ivcds.runtime.provenance import describe
from ivcds.simulation.assistants.base import Assistant
from ivcds.simulation.assistants.http import HttpAssistant
from ivcds.simulation.assistants.rules import RulesAssistant
from ivcds.simulation.scenarios import Case


class Generate:
    """The same weights and prompts through `generate`. Where the driver asks for several samples, it draws only one."""

    def __init__(self, model: CausalModel, dtype: torch.dtype) -> None:
        self.codec, self.network = model.codec, model.network.to(dtype).eval()

    def predict(self, requests: Sequence[Request], decoding: Decoding) -> list[Prediction]:
        unseeded = [replace(request, seed=0) for request in requests]
        answers = {request: self.answer(request, decoding) for request in dict.fromkeys(unseeded)}
        return [answers[request] for request in unseeded]

    @torch.inference_mode()
    def answer(self, request: Request, decoding: Decoding) -> Prediction:
        prompt = torch.tensor([self.codec.prompt(request, decoding.max_new_tokens)[0]])
        end = self.codec.end[ANSWER_KIND[request.task]]
        output = self.network.generate(
            prompt,
            attention_mask=torch.ones_like(prompt),
            do_sample=decoding.wording != "greedy",
            max_new_tokens=decoding.max_new_tokens,
            eos_token_id=end,
            pad_token_id=end,
        )
        return self.codec.prediction(request.task, tuple(t for t in output[0, prompt.shape[1] :].tolist() if t != end))


def seconds(driver: Driver, assistant: Assistant, batches: list[list[Case]]) -> float:
    driver.start([("poi_type", "bakery")]).reply("")  # the first call prepares the weights
    started = time.perf_counter()
    for cases in batches:
        run(driver, assistant, cases)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    folder = parser.parse_args().run
    cases = scenarios("test", 500)
    rates = {"ours": len(cases) / seconds(Driver.load(folder), RulesAssistant(), [cases])}
    for dtype in {torch.float32, Compute.choose(Hardware()).dtype}:
        trained = load_model(folder)
        looped = Driver(replace(trained, model=Generate(trained.model, dtype)))
        singly = [[case] for case in cases[::21]]
        rates[f"generate, {dtype}"] = len(singly) / seconds(looped, RulesAssistant(), singly)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = multiprocessing.Process(target=serve_rules, args=(listener,), daemon=True)
        server.start()
        time.sleep(8)  # it imports this file, and would take a core from the first timing
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        waits = {
            f"{delay} s": seconds(
                Driver.load(folder), HttpAssistant(url=f"{url}/{delay}", concurrency=64), [cases[:200]]
            )
            for delay in (0, 1)
        }
        server.terminate()
    results = {"dialogues per second": rates, "seconds for 200 dialogues": waits, "threads": torch.get_num_threads()}
    print(results)
    write_json(RESULTS / "speed.json", results | describe())


if __name__ == "__main__":
    main()
