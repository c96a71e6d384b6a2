"""Typed settings: a config is checked whole, before any work starts."""

from omegaconf import DictConfig, MissingMandatoryValue, OmegaConf
from pydantic import BaseModel, ConfigDict, ValidationError

from ivcds.runtime.errors import UserError, explain


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


def parse[T: BaseModel](config: DictConfig, schema: type[T]) -> T:
    try:
        return schema.model_validate(OmegaConf.to_container(config, resolve=True, throw_on_missing=True))
    except MissingMandatoryValue as error:
        raise UserError(f"{error.full_key}= is required; --help has examples") from None
    except ValidationError as error:
        raise UserError(f"config: {explain(error)}") from None
