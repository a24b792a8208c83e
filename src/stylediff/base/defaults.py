"""Defaults that both a public signature and the layers below it need."""

DEFAULT_TOP = 8
DEFAULT_FPS = 2.0
