"""The finding that the column held fixed is itself different."""

from dataclasses import replace

from stylediff.features.columns import column_family
from stylediff.features.family import Context
from stylediff.tasks.compare.attributes import measure
from stylediff.tasks.compare.differences import Difference, select_differences
from stylediff.tasks.compare.naming import LISTED, describe
from stylediff.tasks.compare.results import Finding
from stylediff.tasks.compare.signals import signals_among
from stylediff.tasks.compare.slices import as_slice

MIX_SHARE = 0.1
"""Of the false alarms."""


def mix_finding(context: Context, ignored: frozenset[str], normalize: bool, level_share: float) -> Finding | None:
    """Named for the value that B, or the failures, have most clearly more of."""
    within, outcome = context.conditions.within, context.conditions.outcome
    free = replace(context.conditions, within=None)
    context = replace(context, design=replace(context.design, strata=None), conditions=free, look=False)
    if within is None or (family := column_family([within], context)) is None:
        return None
    signals = signals_among([family], context, MIX_SHARE * level_share, any_direction=False).significant
    signals = sorted((each for each in signals if each.name.lower() not in ignored), key=lambda each: each.p_value or 0)
    if not signals:
        return None
    in_b = outcome is None or outcome.worse > 0
    more = [each for each in signals if Difference.alone(each, context).more_in_b == in_b] or signals
    attribute = measure(select_differences(more, context)[0], context, normalize)
    finding = as_slice(describe(attribute, context), attribute, context)
    related = tuple(each.name for each in more if each.name != finding.name)[:LISTED]
    opposite = tuple(each.name for each in signals if each not in more)[:LISTED]
    return replace(finding, mix=within.name, related=related, opposite=opposite)
