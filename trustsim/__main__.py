from ivcds.runtime.command import dispatch

COMMANDS = {
    "fit": "Fit a simulator to the ProDial corpus, or to your own study",
    "realism": "Measure how real a simulator looks, and redo the paper's Table 2",
    "simulate": "Let simulated users play with an agent",
    "train": "Train a dialogue policy on simulated users",
    "compare": "Put strategies side by side, with intervals",
}


def main() -> None:
    dispatch("trustsim", COMMANDS, config_prefix="trustsim_")


if __name__ == "__main__":
    main()
