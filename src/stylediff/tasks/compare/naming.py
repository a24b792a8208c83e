"""Turns a measured difference into a finding: its words and its examples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stylediff.base.arrays import Indices
from stylediff.features.family import Context
from stylediff.features.file_properties import PropertyFamily
from stylediff.features.policy import RELATED_FIT, RESTATING_TOPICS
from stylediff.tasks.compare.attributes import Attribute
from stylediff.tasks.compare.examples import pick_examples
from stylediff.tasks.compare.results import Finding, Measurement, Shape
from stylediff.tasks.compare.signals import Signal

LISTED = 3


def describe(attribute: Attribute, context: Context) -> Finding:
    difference, (share_a, share_b) = attribute.difference, attribute.shares
    signal, shape = difference.signal, _shape(attribute)
    presence = signal.family.presence if signal.credible else None
    design, within = context.design.only(signal.stratum), context.conditions.within
    properties = (each for each in difference.signals[1:] if each.role == "pixel")
    measured = {each.name: typical(each, *design.balanced) for each in properties if _moves(each, *design.balanced)}
    measured.pop(signal.name, None)
    varied = design if context.runs is None else replace(design, groups=context.runs)
    return Finding(
        name=attribute.name,
        kind=signal.family.kind,
        more_in="b" if difference.more_in_b else "a",
        distance=attribute.distance,
        p_value=signal.p_value,
        shape=shape,
        share_a=share_a,
        share_b=share_b,
        examples=pick_examples(
            attribute.values, attribute.profile.above, difference.more_in_b, shape, context.sample, varied
        ),
        profile=attribute.profile,
        significant=signal.significant,
        named=signal.role != "unnamed",
        asked=signal.role == "asked",
        poor_match=bool(presence and presence.nowhere[signal.column]),
        look=difference.look,
        related=_names(difference.alike, signal, context)[:LISTED],
        opposite=_names(difference.opposite, signal, context)[:1],
        typical=typical(signal, *design.balanced) if shape == "shift" else None,
        measured=tuple(Measurement(name, *sizes) for name, sizes in measured.items() if sizes)[: LISTED + 1],
        goes_with=difference.goes_with,
        within=context.conditions.stratum_name(signal.stratum),
        held=within.name if within else None,
    )


def typical(signal: Signal, first: Indices, second: Indices) -> tuple[str, str] | None:
    """What the images in these two sets of rows are like, in the units that people use."""
    if isinstance(family := signal.family, PropertyFamily):
        images = np.concatenate(family.sides)
        scores = family.scores[np.concatenate([first, second])]
        family = replace(family, scores=scores, sides=(images[first], images[second]))
    return family.typical(signal.column)


def _moves(signal: Signal, first: Indices, second: Indices) -> bool:
    """Whether the medians differ by a small effect or more, in Cohen's terms. A property may differ in a few images."""
    scores = signal.family.scores[:, signal.column]
    return bool(abs(np.median(scores[first]) - np.median(scores[second])) >= 0.2 * scores.std())


def _shape(attribute: Attribute) -> Shape:
    """Rare or broad is a matter of how many images there are, whichever test was the first to see them."""
    if attribute.difference.signal.shape == "spread":
        return "spread"
    if not attribute.shares[0]:
        return "degree"
    return "rare" if max(share.value for share in attribute.shares) < 0.1 else "shift"


def _names(folded: Sequence[Signal], chosen: Signal, context: Context) -> tuple[str, ...]:
    """Of the phrases, those that some images clearly show. Colour and exposure are measured, which is surer."""
    vocabulary = context.space.vocabulary
    topics = dict(zip(vocabulary.axes.names, vocabulary.topics, strict=True)) if vocabulary else {}
    shown = (
        signal.name
        for signal in folded
        if signal.credible
        and topics.get(signal.name) not in RESTATING_TOPICS
        and (presence := signal.family.presence)
        and presence.countable[signal.column]
        and presence.fit[signal.column] > RELATED_FIT * presence.limits.good_match
    )
    return tuple(name for name in dict.fromkeys(shown) if name != chosen.name)
