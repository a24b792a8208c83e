"""SigLIP 2, which has SigLIP's layout and also reads other languages."""

from pathlib import Path

from stylediff.base.options import option
from stylediff.encoders.checkpoint import hub_file
from stylediff.encoders.protocol import Calibration

SIGLIP2_ID = "google/siglip2-base-patch16-224"
SIGLIP2_DIGEST = "612923381c76ec5a"
_REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
# An estimate from SigLIP's: on COCO's labelled objects, this model's scores are 1.06 times and its matches 0.96 times
# as high. scripts/calibrate_presence.py measures it in full.
SIGLIP2_CALIBRATION = Calibration(
    present_score=0.094,
    present_match=0.124,
    faint_score=0.074,
    faint_match=0.116,
    good_match=0.23,
    two_clusters=3.423,
    clear_clusters=4.126,
)


def siglip2_folder() -> Path:
    alternative = f"give a folder with its files as {option('model')}"
    names = "config.json", "tokenizer.json", "model.safetensors"
    files = [hub_file(SIGLIP2_ID, _REVISION, name, alternative) for name in names]
    return files[0].parent
