"""Rows and columns of widgets."""

from typing import Any

from PySide6.QtWidgets import QBoxLayout, QLayout


def fill(layout: QBoxLayout, stretches: dict[Any, int]) -> QBoxLayout:
    """Add widgets and layouts in order, each with its share of the spare room."""
    for item, stretch in stretches.items():
        add: Any = layout.addLayout if isinstance(item, QLayout) else layout.addWidget
        add(item, stretch)
    return layout
