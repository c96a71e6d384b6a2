"""Times us and the peers side by side, and writes the tables of docs/speed.md.

    python -m benchmarks.speed RUN

Each measurement has a process of its own, with the same threads and allocator settings, and none overlaps another.
"""

import argparse
import resource
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from benchmarks.docs import RESULTS, markdown, put
from ivcds.models.storage import read_card
from ivcds.runtime.files import read_json, write_json
from ivcds.runtime.provenance import describe
from ivcds.runtime.runs import read_record
from ivcds.scoring.summary import HEADLINE
lazy from benchmarks.decoding import time_decoding
lazy from benchmarks.training import time_epoch

_ENGINES = {
    "ours": "Ours",
    "ours_fp32": "Ours, `hardware.precision=fp32`",
    "trainer": "`Trainer`",
    "trainer_by_length": "`Trainer`, grouped by length",
    "ctranslate2": "CTranslate2 int8",
    "ctranslate2_fp32": "CTranslate2 fp32",
    "generate_batched": "`generate`, batches of 32",
    "generate_singly": "`generate`, singly",
}
_UNITS = {"training": ("dialogues", "dialogue"), "decoding": ("prompts", "prompt"), "live": ("turns", "turn")}


# Work, engine and size: dialogues to train on, or n, to decode every nth test dialogue.
_CAUSAL = [
    *(("training", engine, 200) for engine in ("ours", "ours_fp32", "trainer", "trainer_by_length")),
    *(("decoding", engine, 1) for engine in ("ours", "ours_fp32", "ctranslate2")),
    ("decoding", "ctranslate2_fp32", 16),
    ("decoding", "generate_batched", 16),
    ("decoding", "generate_singly", 32),
    *(("live", engine, 32) for engine in ("ours", "ctranslate2", "generate_singly")),
]
_SEQ2SEQ = [
    *(("training", engine, 40) for engine in ("ours", "trainer", "trainer_by_length")),
    *(("decoding", engine, 8) for engine in ("ours", "generate_batched")),
]


def measure(work: str, engine: str, size: int, run: Path) -> dict[str, Any]:
    model = read_record(run)["choices"]["model"]
    found = (
        time_epoch(engine, size, model) if work == "training" else time_decoding(engine, run, size, live=work == "live")
    )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return {"work": work, "engine": engine, "peak_gb": peak, **found}


def tables(results: list[dict[str, Any]]) -> str:
    found = []
    for work, (plural, unit) in _UNITS.items():
        if not (own := [result for result in results if result["work"] == work]):
            continue
        pace = [1000 * result["seconds"] / result[plural] for result in own]
        header = [work.title(), plural.title(), "Seconds", f"ms a {unit}", "Times ours", "Peak GB"]
        rows = [
            [
                _ENGINES[r["engine"]],
                r[plural],
                f"{r['seconds']:.1f}",
                f"{ms:.0f}",
                f"{ms / pace[0]:.1f}",
                f"{r['peak_gb']:.1f}" if r["engine"].startswith("ours") else None,  # a peer's process holds ours too
            ]
            for r, ms in zip(own, pace, strict=True)
        ]
        if work == "decoding":  # scores can be compared only on the same prompts
            header += HEADLINE.values()
            for row, result in zip(rows, own, strict=True):
                row += [result.get(name) if result["prompts"] == own[0]["prompts"] else None for name in HEADLINE]
        found.append(markdown(header, rows))
    return "\n\n".join(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", type=Path, help="a run of `ivcds train`, whose weights every decoder uses")
    parser.add_argument("--growth", action="store_true", help="also train on 2,000 dialogues")
    parser.add_argument("--only", nargs="+", choices=_UNITS, default=_UNITS, help="keep the other tables as they are")
    arguments = parser.parse_args()
    kind = read_card(arguments.run).kind
    path = RESULTS / "speed" / f"{kind}.json"
    results = (
        [each for each in read_json(path)["results"] if each["work"] not in arguments.only] if path.exists() else []
    )
    steps = (_SEQ2SEQ if kind == "seq2seq" else _CAUSAL) + [("training", "ours", 2000)] * arguments.growth
    for step in (step for step in steps if step[0] in arguments.only):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            results.append(process.submit(measure, *step, arguments.run).result())
        print(results[-1], flush=True)
    write_json(path, describe() | {"results": results})
    put("speed.md", kind, tables(results))


if __name__ == "__main__":
    main()
