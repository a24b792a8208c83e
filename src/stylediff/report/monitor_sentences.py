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
    when = f"Since {change.since}, the batches" if change.batches > 1 else change.since
    has, its = ("have", "their") if change.batches > 1 else ("has", "its")
    since, usual = percent(change.share_since.value), percent(change.share_baseline.value)
    if change.kind == "health":
        return f"{when} {has} more {change.name}: {since} of {its} files, against {usual} in the baseline."
    if not change.counted:
        return f"{when} {has} images that lean {'more' if change.rising else 'less'} toward {name} than the baseline's."
    if change.typical:
        before, after = change.typical
        return f"{when} {has} another {change.name.removeprefix('low ')}: typically {after}, against {before} in the baseline."
    shares = f"about {since}, against {usual} in the baseline"
    if change.kind == "file":
        return f"{when} {has} {more} images past a cut on {name}: {shares}."
    return f"{when} {has} {more} images {f'with {name}' if change.named else 'of a kind that no phrase describes'}: {shares}."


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
    names, said = [batch.source for batch in result.timeline], []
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
    return "Share of images past the cut that tells before from after"


def notes(result: Timeline) -> list[str]:
    baseline = [batch for batch in result.timeline if batch.baseline]
    images, said = sum(map(len, baseline)), []
    if len(baseline) > 1:
        said.append(f"The limit allows for the variation among {len(baseline)} baseline batches, and the quiet ones since.")
    else:
        said.append(f"The baseline is one set. If ordinary batches differ from each other, give some as {option('baseline', 'N')}.")
    if images < _SMALL_BASELINE:
        said.append(f"With a baseline of {images:,} images, a change in a small part of a batch could go unnoticed.")
    if (last := result.timeline[-1]).unfinished:
        said.append(f"{last.source} seems unfinished, so only faults and images that the baseline hardly has can start an alarm.")
    if result.undated:
        said.append(f"Left out for want of a time: {counted(len(result.undated), 'file')}, such as {result.undated[0]}.")
    if result.ignored:
        said.append(f"Left out as asked: {quoted(result.ignored)}.")
    if result.unknown_names:
        said.append(f"No finding so far is named {quoted(result.unknown_names)}, which {option('ignore')} gave.")
    return said
