from ivcds.data.corpus import Source, read_corpus
from ivcds.data.jsonl import write_jsonl
from ivcds.data.statistics import describe_splits
from ivcds.dialogue import SPLITS
from ivcds.runtime.runs import JobConfig, start_run
from ivcds.runtime.terminal import console, print_table


class Config(JobConfig):
    data: Source


def main(config: Config) -> None:
    corpus = read_corpus(config.data)
    with start_run(config, corpus.checksums) as run:
        run.note(data=corpus.label)
        path = run.folder / "dialogues.jsonl"
        write_jsonl(path, (dialogue for split in SPLITS for dialogue in corpus.split(split)))
        statistics = describe_splits(corpus)
        run.log_metrics({f"{split}/{name}": n for split, counts in statistics.items() for name, n in counts.items()})
    rows = [
        (name.replace("_", " "), *(str(statistics[split][name]) for split in SPLITS)) for name in statistics["train"]
    ]
    print_table([corpus.label, *SPLITS], rows)
    console.print(f"Dialogues: {path}\nNext: ivcds train data=jsonl data.path={path}")
