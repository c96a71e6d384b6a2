# Your own function, which takes a dict and returns an act.
kind: python
target: ???  # file.py:function or module:function
