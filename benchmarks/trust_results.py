"""Makes the trustsim runs and benchmarks again, and keeps their figures in outputs/results/trustsim/.

Run it from the checkout on an idle machine. Arguments choose among the names in RUNS and BENCHMARKS.
"""

import shutil
import subprocess
import sys
from pathlib import Path

RESULTS, FOLDERS = Path("outputs/results/trustsim"), Path("outputs/trustsim_results")
BENCHMARKS = ("speed", "effects", "composite")
RUNS = {
    "realism_habits": "realism",
    "realism_complexity": "realism behavior=complexity",
    "realism_paper": "realism experiment=trust_paper",
    "dqn": "train agent=dqn",
    "dqn_wary": "train agent=dqn experiment=trust_wary",
    "ppo_wary": "train agent=ppo experiment=trust_wary",
    "a2c_wary": "train agent=a2c experiment=trust_wary",
    "compare": f"compare run={FOLDERS}/dqn",
    "compare_wary": f"compare run={FOLDERS}/dqn_wary experiment=trust_wary",
}


def record(name: str) -> None:
    if name in BENCHMARKS:
        figures = subprocess.check_output([sys.executable, f"benchmarks/trust_{name}.py"])
        (RESULTS / f"{name}.json").write_bytes(figures)
        return
    command, folder = RUNS[name].split(), FOLDERS / name
    shutil.rmtree(folder, ignore_errors=True)
    subprocess.run([sys.executable, "-m", "trustsim", *command, f"hydra.run.dir={folder}"], check=True)
    (RESULTS / name).mkdir(parents=True, exist_ok=True)
    for file in ("metrics.json", "run.json", "config.yaml"):
        shutil.copy(folder / file, RESULTS / name)


if __name__ == "__main__":
    for chosen in sys.argv[1:] or [*BENCHMARKS, *RUNS]:
        record(chosen)
