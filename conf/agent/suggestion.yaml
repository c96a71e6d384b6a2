kind: fixed
act: "Suggestion"
