"""Every command and Python example in the manual runs from a wheel, outside the checkout, at small size."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
MANUAL = "\n".join(path.read_text() for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))])
BLOCKS = re.findall(r"^```(\w*)\n(.*?)^```", MANUAL.replace("\\\n", ""), re.DOTALL | re.MULTILINE)
COMMANDS = [
    shlex.split(line, comments=True)
    for language, block in BLOCKS
    for line in block.splitlines()
    if not language and line.startswith(("ivcds ", "trustsim "))
]
EXAMPLES = [block for language, block in BLOCKS if language == "python"]
# One process runs them all, which spares each the start of torch.
RUNNER = """
import importlib.metadata, json, pathlib, sys, ivcds, trustsim
assert all(pathlib.Path(package.__file__).parents[1].name == "site" for package in (ivcds, trustsim))
commands, examples = json.loads(sys.argv[1])
for sys.argv in commands:
    print(*sys.argv, file=sys.stderr)
    importlib.metadata.distribution("ivcds").entry_points[sys.argv[0]].load()()
for example in examples:
    exec(example, {})
"""
PLACES = "Name,Category,Street,Distance (km),Congestion\nCrumb,bakery,1 Elm St,2,light\nSudsy,laundry,2 Oak Rd,3,none\n"
PLACEHOLDERS = {
    "ivcds": {"RUN": "outputs/driver", "EARLIER_RUN": "earlier", "FILE": "prepared/dialogues.jsonl"},
    "trustsim": {"RUN": "policy", "study.csv": "study/episodes.csv"},
}
SET_UP = [
    "ivcds prepare hydra.run.dir=prepared",
    "ivcds train experiment=driver model=lexicon hydra.run.dir=outputs/driver",
    "ivcds simulate run=RUN assistant=http assistant.url=URL hydra.run.dir=earlier",
    "trustsim simulate users=60 agent=random hydra.run.dir=study",
    "trustsim train experiment=trust_wary hydra.run.dir=policy",
]
SMALL = {
    "ivcds prepare": "data=sample",
    "ivcds train": "data=sample data.limit=3 recipe.epochs=1 recipe.validate_every=2 decoding.max_new_tokens=4 seed=0",
    "ivcds simulate": "data=sample dialogues=3",
    "trustsim compare": "data.path=study.csv users=100 refits=2 refit_users=50 transfer_users=20",
    "trustsim realism": "data.path=study.csv folds=2 splits=1 table2_repeats=2",
    "trustsim train": "data.path=study.csv agent.steps=2000 validation_users=100 users=100",
}


def small(command, checkpoint, url):
    given = dict(word.partition("=")[::2] for word in command[2:])
    added = SMALL.get(" ".join(command[:2]), "").split()
    if command[1] == "train" and command[0] == "ivcds":
        added += [f"++model.checkpoint={checkpoint}"]
        added += ["hydra.sweeper.n_trials=1"] * (given.get("experiment") == "search")
        # The checkpoint stands in for each model's own.
        added += ["model=lexicon,bart_base"] * (given.get("experiment") == "table2")
        if given.get("hydra.run.dir") == "outputs/driver":  # it has to know every key, and be the same job each time
            added = ["data=sample", "model=lexicon"]
    added += [f"assistant.url={url}"] * (given.get("assistant") in ("http", "openai"))
    added += ["min_success=0"] * ("min_success" in given)
    keys = {word.partition("=")[0] for word in added}
    words = [word for word in command if word.partition("=")[0] not in keys] + added + ["logger=none"]
    names = PLACEHOLDERS[command[0]]
    return [re.sub(rf"(?<==)({'|'.join(names)})", lambda found: names[found[0]], word) for word in words]


def test_the_manual_runs_from_a_wheel(tiny_checkpoint, serve):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", Path.cwd()], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(Path().glob("*.whl"))) as wheel:
        wheel.extractall("site")
    assert all(Path("site", package, "py.typed").exists() for package in ("ivcds", "trustsim"))
    shutil.copytree(ROOT / "docs/examples", ".", dirs_exist_ok=True)
    Path("places.csv").write_text(PLACES)
    Path("my_assistant.py").write_text(next(example for example in EXAMPLES if "def reply" in example))
    said = "Crumb is at 1 Elm St."
    url = serve(lambda _: {"text": said, "result": {"speech": said}, "choices": [{"message": {"content": said}}]})
    commands = [small(command, tiny_checkpoint, url) for command in [*map(str.split, SET_UP), *COMMANDS]]
    assert len(COMMANDS) > 25
    done = subprocess.run(
        [sys.executable, "-c", RUNNER, json.dumps([commands, EXAMPLES])],
        env=os.environ | {"PYTHONPATH": str(Path("site").resolve()), "CAR_TOKEN": "a-token"},
        input="Pardon?\n",
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-2000:]
