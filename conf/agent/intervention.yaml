kind: fixed
act: "Intervention"
