"""WordNet, which METEOR needs for synonyms. `python -m ivcds.scoring.wordnet` installs it."""

import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

lazy import nltk

from ivcds.runtime.terminal import warn

_DEBIAN_PACKAGES = ("wordnet-base", "wordnet-sense-index")
# NLTK wants a `lexnames` file, which Debian leaves out. These are its entries, from lexnames(5WN), in order.
_LEXICOGRAPHER_FILES = (
    ("adj", 3, "all pert"),
    ("adv", 4, "all"),
    ("noun", 1, "Tops act animal artifact attribute body cognition communication event feeling food group location"),
    (
        "noun",
        1,
        "motive object person phenomenon plant possession process quantity relation shape state substance time",
    ),
    ("verb", 2, "body change cognition communication competition consumption contact creation emotion motion"),
    ("verb", 2, "perception possession social stative weather"),
    ("adj", 3, "ppl"),
)


@cache
def find_wordnet() -> Any:
    """NLTK's reader, or None."""
    try:
        nltk.corpus.wordnet.ensure_loaded()
    except LookupError:
        return None
    return nltk.corpus.wordnet


def warn_if_missing() -> None:
    if not find_wordnet():
        warn("METEOR is left out, because WordNet is missing. To install it: python -m ivcds.scoring.wordnet")


def install() -> None:
    """Take Debian's packages where there is apt, and NLTK's download elsewhere. Neither needs root."""
    home = Path(sys.prefix, "nltk_data")  # one of the folders that NLTK searches
    if not _unpack_debian_packages(home / "corpora" / "wordnet") and not nltk.download("wordnet", home):
        sys.exit("error: could not get WordNet from apt or from NLTK, so METEOR will be left out")


def _unpack_debian_packages(folder: Path) -> bool:
    if not shutil.which("apt-get"):
        return False
    with tempfile.TemporaryDirectory() as scratch:
        # Package lists of our own, since the machine's may be missing and only root can update those.
        apt = ["apt-get", "-qq", "-o", f"Dir::State::Lists={scratch}/lists", "-o", f"Dir::Cache={scratch}"]
        Path(scratch, "lists", "partial").mkdir(parents=True)
        subprocess.run([*apt, "update"], capture_output=True)
        if subprocess.run([*apt, "download", *_DEBIAN_PACKAGES], cwd=scratch, capture_output=True).returncode:
            return False
        for package in Path(scratch).glob("*.deb"):
            subprocess.run(["dpkg-deb", "--extract", package, scratch], check=True)
        unpacked = Path(scratch, "usr", "share", "wordnet")
        files = [f"{part}.{name}\t{code}" for part, code, names in _LEXICOGRAPHER_FILES for name in names.split()]
        (unpacked / "lexnames").write_text("".join(f"{number:02}\t{file}\n" for number, file in enumerate(files)))
        shutil.copytree(unpacked, folder, dirs_exist_ok=True)
    return True


if __name__ == "__main__" and not find_wordnet():
    install()
