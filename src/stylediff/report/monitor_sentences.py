"""The wording of monitor, which the terminal, the page and the JSON share."""

from stylediff.base.options import option
from stylediff.report.sentences import percent, quoted
from stylediff.tasks.monitor.results import Change, Timeline, Trend, Verdict

# Below this, a kind of image in 3% of the batches is missed for long.
_SMALL_BASELINE = 300


def counted(count: int, noun: str, plural: str = "s") -> str:
    return f"{count:,} {noun}{plural * (count != 1)}"


def claim(change: Change) -> str:
    more, name = "more" if change.rising else "fewer", quoted([change.name])
    has = f"Since {change.since}, the batches have" if change.batches > 1 else f"{change.since} has"
    shares = f"{percent(change.share_since.value)}, against {percent(change.share_baseline.value)} in the baseline"
    if change.kind == "health":
        return f"{has} more {change.name}: {shares}."
    if not change.counted:
        return f"{has} images that lean {'more' if change.rising else 'less'} toward {name} than the baseline's."
    if change.typical:
        (before, after), measured = change.typical, change.name.removeprefix("low ")
        return f"{has} a change in {measured}: typically {after}, against {before} in the baseline."
    if change.novel:
        return f"{has} more unfamiliar images, which no phrase describes: about {shares}."
    which = f"with {name}" if change.named else "of a kind that no phrase describes"
    return f"{has} {more} images {f'past a cut on {name}' if change.kind == 'file' else which}: about {shares}."


def label(change: Change) -> str:
    """For a table of batches. Only a thing or a fault has a share that means something alone."""
    name = change.name if change.rising else f"less {change.name}"
    has_share = change.counted and change.named and change.kind != "file" and change.share_batch
    return f"{name} {percent(change.share_batch.value)}" if has_share else name


def status(batch: Verdict) -> str:
    said = "baseline" if batch.baseline else "alarm" if batch.alarm else "quiet"
    return f"{said} so far" if batch.unfinished else said


def headline(result: Timeline) -> str:
    watched = [batch for batch in result.batches if not batch.baseline]
    if not watched:
        return "The baseline is complete, and there is no batch to judge yet."
    if result.alarm:
        return f"Alarm. {claim(watched[-1].findings[0])}"
    if alarms := sum(batch.alarm for batch in watched):
        return f"The last batch is quiet. Of the {len(watched) - 1:,} before it, {alarms:,} alarmed."
    return f"No {'other ' * bool(result.ignored)}change found in {counted(len(watched), 'batch', 'es')}."


def course(trend: Trend, result: Timeline) -> list[str]:
    """A sentence for each time that the finding came."""
    names, said = [batch.name for batch in result.timeline], []
    for stretch in trend.stretches:
        began = f"It began about {names[stretch.began]}, and first alarmed at {names[stretch.detected]}."
        began = f"It began at {names[stretch.began]}." if stretch.began == stretch.detected else began
        ending = "It goes on." if stretch.last + 1 == len(names) else f"It was over at {names[stretch.last + 1]}."
        said.append(f"{began} {ending}")
    return said


def plotted(change: Change) -> str:
    if change.kind == "health":
        return f"Share of {change.name}"
    if change.named and change.counted and change.kind == "content":
        return f"Share of images with {quoted([change.name])}"
    if change.novel:
        return "Share of images that are far from the baseline's"
    return "Share of images past the cut that tells before from after"


def notes(result: Timeline) -> list[str]:
    baseline = [batch for batch in result.timeline if batch.baseline]
    images, said = sum(batch.images for batch in baseline), []
    if len(baseline) > 1:
        said.append(f"Ordinary variation is learnt from {len(baseline)} baseline batches, and the quiet ones since.")
    else:
        said.append(
            f"The baseline is one set. If ordinary batches vary, put some first and count them in {option('baseline')}."
        )
    if images < _SMALL_BASELINE:
        said.append(f"With a baseline of {images:,} images, a change in a small part of a batch could go unnoticed.")
    if (last := result.timeline[-1]).unfinished:
        said.append(f"{last.name} seems unfinished, so only faults and images rare in the baseline can start an alarm.")
    if result.undated:
        said.append(
            f"Left out for want of a time: {counted(len(result.undated), 'file')}, such as {result.undated[0]}."
        )
    if result.ignored:
        said.append(f"Left out as asked: {quoted(result.ignored)}.")
    if result.unknown_names:
        said.append(f"No finding so far is named {quoted(result.unknown_names)}, which {option('ignore')} gave.")
    return said
