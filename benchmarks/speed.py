"""Times each job beside its peer, in one run. Run it on an idle machine, with the [benchmarks] extra."""

import argparse
import os
import tempfile
from pathlib import Path

from jobs import axes, commands, drift, encoder, health, scale, scores
from jobs.timing import Photos

from stylediff.base.arrays import random_order
from stylediff.data.readers import read_table

JOBS = [
    commands.start_up,
    encoder.embedding,
    encoder.large_photos,
    commands.cold_commands,
    commands.every_command,
    commands.busy_machine,
    commands.generators,
    axes.distances,
    axes.selection,
    scores.frechet,
    scores.other_scores,
    scores.scores_at_scale,
    scores.folder_to_fid,
    drift.drift,
    drift.drift_speed,
    health.health_and_copies,
    scale.stored_vectors,
    scale.mapped_vectors,
    scale.embedding_memory,
]

# Peers read these as they load.
NO_TELEMETRY = {"DO_NOT_TRACK": "1", "OPENVINO_TELEMETRY_OPTOUT": "1", "NNCF_CI": "1"}

if __name__ == "__main__":
    os.environ |= NO_TELEMETRY
    names = [job.__name__ for job in JOBS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="2,000 photos or more, with their classes in a labels.csv")
    parser.add_argument("--jobs", nargs="+", choices=names, default=names)
    options = parser.parse_args()
    table = read_table(options.folder / "labels.csv")
    photos = {table.name_of(row): str(table.columns["label"].cells[row]) for row in random_order(len(table))}
    with tempfile.TemporaryDirectory() as folder:
        for job in (job for job in JOBS if job.__name__ in options.jobs):
            print(f"\n{job.__name__}")
            job(Photos(list(photos), list(photos.values())), Path(folder))
