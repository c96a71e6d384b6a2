kind: fixed
act: "None"
