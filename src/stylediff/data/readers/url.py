"""The objects below a prefix, or those that a pattern matches, at an fsspec URL."""

from stylediff.data.archives import is_archive
from stylediff.data.folders import is_clutter
from stylediff.data.items import Table
from stylediff.data.readers import glob
from stylediff.data.readers.folder import images_among
from stylediff.data.storage import file_system, is_remote


def accepts(url: str) -> bool:
    """A single file is left to the reader of its kind."""
    if not is_remote(url):
        return False
    if glob.accepts(url) or url.endswith("/"):
        return True
    return not (is_archive(url) or url.lower().endswith((".txt", ".csv")) or file_system(url).isfile(url))


def read(url: str, name: str) -> Table:
    store = file_system(url)
    if glob.accepts(url):
        found = [file for pattern in glob.numbered(url) for file in sorted(store.glob(pattern))]
    else:
        found = sorted(store.find(url))
    files = [store.unstrip_protocol(file) for file in found if not is_clutter(file)]
    return Table.of(name, images_among(files, sniff=False))
