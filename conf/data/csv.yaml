# Your own dialogues in a sheet, with one utterance a row.
name: csv
reader: ivcds.data.sheet.read_csv
path: ???
split_seed: 0
limit: null
