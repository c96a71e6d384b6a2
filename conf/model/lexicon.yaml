# Value lookup, a small classifier and the nearest training wording. It takes nothing from recipe or decoding.
kind: lexicon
