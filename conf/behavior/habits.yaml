# Lasting habits, and regressions on the user's own history. Each number counts the hidden habits of one reaction.
kind: habits
help: 3
suggestion: 2
difficulty: 3
seconds: 1
