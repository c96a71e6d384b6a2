"""Time and peak memory of every command and interface, at one size and at ten times it. Writes docs/speed.md's table.

    python -m benchmarks.commands DRIVER_RUN [--only NAME ...]

The inputs are synthetic, from a seed of their own. Times include the start of Python and offline W&B.
"""

import argparse
import multiprocessing
import os
import shlex
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from faker import Faker

from benchmarks.docs import RESULTS, markdown, put
from ivcds.runtime.files import read_json, write_json
from ivcds.runtime.provenance import describe
lazy from benchmarks.simulation_assistants import serve_rules

_SEED = 2027
_ASSISTANT = """from ivcds.simulation.assistants.rules import RulesAssistant
def reply(prompt):
    return RulesAssistant().answer(prompt).text
"""
_DRIVER = """import sys, ivcds
driver = ivcds.Driver.load(sys.argv[1])
for n in range(int(sys.argv[2])):
    conversation = driver.start([("poi_type", "florist"), ("request", "address")], seed=n)
    for said in ("", f"Posy {n} is a florist, 3 miles away.", f"It is at {n} Quince Road."):
        if not conversation.done:
            conversation.reply(said)
"""
_ENVIRONMENT = """import sys, gymnasium, trustsim
env = gymnasium.make("trustsim/ProDial-v0")
for game in range(int(sys.argv[1])):
    env.reset()
    for step in range(12):
        env.step((game + step) % 4)
"""
_SAMPLE, _PREPARED = f"data=sample data.seed={_SEED}", "data=jsonl data.path=prepare/dialogues.jsonl"
_SIMULATE = f"ivcds simulate run={{run}} {_SAMPLE} dialogues={{n}}"
_BRIEFLY = "recipe.epochs=1 decoding=greedy evaluations=[]"
_STUDY = "data.path=study/episodes.csv"
# Name, what the size counts, the smaller size, and the command. Its run folder is its name, for later ones to read.
_STEPS = {
    "sample": (None, 3000, f"ivcds prepare {_SAMPLE} data.count={{n}}"),
    "prepare": ("dialogues", 3000, "ivcds prepare data=jsonl data.path=sample/dialogues.jsonl"),
    "train-lexicon": ("dialogues", 3000, f"ivcds train model=lexicon {_PREPARED}"),
    "score": ("dialogues", 300, "ivcds score predictions=train-lexicon/predictions.jsonl"),
    "train-gpt2": ("dialogues", 80, f"ivcds train {_SAMPLE} data.count={{n}} {_BRIEFLY}"),
    "evaluate": ("dialogues", 50, f"ivcds evaluate run={{run}} {_PREPARED} data.limit={{n}} split=validation"),
    "sweep": ("jobs", 2, f"ivcds train -m model=lexicon {_SAMPLE} seed=range({{n}}) evaluations=[]"),
    "report": ("runs", 2, "ivcds report runs=sweep"),
    "simulate-rules": ("dialogues", 50, _SIMULATE),
    "simulate-python": ("dialogues", 50, f"{_SIMULATE} assistant=python assistant.function=assistant.py:reply"),
    "simulate-http": ("dialogues", 50, f"{_SIMULATE} assistant=http assistant.url={{url}}"),
    "simulate-rows": ("rows", 500, "ivcds simulate run={run} knowledge_base=places.csv dialogues=50"),
    "chat": ("dialogues", 3, f"ivcds chat run={{run}} {_SAMPLE} dialogues={{n}}"),
    "python-driver": ("dialogues", 10, "python driver.py {run} {n}"),
    "study": (None, 300, f"trustsim simulate users={{n}} agent=random seed={_SEED}"),
    "trustsim-simulate": ("users", 10_000, f"trustsim simulate users={{n}} seed={_SEED}"),
    "trustsim-fit": ("users", 300, f"trustsim fit {_STUDY}"),
    "trustsim-realism": ("users", 300, f"trustsim realism {_STUDY} splits=1"),
    "trustsim-train": ("steps", 100_000, "trustsim train agent.steps={n}"),
    "trustsim-compare": ("users", 10_000, f"trustsim compare {_STUDY} users={{n}} refits=4"),
    "python-environment": ("games", 1000, "python environment.py {n}"),
}


def places(count: int) -> str:
    fake = Faker()
    fake.seed_instance(_SEED)
    kinds, traffic = ("florist", "bank", "car wash", "book shop", "dentist"), ("no traffic", "heavy traffic")
    rows = (
        f"{fake.unique.name()},{kinds[n % 5]},{fake.street_address()},{1 + n * 37 % 400 / 10} miles,{traffic[n % 2]}"
        for n in range(count)
    )
    return "\n".join(["poi,poi_type,address,distance,traffic_info", *rows])


def measure(name: str, command: str, folder: Path) -> dict[str, float]:
    program, *words = shlex.split(command)
    if program != "python":
        words = ["-m", program, *words, f"hydra.{'sweep' if '-m' in words else 'run'}.dir={name}"]
    started = time.perf_counter()
    with (folder / "typed.txt").open() as typed, (folder / "log.txt").open("w") as log:
        process = subprocess.Popen([sys.executable, *words], cwd=folder, stdin=typed, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command}\n{(folder / 'log.txt').read_text()[-2000:]}")
    return {"seconds": round(time.perf_counter() - started, 1), "peak_gb": round(usage.ru_maxrss / 2**20, 2)}


def table(results: dict[str, dict[str, dict[str, float]]]) -> str:
    rows = []
    for name, (unit, size, _) in _STEPS.items():
        if unit and len(results.get(name, ())) == 2:
            small, large = results[name]["1"], results[name]["10"]
            seconds = [f"{x:.1f}" for x in (small["seconds"], large["seconds"], large["seconds"] / small["seconds"])]
            rows.append([f"`{name}`", f"{size:,} {unit}", *seconds, small["peak_gb"], large["peak_gb"]])
    return markdown(["Step", "Size", "Seconds", "At ten times", "Ratio", "Peak GB", "At ten times"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", type=Path, help="a run of `ivcds train experiment=driver`")
    parser.add_argument("--only", nargs="+", choices=_STEPS, default=_STEPS, help="with the steps that they read")
    arguments, path = parser.parse_args(), RESULTS / "speed" / "commands.json"
    os.environ["WANDB_MODE"] = "offline"
    results = read_json(path)["results"] if path.exists() else {}
    with socket.create_server(("127.0.0.1", 0)) as listener:
        multiprocessing.Process(target=serve_rules, args=(listener,), daemon=True).start()
        given = {
            "run": shlex.quote(str(arguments.run.resolve())),
            "url": f"http://127.0.0.1:{listener.getsockname()[1]}/0",
        }
        for times in (1, 10):
            with tempfile.TemporaryDirectory() as folder:
                files = {"assistant.py": _ASSISTANT, "driver.py": _DRIVER, "environment.py": _ENVIRONMENT}
                files |= {"typed.txt": "Sorry, what was that?\n" * 1000, "places.csv": places(500 * times)}
                for file, text in files.items():
                    Path(folder, file).write_text(text)
                for name, (_, size, command) in _STEPS.items():
                    if name in arguments.only:
                        found = measure(name, command.format(n=size * times, **given), Path(folder))
                        results.setdefault(name, {})[str(times)] = found
                        print(name, times, found, flush=True)
                        write_json(path, describe() | {"results": results})
    put("speed.md", "commands", table(results))


if __name__ == "__main__":
    main()
