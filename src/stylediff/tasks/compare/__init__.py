"""From two embedded sets to ranked, tested, distinct findings."""
