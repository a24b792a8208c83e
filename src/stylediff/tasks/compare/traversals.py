"""What a generator adds to a comparison: sequences along each finding, names for channels, and a check of its fit."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np
from PIL import Image

from stylediff.base.arrays import Floats, Indices, Mask, random_rows
from stylediff.base.progress import with_progress
from stylediff.data.decode import decode_item
from stylediff.data.media import UnreadableImage
from stylediff.embedding.embedded import Embedding
from stylediff.encoders.protocol import encode
from stylediff.features.vocabulary import Vocabulary
from stylediff.features.words import Words
from stylediff.stylegan.model import StyleModel, signed_pixels
from stylediff.tasks.compare.results import Diff, Finding, Fit, Sequences
from stylediff.tasks.compare.retouching import Retoucher

Sets = tuple[Embedding, Embedding]

STEPS = 5
_STARTS = 3
_RECONSTRUCTED_A_SIDE = 3
_FINDINGS_TRAVERSED = 10
_REAL_AT_EACH_END = 16
_FRAME_SIDE = 256
_LEAST_SHARP_PIXELS = 200**2
_LEAST_CHANGE = 0.015
# An axis that alone makes less than this part of the change in pixels shares its attribute with others.
_LEAST_ALONE = 0.3
# A fit is poor past this part of the average image's squared error, or below this cosine in the words space.
_MOST_ERROR, _LEAST_LIKENESS = 0.35, 0.65


def illustrate(diff: Diff, sets: Sets, model: StyleModel, words: Words | None) -> Diff:
    per_side = [_pictures(side, random_rows(len(side), _RECONSTRUCTED_A_SIDE)) for side in sets]
    real = [picture for pair in zip(*per_side, strict=False) for picture in pair]
    if real and model.encoder:
        starts = model.encode(real)
        fit = _fit(model, real, starts, words)
    else:
        starts, fit = model.complete(np.vstack([side.vectors[:2] for side in sets])), None

    findings = list(diff.findings)
    traversed = [index for index, finding in enumerate(findings) if finding.profile.direction is not None][
        :_FINDINGS_TRAVERSED
    ]
    # A small generator's frames are too soft to show a fine change, such as a smile.
    size = model.generator.shape.size()
    retoucher = Retoucher(sets, size) if traversed and real and np.prod(size) < _LEAST_SHARP_PIXELS else None
    for index in with_progress(traversed, len(traversed), "Drawing traversals", "findings"):
        finding = _with_sequences(findings[index], sets, model, starts[:_STARTS])
        if retoucher:
            finding = replace(finding, retouched=retoucher.sequences(_values(finding), _targets(finding), _STARTS))
        findings[index] = _named(finding, sets, words) if words else finding
    return replace(diff, findings=tuple(findings), fit=fit)


def _with_sequences(finding: Finding, sets: Sets, model: StyleModel, starts: Floats) -> Finding:
    def generated(rows: Floats) -> Sequences:
        return tuple(tuple(map(_small, model.draw(row))) for row in rows)

    def change(rows: Sequences) -> float:
        return float(np.mean([np.abs(np.diff(signed_pixels([row[0], row[-1]]), axis=0)).mean() for row in rows]))

    alone = generated(traversal_styles(finding, starts, model.in_stylespace))
    moved = traversal_styles(finding, starts, model.in_stylespace, _slopes(finding, sets, model))
    spread_out = change(alone[:1]) < _LEAST_ALONE * change(generated(moved[:1, [0, -1]]))
    return replace(finding, traversals=alone, traversals_together=generated(moved) if spread_out else ())


def _slopes(finding: Finding, sets: Sets, model: StyleModel) -> Floats:
    """How far each entry of the full style vector moves in the data, for a unit step along the finding."""
    sides = [(sets[0], finding.profile.a), (sets[1], finding.profile.b)]
    samples = [(side.vectors[rows], values[rows]) for side, values in sides for rows in [random_rows(len(side), 2_000)]]
    styles, values = (np.concatenate(parts) for parts in zip(*samples, strict=True))
    centre, values = styles.mean(axis=0), values - values.mean()
    start, end = model.complete(np.stack([centre, centre + values @ styles / (values @ values + 1e-30)]))
    slopes: Floats = end - start
    return slopes


def traversal_styles(finding: Finding, starts: Floats, in_stylespace: Mask, slopes: Floats | None = None) -> Floats:
    """[starts, steps, full style]: each start moved along the finding, across the range seen in the data.

    Nothing else moves, unless `slopes` say so.
    """
    direction = np.zeros(starts.shape[1])
    direction[in_stylespace] = finding.profile.direction
    moved: Floats = starts[:, None] + (_targets(finding) - (starts @ direction)[:, None])[:, :, None] * (
        direction if slopes is None else slopes
    )
    return moved


def _values(finding: Finding) -> Floats:
    return np.concatenate([finding.profile.a, finding.profile.b])


def _targets(finding: Finding) -> Floats:
    low, high = np.quantile(_values(finding), [0.005, 0.995])
    return np.linspace(low, high, STEPS)


def _small(image: Image.Image) -> Image.Image:
    return image.reduce(max(1, min(image.size) // _FRAME_SIDE))


def _pictures(side: Embedding, rows: Indices) -> list[Image.Image]:
    """Those that can still be read."""
    pictures = []
    for item in side.take(rows).table.items or ():
        with suppress(UnreadableImage):
            pictures.append(_small(decode_item(item, _FRAME_SIDE).pixels))
    return pictures


def _named(finding: Finding, sets: Sets, words: Words) -> Finding:
    """Add the phrase that changes most along either kind of sequence and between the real images at the two ends."""

    def mean_vectors(ends: Iterable[list[Image.Image]]) -> list[Floats]:
        return [encode(words.encoder, pictures).mean(axis=0) for pictures in ends]

    order = np.argsort(_values(finding))
    count, in_a = min(_REAL_AT_EACH_END, len(order) // 2), len(sets[0])
    ends = [
        _pictures(sets[0], rows[rows < in_a]) + _pictures(sets[1], rows[rows >= in_a] - in_a)
        for rows in (order[:count], order[-count:])
    ]
    real = [mean_vectors(ends)] if all(ends) else []
    merit, phrase, rises = max(
        _best_phrase([mean_vectors([row[end] for row in sequences] for end in (0, -1)), *real], words.vocabulary)
        for sequences in (finding.traversals_together or finding.traversals, finding.retouched)
        if sequences
    )
    if merit < _LEAST_CHANGE:
        return finding
    return replace(finding, name=f"{finding.name}: {'' if rises or finding.shape == 'spread' else 'less '}{phrase}")


def _best_phrase(changes: list[list[Floats]], vocabulary: Vocabulary) -> tuple[float, str, bool]:
    """Its merit, its name and whether it rises. Each change is a vector at the low end and one at the high end."""
    low, high = np.mean(changes, axis=0) @ vocabulary.meanings.T
    # The smaller of the two changes: real images also differ in what merely goes with the channel.
    moves = np.array([vocabulary.axes.scores(end - start) for start, end in changes])
    change = np.abs(moves).min(axis=0) * (np.ptp(np.sign(moves), axis=0) == 0)
    match = np.maximum(low, high)
    merit = change * vocabulary.trust(match) * (match > vocabulary.calibration.faint_match)
    best = int(merit.argmax())
    return float(merit[best]), vocabulary.axes.names[best], bool(moves[0, best] > 0)


def _fit(model: StyleModel, real: list[Image.Image], styles: Floats, words: Words | None) -> Fit:
    targets, rebuilt = (list(map(model.to_target, images)) for images in (real, model.draw(styles)))
    wanted, made = signed_pixels(targets), signed_pixels(rebuilt)
    average = model.average_view.clamp(-1, 1).cpu().numpy()
    error = float(np.square(made - wanted).mean() / (np.square(average - wanted).mean() + 1e-9))
    alike = (
        words is None
        or (encode(words.encoder, targets) * encode(words.encoder, rebuilt)).sum(axis=1).mean() > _LEAST_LIKENESS
    )
    return Fit(error, bool(error < _MOST_ERROR and alike), tuple(zip(targets, rebuilt, strict=True)))
