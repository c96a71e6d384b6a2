# A corpus in ConvLab-3's unified format: its data.zip, its folder or its dialogues.json.
name: convlab
reader: ivcds.data.convlab.read_convlab
path: ???
split_seed: 0
limit: null
