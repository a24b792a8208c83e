"""Picks by any method, and says which gap each pick fills."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from stylediff.base.arrays import Indices
from stylediff.base.errors import StyleDiffError
from stylediff.base.options import option
from stylediff.embedding.embedded import Embedding
from stylediff.features.family import Context
from stylediff.features.space import Space
from stylediff.grouping.groups import GroupBy
from stylediff.tasks.compare.attributes import measure, measure_all
from stylediff.tasks.compare.differences import Difference, with_companions
from stylediff.tasks.compare.naming import describe
from stylediff.tasks.compare.results import ImageSet, Verdict
from stylediff.tasks.compare.search import Search, search_sets
from stylediff.tasks.compare.signals import find_signals
from stylediff.tasks.select.auto import pick_distinct, queues
from stylediff.tasks.select.baselines import BASELINES, kcenter, require_feasible
from stylediff.tasks.select.endpoint import endpoint
from stylediff.tasks.select.gaps import OVERALL, GapAxis, is_closable
from stylediff.tasks.select.junk import is_junk
from stylediff.tasks.select.overall import overall_gap
from stylediff.tasks.select.results import Closure, Cover, Gap, Pick

METHODS = ("auto", "endpoint", *BASELINES)
NO_GAP = "none"


@dataclass(frozen=True)
class Request:
    k: int
    method: str = "auto"
    finding: str | None = None
    normalize: bool = True
    group_by: GroupBy = None

    def check(self, dev: int, real: int, width: int) -> None:
        if self.method not in METHODS:
            raise StyleDiffError(f"Unknown method '{self.method}'. Choose from: {', '.join(METHODS)}.")
        if not 1 <= self.k <= real:
            raise StyleDiffError(f"{option('k')} must be between 1 and the real set's {real:,} images, not {self.k}.")
        if self.finding and self.method != "auto":
            raise StyleDiffError(f"{option('finding')} works only with {option('method', 'auto')}.")
        require_feasible(self.method, dev, real, width, self.k)


def cover(dev: Embedding, everything: Embedding, space: Space, request: Request) -> Cover:
    k, notes = request.k, []
    request.check(len(dev), len(everything), dev.vectors.shape[1])
    usable = np.arange(len(everything))
    if request.method == "auto" and not request.finding:
        usable = np.flatnonzero(~is_junk(dev, everything))
    if junk := len(everything) - len(usable):
        notes.append(f"Blank, noise or stray images set aside: {junk:,}. {option('finding')} can ask for them by name.")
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
        notes.append(f"{opening}. The picks follow the best estimate of the gap.")

    if request.method == "auto":
        chosen = _auto(search, gaps, overall, request)
        if short := k - len(chosen):
            notes.append(f"Too few images are new: the last {short:,} picks are near-duplicates or junk.")
            chosen.update(dict.fromkeys(_least_alike(dev, real, list(chosen), short).tolist(), NO_GAP))
    else:
        if request.method == "endpoint":
            rows, axis = endpoint(dev.vectors, real.vectors, k, space.axes, request.normalize)
            notes.append(f"The picks are the end of '{space.axes.names[axis]}', the axis with the largest distance.")
        else:
            rows = BASELINES[request.method](dev.vectors, real.vectors, k)
        chosen = {
            row: next((gap.name for gap in gaps if gap.real[row] > gap.threshold), NO_GAP) for row in rows.tolist()
        }

    names = {int(usable[row]): name for row, name in chosen.items()}
    names.update(dict.fromkeys(np.setdiff1d(np.arange(len(everything)), usable)[: k - len(names)].tolist(), NO_GAP))
    picks = tuple(Pick(int(everything.indices[row]), everything.path(row), name, row) for row, name in names.items())
    counts = Counter(names.values())
    closed = [_closed(gap, counts[gap.name], np.array(list(chosen)), search.context) for gap in gaps or [overall]]
    total = Closure(*np.sum([list(vars(gap.distance).values()) for gap in closed], axis=0).tolist())
    verdict: Verdict = "differs" if search.differences else "inconclusive" if search.too_few else "same"
    sets = ImageSet.of(dev), ImageSet.of(everything)
    return Cover(request.method, verdict, picks, tuple(closed), total, tuple(notes), *sets)


def _named_gap(name: str, search: Search, space: Space) -> GapAxis:
    """A finding by its name; failing that, where there are word axes, the name as a phrase."""
    gaps = list(map(GapAxis.of, measure_all(with_companions(search.differences, search.context), search.context)))
    for gap in gaps:
        if name.lower() == gap.name.lower():
            return gap
        if f"less {name.lower()}" == gap.name.lower():
            raise StyleDiffError(f"The development set already has more '{name}'. Ask for '{gap.name}' instead.")
    if space.asked is None:
        names = ", ".join(gap.name for gap in gaps) or "none were found"
        raise StyleDiffError(f"No finding is named '{name}'. The findings: {names}.")
    context = replace(search.context, space=space)
    [signal] = find_signals(context, only_asked=True).asked
    return GapAxis.of(measure(Difference.alone(signal, context), context))


def _auto(search: Search, gaps: Sequence[GapAxis], overall: GapAxis, request: Request) -> dict[int, str]:
    if request.finding:
        picks = pick_distinct([np.argsort(-gaps[0].real, kind="stable")], [1], search, request.k)
        return dict.fromkeys(picks, gaps[0].name)
    names, sizes = [*(gap.name for gap in gaps), OVERALL], [*(gap.size for gap in gaps), -1]
    picks = pick_distinct(queues(gaps, overall, request.k), sizes, search, request.k)
    return {row: names[queue] for row, queue in picks.items()}


def _least_alike(dev: Embedding, real: Embedding, picked: list[int], count: int) -> Indices:
    rest = np.setdiff1d(np.arange(len(real)), picked)
    if not len(rest):
        return rest
    return rest[kcenter(np.vstack([dev.vectors, real.vectors[picked]]), real.vectors[rest], min(count, len(rest)))]


def _closed(gap: GapAxis, picks: int, added: Indices, context: Context) -> Gap:
    closure = Closure(gap.distance_with(added[:0]), gap.distance_with(added), gap.distance_with_random(len(added)))
    return Gap(gap.name, picks, closure, describe(gap.attribute, context) if gap.attribute else None)
