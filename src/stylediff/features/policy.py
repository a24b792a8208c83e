"""The tuned numbers that choose and name findings. Beside each is the benchmark or test that falls without it.

The stopping rule is in search/selection.py, and what depends on the encoder is in its Calibration.
"""

# The test's prior for each family. These steer its power, and have no effect on its rate of false alarms.
PRIORS = {"axis": 0.7, "phrase": 0.7, "asked": 0.5, "unnamed": 0.1, "file": 0.05}
# A phrase whose images stand apart gets this many times the prior of another. natural_pairs.py, drift
CLUSTERED_WEIGHT = 20

# Of equally strong columns, a thing goes before a measurement, that before a phrase for the same ("blurry image"),
# and all before a direction with no name. natural_pairs.py, test_compare_images.py
PREFERENCES = {"axis": 1.0, "file": 0.8, "restatement": 0.7, "unnamed": 0.65, "last": 0.01, "other shape": 0.7}
RESTATING_TOPICS = frozenset({"colour", "defects"})
# Under a look, a phrase of these topics that differs only by degree is that look again. natural_pairs.py
LOOK_TOPICS = RESTATING_TOPICS | {"light", "material", "overlays", "style", "viewpoint", "weather"}
# No window is searched for phrases of these topics. pasted.py
WHOLE_FRAME_TOPICS = LOOK_TOPICS - {"overlays"} | {"scenes"}
# A window's match with a phrase gives up this part of its shortfall from the window's best phrase. pasted.py
RIVALRY = 0.5

# A column with this area under its ROC curve tells nearly every image's side: a look. natural_pairs.py
SEPARATING = 0.88
# A phrase names a look if it is in this much more of one set than of the other. natural_pairs.py
LOOK_GAP = 0.6
# A phrase must still differ after giving up this many times the drift of unrelated ones. absent_phrases.py
DRIFT_ALLOWANCE = 2.0
# It must do so by this many standard errors; by more if it has no clusters and there is a look. natural_pairs.py
LEAST_Z = 2.5, 4.0
# Under a look, the level of a side's images that lack a phrase is read at this quantile. natural_pairs.py
BULK = 0.2
# A folded phrase is mentioned only if it fits its images this well, as a part of a good match. The demo's report
RELATED_FIT = 0.65
# A share is given only if at most this part of each set is too near the cut to call. natural_pairs.py
MOST_DOUBTFUL = 0.2
# How much further re-encoding can put an image from its neighbours in the other set. file_effects.py
SLIGHT_MOVE = 0.15
# Below this JPEG quality it can move them further. file_effects.py
VISIBLE_QUALITY = 70
