"""Annotated objects: findings from the labels, and from the crops of each class."""
