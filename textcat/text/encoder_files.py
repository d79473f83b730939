"""Find a pretrained encoder's files, in a folder or on Hugging Face, and read its settings from them."""

import errno
import glob
import hashlib
import logging
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from textcat.data.vectors import EncoderId
from textcat.errors import InputError
from textcat.notices import log
from textcat.options.features import ENCODERS, Repository

_MODELS = ("onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx", "model_quantized.onnx")
_SETTINGS = (
    "tokenizer.json", "tokenizer_config.json", "config.json", "modules.json", "1_Pooling/config.json",
    "sentence_bert_config.json", "config_sentence_transformers.json",
)  # fmt: skip
_POOLING_FLAGS = {
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean",
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_lasttoken": "lasttoken",
    "pooling_mode_weightedmean_tokens": "weightedmean",
}
_PROMPTS = ("classification", "query")
_LONGEST_WINDOW = 512
"""Tokens. Attention takes time in the square of this, so a model that allows more is given no more."""
_LONGEST_WAIT = 24 * 3600
_EXPORT = "export one with `optimum-cli export onnx --model NAME DIR`, and give --encoder DIR"


class Settings(NamedTuple):
    pooling: str
    prefix: str
    pools_prefix: bool
    lower_case: bool
    length: int
    """The tokens in one window, special ones included."""
    has_head: bool
    """Layers follow the pooling, so the ONNX model must give the sentence's vector itself."""


class EncoderFiles(NamedTuple):
    id: EncoderId
    model: Path
    tokenizer: Path
    settings: Settings


def find_encoder(name: str, revision: str = "") -> EncoderFiles:
    """The files of a parsed --encoder. Only those that are not on disk yet are downloaded."""
    known = ENCODERS.get(name, Repository(name))
    if Path(name).is_absolute():
        folder, revision = Path(name), ""
        if not folder.is_dir():
            raise InputError(f"there is no encoder folder {name}; give --encoder the folder where it is now")
        found = [*folder.glob("*.onnx"), *folder.glob("onnx/*.onnx")]
        model = _choose_model(known, [str(each.relative_to(folder)) for each in found])
    else:
        folder, model = _snapshot(known, revision or known.revision or None)
        revision = folder.name
    if not (tokenizer := folder / "tokenizer.json").is_file():
        raise InputError(f"the encoder {name} has no tokenizer.json; {_EXPORT}")
    try:
        settings = _read_settings(folder, known.length)
    except (ValueError, TypeError, AttributeError, KeyError) as error:
        raise InputError(f"the encoder {name} has a damaged configuration file ({error})") from None
    digest = hashlib.sha256(orjson.dumps(list(settings)))
    for path in (
        *sorted(folder.glob(f"{glob.escape(model)}*")),
        tokenizer,
    ):  # a large model keeps its weights beside it
        with open(path, "rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return EncoderFiles(EncoderId(name, revision, digest.hexdigest()), folder / model, tokenizer, settings)


def _choose_model(known: Repository, files: list[str]) -> str:
    models = [file for file in files if file.endswith(".onnx")]
    if usual := [file for file in ([known.file] if known.file else _MODELS) if file in models]:
        return usual[0]
    if len(models) == 1:
        return models[0]
    if models:
        raise InputError(
            f"the encoder {known.name} has several ONNX files; give --encoder a folder "
            "in which the one to use is named model.onnx"
        )
    raise InputError(f"the encoder {known.name} has no ONNX file; {_EXPORT}")


def _snapshot(known: Repository, revision: str | None) -> tuple[Path, str]:
    """A repository's folder in the hub's cache, and its ONNX file.

    The repository's list of files decides what is needed, since another program may have cached only some.
    """
    if known.file:  # we know its files, and need not load the hub's client, which takes 0.2 s
        from huggingface_hub.constants import HF_HUB_CACHE

        folder = Path(HF_HUB_CACHE, f"models--{known.name.replace('/', '--')}", "snapshots", revision or "")
        if (folder / known.file).is_file() and (folder / "tokenizer.json").is_file():
            return folder, known.file
    from huggingface_hub import get_cached_repo_tree
    from huggingface_hub.errors import CachedRepoTreeNotFoundError, LocalEntryNotFoundError

    try:
        files = [each.path for each in get_cached_repo_tree(known.name, revision=revision)]
        return _fetch(known, revision, _choose_model(known, files), offline=True)
    except CachedRepoTreeNotFoundError, LocalEntryNotFoundError:
        return _download(known, revision)


def _fetch(known: Repository, revision: str | None, model: str, *, offline: bool) -> tuple[Path, str]:
    from huggingface_hub import snapshot_download

    wanted = [*_SETTINGS, f"{glob.escape(model)}*"]
    folder = snapshot_download(known.name, revision=revision, allow_patterns=wanted, local_files_only=offline)
    return Path(folder), model


def _download(known: Repository, revision: str | None) -> tuple[Path, str]:
    from huggingface_hub import constants, list_repo_files
    from huggingface_hub.errors import HfHubHTTPError
    from huggingface_hub.utils import disable_progress_bars

    # Some mirrors ask for an HF_HUB_ETAG_TIMEOUT of decades, which overflows in the client's connect.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT)
    logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", module="huggingface_hub")
    if not log.isEnabledFor(logging.INFO):
        disable_progress_bars()
    try:
        model = _choose_model(known, list_repo_files(known.name, revision=revision))
        log.info("Downloading %s; later runs need no network.", known.name)
        return _fetch(known, revision, model, offline=False)
    except InputError:
        raise
    except Exception as error:  # which class a failed connection raises depends on the HTTP library
        response = error.response if isinstance(error, HfHubHTTPError) else None
        if response is not None and response.status_code in (401, 403, 404):
            raise InputError(
                f"{known.name} is neither a folder nor a model that Hugging Face gives out; "
                "check the name, or for a private one set HF_TOKEN"
            ) from None
        if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.EROFS, errno.ENOSPC):
            raise InputError(
                f"cannot store the encoder {known.name} ({error.strerror}); "
                "set HF_HUB_CACHE to a folder that can take it"
            ) from None
        raise InputError(
            f"cannot download the encoder {known.name} ({type(error).__name__}); run once with a network, "
            "or give --encoder a folder that holds its files"
        ) from None


def _read_settings(folder: Path, length: int) -> Settings:
    """Read what sentence-transformers would, with mean pooling where the files say nothing."""

    def read(name: str, otherwise: Callable[[], Any] = dict) -> Any:
        return orjson.loads((folder / name).read_bytes()) if (folder / name).is_file() else otherwise()

    pooling, own = read("1_Pooling/config.json"), read("sentence_bert_config.json")
    modes = {mode for flag, mode in _POOLING_FLAGS.items() if pooling.get(flag)}
    prompting = read("config_sentence_transformers.json")
    prompts = prompting.get("prompts") or {}
    prefixes = (prompts.get(name) for name in (prompting.get("default_prompt_name"), *_PROMPTS))
    limits = (
        length or own.get("max_seq_length"),
        read("tokenizer_config.json").get("model_max_length"),
        read("config.json").get("max_position_embeddings"),
        _LONGEST_WINDOW,
    )
    return Settings(
        pooling=str(pooling.get("pooling_mode") or "+".join(sorted(modes)) or "mean"),
        prefix=str(next(filter(None, prefixes), "")),
        pools_prefix=bool(pooling.get("include_prompt", True)),
        lower_case=bool(own.get("do_lower_case")),
        length=int(min(filter(None, limits))),
        has_head=any(module["type"].endswith("Dense") for module in read("modules.json", list)),
    )
