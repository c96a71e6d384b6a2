from ivcds.runtime.command import dispatch

COMMANDS = {
    "prepare": "Write a corpus as dialogues.jsonl, with statistics",
    "train": "Fit a model, score it and save it",
    "evaluate": "Score a trained model on a split",
    "score": "Score a file or folder of predictions",
    "report": "Compare the runs in a folder, in tables for a paper",
    "simulate": "Let the driver test an assistant",
    "chat": "Play the assistant yourself",
}


def main() -> None:
    dispatch("ivcds", COMMANDS)


if __name__ == "__main__":
    main()
