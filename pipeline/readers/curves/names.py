"""What the name of a logged metric says about it."""

import re

_TRAIN = r"train(ing)?"
TRAINING_LOSS = re.compile(rf"(epoch )?({_TRAIN} )?(epoch )?(lm )?loss( {_TRAIN})?")
ANY_LOSS = re.compile(r".*loss(?! ?(scal|weight|coef)).*")
# These go from the surest sign of the training loss to the weakest.
LIKELY = (
    TRAINING_LOSS,
    re.compile(rf"{_TRAIN} (nll|ce|cross entropy|mse|cost|objective|bpb|bpc)"),
    ANY_LOSS,
)
SPLIT = re.compile(rf"{_TRAIN}|val(id(ation)?)?|eval(uation)?|test|dev")

_RATE = re.compile(r"(.* )?(lr|learning ?rate)( .*)?")
_NO_RATE = re.compile(r".*\b(momentum|weight|decay|min|max|base|init(ial)?|peak|warmup|loss)\b.*")
_DIAGNOSTIC = re.compile(r".*\b(norm|runtime|time|dt|per sec(ond)?|mfu|mem(ory)?|loss scale)\b.*")
_ACCURACY = re.compile(
    r".*\b(acc(uracy)?\d*|top ?\d|f1|auc|auroc|precision|recall|m?iou|map\d*)\b.*"
)
_ERROR = re.compile(r".*(loss|\berr(or)?|\b(nll|r?mse|mae|ppl|perplexity|wer|cer|gap)\b).*")


def plain(name: str) -> str:
    """A name in lower case, with single spaces for whatever parts its words."""
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def is_rate(name: str) -> bool:
    return bool(_RATE.fullmatch(plain(name))) and not _NO_RATE.fullmatch(plain(name))


def is_bystander(name: str) -> bool:
    """Whether it is logged beside a loss, and is never fitted unless it is asked for."""
    return is_rate(name) or bool(_DIAGNOSTIC.fullmatch(plain(name)))


def is_accuracy(name: str) -> bool | None:
    """It is None if the name does not tell."""
    if _ERROR.fullmatch(plain(name)):
        return False
    return True if _ACCURACY.fullmatch(plain(name)) else None


def run_and_metric(column: str) -> tuple[str, str]:
    """Weights & Biases names a column `run - metric`."""
    run, _, metric = column.rpartition(" - ")
    return ("", column) if SPLIT.fullmatch(plain(run)) else (run, metric)
