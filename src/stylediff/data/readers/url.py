"""The objects below a prefix, or those that a pattern matches, at an fsspec URL."""

import re
from glob import has_magic

from stylediff.data.expansion import split_span
from stylediff.data.folders import is_clutter
from stylediff.data.inventory import table_of_files
from stylediff.data.items import Table
from stylediff.data.kinds import kind_by_name, split_query, suffix_of
from stylediff.data.readers import glob
from stylediff.data.remote import file_system, is_remote, is_web, url_of


def accepts(url: str) -> bool:
    """A single file is left to the reader of its kind."""
    if not is_remote(url):
        return False
    if glob.accepts(name := split_query(url)[0]) or name.endswith("/"):
        return True
    if kind_by_name(split_span(url)[0]) or suffix_of(url) in {".txt", ".csv"}:
        return False
    if is_web(url):
        # A web server's folder is a page.
        return str(file_system(url).info(url).get("mimetype")) == "text/html"
    return not file_system(url).isfile(url)


def read(url: str, name: str) -> Table:
    store, (address, query) = file_system(url), split_query(url)
    if not glob.accepts(address):
        found = sorted(store.find(f"{address.rstrip('/')}/{query}"))
    elif is_web(url) and not has_magic(address):
        # Shards by number need no listing, which a server may not give.
        found = [shard + query for shard in glob.numbered(address)]
    else:
        found = [file for pattern in glob.numbered(address) for file in sorted(store.glob(pattern))]
    top = re.split(r"[*?[{]", address + "/")[0].rpartition("/")[0].rstrip("/")
    files = [url_of(file, url) for file in found if not split_query(file)[0].endswith("/")]
    kept = [file for file in files if not is_clutter(file.removeprefix(top))]
    return table_of_files(name, kept, len(files) - len(kept))
