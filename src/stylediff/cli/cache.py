"""cache info and cache clear."""


def info() -> None:
    """Show where the cache is and what it holds."""
    from stylediff.embedding.cache import cache_info

    contents = cache_info()
    print(f"{contents.folder}\n{contents.size_in_bytes / 1e6:,.1f} MB")
    for encoder, count in contents.vectors_by_encoder.items():
        print(f"{count:,} vectors from {encoder}")


def clear() -> None:
    """Delete the cached vectors and converted models."""
    from stylediff.embedding.cache import clear_cache

    clear_cache()
    print("The cache is empty.")
