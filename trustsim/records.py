"""Bases for settings and fitted parameters, which are checked when read and saved as plain JSON."""

from typing import Annotated

import numpy as np
from pydantic import ConfigDict, PlainSerializer, PlainValidator

from ivcds.runtime.settings import Settings


def _finite(values: object) -> np.ndarray:
    try:
        array = np.ascontiguousarray(values, dtype=float)
    except TypeError as error:
        raise ValueError("must hold numbers") from error
    if not np.isfinite(array).all():
        raise ValueError("must hold finite numbers")
    return array


Array = Annotated[np.ndarray, PlainValidator(_finite), PlainSerializer(np.ndarray.tolist)]


class Record(Settings):
    model_config = ConfigDict(allow_inf_nan=False)
