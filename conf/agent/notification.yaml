kind: fixed
act: "Notification"
