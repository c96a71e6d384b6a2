"""A simulated user who plays a 12-step game with a proactive agent, and whose trust in it moves."""

import gymnasium

gymnasium.register(
    "trustsim/ProDial-v0", entry_point="trustsim.env:ProDialEnv", vector_entry_point="trustsim.env:ProDialVectorEnv"
)
