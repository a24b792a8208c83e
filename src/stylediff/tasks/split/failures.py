"""Tells from a column's name and values whether it measures errors, and which end of it fails."""

from stylediff.base.errors import StyleDiffError
from stylediff.base.options import option
from stylediff.features.variables import Variable, words_of

_BAD = words_of(
    "error errors err wrong incorrect misclassified misclassification mispredicted mistake mistakes fail failed "
    "failure failures miss missed mismatch loss losses logloss mse mae rmse nll entropy crossentropy uncertainty fp fn"
)
_GOOD = words_of(
    "correct correctness correctly accuracy acc accurate ok pass passed success successful hit match matched "
    "confidence conf iou miou giou jaccard dice f1 ap map map50 precision recall psnr ssim margin"
)
_PREDICTIONS = words_of("pred preds predict predicted prediction predictions logit logits prob probs proba probability")
_OUTPUT_NAMES = {"score", "scores", "output", "p", "top1", "top5", "yhat", "y_hat"}
_NO, _YES = {"false", "no", "n", "f"}, {"true", "yes", "y", "t"}


def worse_end(variable: Variable, failure: str | None) -> int:
    """1 if the high values fail, or the second of two; -1 if the low ones do; 0 if the column is not of errors."""
    values = [value.lower() for value in variable.values]
    if failure is not None:
        choices = {"low": -1, "high": 1} if variable.numbers is not None else {}
        choices |= dict(zip(values, (-1, 1), strict=True)) if len(values) == 2 else {}
        if (given := str(failure).lower()) not in choices:
            advice = f"Choose from: {', '.join(choices)}." if choices else "It needs two values, or numbers."
            raise StyleDiffError(f"{option('failure', failure)} does not fit the column '{variable.name}'. {advice}")
        return choices[given]
    if variable.numbers is not None:
        return 0 if variable.is_time else _badness(variable.name)
    if len(values) != 2:
        return 0
    if values[0] in _NO and values[1] in _YES:
        return _badness(variable.name)
    gap = _badness(values[1]) - _badness(values[0])
    return (gap > 0) - (gap < 0)


def is_model_output(variable: Variable) -> bool:
    return variable.name in _OUTPUT_NAMES or not {*_BAD, *_GOOD, *_PREDICTIONS}.isdisjoint(variable.words)


def _badness(name: str) -> int:
    """ "iou_loss" is a loss, and "not correct" is bad."""
    words = set(words_of(name)) | ({name[2:]} if name.startswith("is") else set())
    sign = 1 if words.intersection(_BAD) else -1 if words.intersection(_GOOD) else 0
    return -sign if words & {"not", "no"} else sign
