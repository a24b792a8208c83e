"""Names and shares come from what the images show."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageFilter, ImageOps
from sklearn.mixture import GaussianMixture

import stylediff
from stylediff import StyleDiffError
from stylediff.encoders.siglip import CALIBRATION
from stylediff.features.presence import Presence
from stylediff.scenes import render, sample_scenes
from stylediff.stats.mixture import fit_mixture
from stylediff.tasks.compare.results import NO_SHARE


def line_art(image):
    lines = image.convert("L").filter(ImageFilter.FIND_EDGES)
    return ImageOps.invert(ImageOps.autocontrast(lines, cutoff=2)).convert("RGB")


@pytest.mark.parametrize("share", [0.02, 0.3, 0.8])
def test_the_mixture_matches_scikit_learn(share):
    rng = np.random.default_rng(0)
    values = np.sort(rng.normal(0.02, 0.03, 3000) + 0.18 * (rng.random(3000) < share))
    ours = fit_mixture(values[None])
    theirs = GaussianMixture(2, covariance_type="tied", means_init=[[0], [0.2]], tol=1e-6).fit(values[:, None])
    np.testing.assert_allclose([ours.low[0], ours.high[0]], theirs.means_.ravel(), atol=0.002)
    assert np.mean(values > ours.cut[0]) == pytest.approx(theirs.predict(values[:, None]).mean(), abs=0.003)


def test_only_two_clusters_at_the_right_level_can_be_counted():
    rng = np.random.default_rng(0)
    has, noise = rng.random(1000) < 0.3, rng.normal(0, 0.02, 1000)
    cases = {
        "object": noise + 0.2 * has,
        "absent": noise - 0.1 + 0.12 * has,
        "all": noise + 0.2,
        "graded": 2 * noise + 0.05,
    }
    scores = np.column_stack(list(cases.values()))
    presence = Presence(scores, scores + 0.06, CALIBRATION)
    assert presence.countable.tolist() == [True, False, False, False]
    assert presence.nowhere.tolist() == [False, True, False, False]
    assert presence.everywhere.tolist() == [False, False, True, False]
    assert ((scores[:, 0] > presence.cut(0)[0]) == has).all()
    assert presence.cut(3) is None


@pytest.mark.parametrize("phrase", ["no dogs", "road without cars", "isn't raining", "Not night", "snow-free road"])
def test_a_negation_is_refused(few, phrase):
    with pytest.raises(StyleDiffError, match="negation"):
        stylediff.compare(few, few, ask=phrase)
    with pytest.raises(StyleDiffError, match="negation"):
        stylediff.select(few, few, 1, finding=phrase)


@pytest.mark.parametrize(
    ("content", "message"), [(b"\n \n", "0 terms"), ("café".encode("cp1252"), "not UTF-8"), (None, "Cannot read")]
)
def test_a_bad_vocabulary_file_is_named(few, tmp_path, content, message):
    if content:
        (tmp_path / "terms.txt").write_bytes(content)
    with pytest.raises(StyleDiffError, match=message):
        stylediff.compare(few, few, vocabulary=tmp_path / "terms.txt")


@pytest.mark.real_model
def test_a_users_term_is_searched(day, night, tmp_path):
    (tmp_path / "terms.txt").write_bytes(b"\xef\xbb\xbfroad at night\r\n\r\nnight\r\nokapi\r\n")
    result = stylediff.compare(day, night, vocabulary=tmp_path / "terms.txt")
    assert "road at night" in {result.findings[0].name, *result.findings[0].related}
    assert (result.axes.names[-2:], result.axes.names.count("night")) == (["road at night", "okapi"], 1)


@pytest.mark.real_model
def test_which_images_show_a_phrase_does_not_depend_on_the_sides(day, night):
    images = stylediff.embed([*day.iterdir(), *night.iterdir()])
    counted = []
    for rows in np.arange(240), np.random.default_rng(0).permutation(240):
        profile = stylediff.compare(images.take(rows[:120]), images.take(rows[120:]), ask="night").asked[0].profile
        counted.append(set(rows[np.concatenate([profile.a, profile.b]) > profile.above].tolist()))
    assert counted[0] == counted[1]
    assert len(counted[0] ^ {row for row, path in enumerate(images.paths) if path.endswith("night.png")}) <= 5


@pytest.mark.real_model
def test_a_look_is_one_finding_and_absent_things_stay_absent(plain_days):
    a, b = plain_days, [line_art(render(scene)) for scene in sample_scenes(60, 12, night=0, dusk=0, bus=0)]
    absent = ["snow", "dinosaur", "horse", "pizza", "planet"]
    result = stylediff.compare(a, b, ask=absent)
    look, *others = result.findings
    assert (look.look, look.kind, look.named) == (True, "content", True)
    assert not any(finding.look or finding.kind == "file" or finding.share_b for finding in others)
    assert not any(finding.significant for finding in result.asked)
    assert stylediff.compare(a, b, ask=absent, only_asked=True, fail_above=2).gate.passed
    paper = stylediff.compare(a, b, rank="paper", top=40).findings
    assert all(finding.share_b.value == 0 for finding in paper if finding.poor_match)


@pytest.mark.real_model
def test_an_encoding_does_not_outrank_what_the_pictures_show(day, night, tmp_path):
    for path in night.iterdir():
        Image.open(path).save(tmp_path / f"{path.stem}.jpg", quality=95)
    findings = stylediff.compare(day, tmp_path, sample=60).findings
    assert findings[0].name == "night"
    assert "JPEG compression" in [finding.name for finding in findings]


def test_a_degree_has_no_share_anywhere(day, night):
    result = stylediff.compare(day, night)
    degree = replace(result.findings[0], name="haze", shape="degree", typical=None, share_a=NO_SHARE, share_b=NO_SHARE)
    result = replace(result, findings=(degree,))
    assert "lean more toward “haze”" in str(result)
    assert [result.to_dict()["findings"][0][field] for field in ("share_a", "share_b", "threshold")] == [None] * 3
    assert "nan" not in result.to_html().partition("</style>")[2].partition("<img")[0]
