"""Are the corpus's TrustTask columns the mean of trust, competence, reliability and predictability? Prints JSON.

The `#` columns hold each user's mean over the four blocks, so the question can be put to those means.
"""

import json

import numpy as np

from ivcds.runtime.downloads import fetch
from ivcds.runtime.sheets import read_sheet
from trustsim.corpus import PRODIAL, read_games

PARTS = ("#Competence", "#Reliability", "#Predictability")


def main() -> None:
    path = fetch(PRODIAL)
    sheet, trust = read_sheet(path, PARTS), read_games(path).ratings.mean(axis=0)
    parts = np.array([sheet.numbers(name) for name in PARTS])
    # The fourth part lies between 1 and 5, and rounding moves a mean by half a point at most.
    impossible = abs(trust - (parts.sum(axis=0) + 3) / 4) > 2 / 4 + 0.5
    correlations = {name: round(np.corrcoef(trust, part)[0, 1], 2) for name, part in zip(PARTS, parts, strict=True)}
    weights = np.linalg.lstsq(np.vstack([parts, np.ones_like(trust)]).T, trust)[0].round(2)
    results = {
        "users_for_whom_impossible": int(impossible.sum()),
        "correlations": correlations,
        "regression_weights": dict(zip(PARTS, weights, strict=False)),
    }
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
