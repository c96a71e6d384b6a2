defaults:
  - common
  - data: kvret
  - _self_

hydra:
  job:
    name: prepare
  help:
    header: |
      Write a corpus as dialogues.jsonl, and print its statistics.

        ivcds prepare
        ivcds prepare data=kvret_raw
        ivcds prepare data=jsonl data.path=dialogues.jsonl
