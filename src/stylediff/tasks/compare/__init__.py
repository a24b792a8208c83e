"""From two sets on common axes to ranked, tested, distinct findings."""
