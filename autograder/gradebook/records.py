"""Small JSON files under received/ that say something of the whole class, and are asked once per student."""

from functools import lru_cache
from pathlib import Path
from typing import TypeVar, cast

from pydantic import BaseModel, ValidationError

from autograder.core.errors import LinlabError
from autograder.core.files import write_file

Model = TypeVar("Model", bound=BaseModel)


def read_record(path: Path, model: type[Model]) -> Model:
    try:
        return model.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return model()
    except ValidationError:
        raise LinlabError(f"{path} is damaged, or from a newer Linlab. Restore it, or upgrade.") from None


def shared_record(path: Path, model: type[Model]) -> Model:
    """Parsed again only when the file changes, so the caller must not change what it gets."""
    status = path.stat() if path.exists() else None
    return cast(Model, _parsed(path, model, status and (status.st_ino, status.st_mtime_ns, status.st_size)))


@lru_cache(maxsize=8)
def _parsed(path: Path, model: type[BaseModel], _version: object) -> BaseModel:
    return read_record(path, model)


def write_record(path: Path, record: BaseModel) -> None:
    """A course gets no file for a record that has always been empty."""
    if path.exists() or record != type(record)():
        write_file(path, record.model_dump_json(indent=1))
        _parsed.cache_clear()
