# Your own dialogues, one per line.
name: jsonl
reader: ivcds.data.jsonl.read_jsonl
path: ???
limit: null
