"""Picks by any method, and says which gap each pick fills."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stylediff.base.arrays import Indices
from stylediff.base.errors import StyleDiffError
from stylediff.base.options import option
from stylediff.embedding.embedded import Embedding
from stylediff.embedding.joining import joined
from stylediff.features.family import Context
from stylediff.features.space import Space
from stylediff.stats.duplicates import row_keys
from stylediff.tasks.compare.atlas import Atlas
from stylediff.tasks.compare.attributes import measure, measure_all
from stylediff.tasks.compare.differences import Difference, with_companions
from stylediff.tasks.compare.naming import describe
from stylediff.tasks.compare.results import ImageSet, Verdict
from stylediff.tasks.compare.search import Search, search_sets
from stylediff.tasks.compare.signals import find_signals
from stylediff.tasks.objects.crops import Crops
from stylediff.tasks.select.auto import Wanted, pick_covering, pick_highest
from stylediff.tasks.select.baselines import BASELINES, kcenter
from stylediff.tasks.select.by_objects import pick_for_objects
from stylediff.tasks.select.coverage import coverage
from stylediff.tasks.select.endpoint import endpoint
from stylediff.tasks.select.gaps import OVERALL, GapAxis, is_closable
from stylediff.tasks.select.junk import is_junk
from stylediff.tasks.select.overall import overall_gap
from stylediff.tasks.select.request import Request
from stylediff.tasks.select.results import Closure, Cover, Gap, Pick

NO_GAP = "none"


def cover(
    have: Embedding,
    everything: Embedding,
    earlier: Sequence[Embedding],
    crops: Sequence[Crops],
    space: Space,
    request: Request,
) -> Cover:
    """`earlier` are the picks of earlier rounds, which count as part of the development set.

    `crops` are each set's objects, if the picks are for those.
    """
    dev, request = _with_earlier(have, earlier, request)
    k, notes = request.k, []
    if everything.sampled_from:
        sizes = f"{len(everything):,} of the {everything.sampled_from:,}"
        notes.append(f"The picks and every figure are from a random {sizes} real images.")
    unpicked = np.ones(len(everything), bool)
    if earlier:
        unpicked = ~np.isin(row_keys(everything.vectors), row_keys(dev.vectors[len(have) :]))
        notes.append(f"Earlier picks, counted as part of the development set: {len(dev) - len(have):,}.")
        if k > unpicked.sum():
            raise StyleDiffError(f"{option('k')} is {k}, but only {unpicked.sum():,} real images are not picked yet.")
    request.check(len(dev), len(everything), dev.vectors.shape[1])
    junk = unpicked & (request.method == "auto" and not request.finding and is_junk(dev, everything))
    if junk.any():
        notes.append(
            f"Blank, noise or stray images set aside: {junk.sum():,}. {option('finding')} can ask for them by name."
        )
    usable = np.flatnonzero(unpicked & ~junk if (unpicked & ~junk).any() else unpicked)
    real = everything.take(usable)
    search = search_sets(dev, real, replace(space, asked=None), request.group_by)
    if request.finding:
        gaps = [_named_gap(request.finding, search, space)]
    else:
        measured = measure_all(with_companions(search.differences, search.context), search.context)
        gaps = [GapAxis.of(attribute) for attribute in measured if is_closable(attribute.difference)]
    phrases = next((family for family in search.signals.families if family.role == "phrase"), None)
    overall = overall_gap(search.context, phrases)
    if not any(gap.attribute and gap.attribute.difference.signal.significant for gap in gaps):
        unclosable = search.differences and not gaps
        opening = "No difference that picks can close" if unclosable else "No significant difference found"
        notes.append(f"{opening}{' in the whole images' * request.objects}.")

    weights = np.ones(len(real)) if request.weights is None else request.weights[real.indices]
    if request.finding:
        chosen = dict.fromkeys(pick_highest(search, gaps[0].real, k), gaps[0].name)
    elif crops:
        chosen = pick_for_objects(search, crops, usable, np.flatnonzero(~unpicked), weights, k)
    elif request.method == "auto":
        picked = pick_covering(search, Wanted.of(gaps, overall, weights), len(dev) - len(have), k)
        chosen = _by_gap(picked, gaps, OVERALL)
        if gaps and (unnamed := list(chosen.values()).count(OVERALL)):
            notes.append(f"Picks that are in none of these gaps: {unnamed:,}.")
    elif request.method == "endpoint":
        rows, axis = endpoint(dev.vectors, real.vectors, k, space.axes, request.normalize)
        notes.append(f"The picks are the end of '{space.axes.names[axis]}', the axis with the largest distance.")
        chosen = _by_gap(rows.tolist(), gaps, NO_GAP)
    else:
        chosen = _by_gap(BASELINES[request.method](dev.vectors, real.vectors, k).tolist(), gaps, NO_GAP)
    if short := k - len(chosen):
        causes = {
            "near-duplicates": True,
            "of weight 0": not weights.all(),
            "without a sampled box": bool(crops),
            "junk": junk.any(),
        }
        what = " or ".join(cause for cause, applies in causes.items() if applies)
        notes.append(f"Too few images are new: the last {short:,} picks are {what}.")
        chosen.update(dict.fromkeys(_least_alike(dev, real, list(chosen), short).tolist(), NO_GAP))

    names = {int(usable[row]): name for row, name in chosen.items()}
    names.update(dict.fromkeys(np.flatnonzero(junk)[: k - len(names)].tolist(), NO_GAP))
    picks = tuple(Pick(int(everything.indices[row]), everything.path(row), name, row) for row, name in names.items())
    counts, added = Counter(names.values()), np.array(list(chosen))
    closed = [_closed(gap, counts[gap.name], added, search.context) for gap in gaps or [overall]]
    total = Closure(*np.sum([list(vars(gap.distance).values()) for gap in closed], axis=0).tolist())
    verdict: Verdict = "differs" if search.differences else "inconclusive" if search.too_few else "same"
    covered = coverage(dev.vectors, everything.vectors, np.array(list(names)), everything.sampled_from)
    sets = ImageSet.of(have), ImageSet.of(everything)
    atlas = Atlas.of(have, everything, list(names))
    return Cover(request.method, verdict, picks, tuple(closed), total, covered, tuple(notes), *sets, atlas)


def _with_earlier(dev: Embedding, earlier: Sequence[Embedding], request: Request) -> tuple[Embedding, Request]:
    if not earlier:
        return dev, request
    if isinstance(labels := request.group_by, tuple):
        request = replace(request, group_by=([*labels[0], *[""] * sum(map(len, earlier))], labels[1]))
    return joined([dev, *earlier]), request


def _named_gap(name: str, search: Search, space: Space) -> GapAxis:
    """A finding by its name; failing that, where there are word axes, the name as a phrase."""
    gaps = list(map(GapAxis.of, measure_all(with_companions(search.differences, search.context), search.context)))
    for gap in gaps:
        if name.lower() == gap.name.lower():
            return gap
    if space.asked is None:
        names = ", ".join(gap.name for gap in gaps) or "none were found"
        raise StyleDiffError(f"No finding is named '{name}'. The findings: {names}.")
    context = replace(search.context, space=space)
    [signal] = find_signals(context, only_asked=True).asked
    return GapAxis.of(measure(Difference.alone(signal, context), context))


def _by_gap(rows: Sequence[int], gaps: Sequence[GapAxis], otherwise: str) -> dict[int, str]:
    """A pick that is in several gaps is listed under the narrowest."""
    narrowest_first = sorted(gaps, key=lambda gap: float(gap.members.mean()))
    return {
        row: next((gap.name for gap in narrowest_first if gap.real[row] > gap.threshold), otherwise) for row in rows
    }


def _least_alike(dev: Embedding, real: Embedding, picked: list[int], count: int) -> Indices:
    rest = np.setdiff1d(np.arange(len(real)), picked)
    if not len(rest):
        return rest
    return rest[kcenter(np.vstack([dev.vectors, real.vectors[picked]]), real.vectors[rest], min(count, len(rest)))]


def _closed(gap: GapAxis, picks: int, added: Indices, context: Context) -> Gap:
    closure = Closure(gap.distance_with(added[:0]), gap.distance_with(added), gap.distance_with_random(len(added)))
    return Gap(gap.name, picks, closure, describe(gap.attribute, context) if gap.attribute else None)
