# Your own dialogues, one per line.
name: jsonl
reader: ivcds.data.jsonl.read_jsonl
path: ???
split_seed: 0
limit: null
