"""What people call the column or field of an image, and the files that go with one."""

import re

# Each in order of preference.
FILE_COLUMNS = (
    *("file", "image_path", "img_path", "file_path", "filepath", "path", "file_name", "filename", "image_file"),
    *("image_name", "image", "img", "image_url", "url", "video", "video_path"),
)
IMAGE_FIELDS = ("image", "images", "img", "pixel_values", "jpg", "jpeg")

_COMPANION_WORDS = {
    "mask": "mask seg segmentation segmap label labelmap gt groundtruth truth annotation ann trimap panoptic instance "
    "semantic target matte alpha manual",
    "depth map": "depth depthmap disparity disp",
    "thumbnail": "thumb thumbnail preview",
}
_COMPANION_OF = {word: kind for kind, words in _COMPANION_WORDS.items() for word in words.split()}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def companion_word(name: str) -> tuple[str, str] | None:
    """The last word of a name that suggests a mask, depth map or thumbnail; and which."""
    for word in reversed(_WORD.findall(name)):
        if (word := word.lower().removesuffix("s")) in _COMPANION_OF:
            return word, _COMPANION_OF[word]
    return None
