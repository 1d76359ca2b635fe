"""Everything that a key or a menu can do in a viewer."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from viewers.panels.flow import LAYERS
from viewers.panels.world import PARTS
from viewers.theme import THEMES
from viewers.wording import spoken

if TYPE_CHECKING:
    from viewers.viewer import Viewer

SMALL_STEP, LARGE_STEP = 0.1, 2.0  # s
LABEL_KEYS = "1234567890"


class Commands(QObject):
    """The keys work wherever the viewer is embedded; a window puts the menus in its bar."""

    def __init__(self, viewer: "Viewer") -> None:
        super().__init__(viewer)
        self._viewer, self._session = viewer, viewer.session
        self._ticks: dict[QAction, Callable[[], bool]] = {}
        self._label_actions: list[QAction] = []
        self.menus = [self._play_menu(), self._view_menu(), self._label_menu()]
        for menu in self.menus:
            menu.aboutToShow.connect(self._refresh)

    def add(
        self,
        menu: QMenu,
        text: str,
        do: Callable[[], object],
        *keys: str,
        ticked: Callable[[], bool] | None = None,
    ) -> QAction:
        action = menu.addAction(text)
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        action.triggered.connect(lambda: self._session.attempt(do))
        self._viewer.addAction(action)
        if ticked:
            action.setCheckable(True)
            self._ticks[action] = ticked
        return action

    def _play_menu(self) -> QMenu:
        viewer, session = self._viewer, self._session
        menu = QMenu("&Play", viewer)
        add = partial(self.add, menu)
        add("Play or pause", lambda: session.play(not session.playing), "Space")
        add("Faster", lambda: viewer.transport.change_speed(1), "+", "=")
        add("Slower", lambda: viewer.transport.change_speed(-1), "-")
        menu.addSeparator()
        add("Step forwards", lambda: session.step(SMALL_STEP), "Right")
        add("Step back", lambda: session.step(-SMALL_STEP), "Left")
        add(f"{LARGE_STEP:g} s forwards", lambda: session.step(LARGE_STEP), "Shift+Right")
        add(f"{LARGE_STEP:g} s back", lambda: session.step(-LARGE_STEP), "Shift+Left")
        add("Start of the encounter", lambda: session.select(session.row), "Home")
        menu.addSeparator()
        add("Next encounter", lambda: viewer.encounters.move_by(1), "Down")
        add("Previous encounter", lambda: viewer.encounters.move_by(-1), "Up")
        add("Filter encounters", viewer.encounters.search.setFocus, "Ctrl+F")
        mistakes = viewer.encounters.only_mistakes
        add("Only mistakes", mistakes.toggle, "M", ticked=mistakes.isChecked)
        return menu

    def _view_menu(self) -> QMenu:
        world = self._viewer.world
        menu = QMenu("&View", self._viewer)
        add = partial(self.add, menu)
        add("Follow the action", world.follow, "F", ticked=lambda: world.following)
        add("Whole map", world.show_everything, "W")
        menu.addSeparator()
        for part in PARTS:
            add(part.capitalize(), partial(self._toggle, part), ticked=partial(self._shows, part))
        menu.addSeparator()
        add("Next flow layer", self._next_layer, "V")
        layers = menu.addMenu("Flow layer")
        layers.aboutToShow.connect(self._refresh)
        for layer in (None, *LAYERS):
            show, shown = partial(world.show_flow, layer), partial(self._shows_layer, layer)
            self.add(layers, (layer or "none").capitalize(), show, ticked=shown)
        menu.addSeparator()
        add("Dark theme", self._toggle_theme, "T", ticked=self._is_dark)
        return menu

    def _label_menu(self) -> QMenu:
        session, labeller = self._session, self._viewer.labeller
        corrections, menu = labeller.corrections, QMenu("&Label", self._viewer)
        add = partial(self.add, menu)
        for place, key in enumerate(LABEL_KEYS):
            self._label_actions.append(add(key, partial(self._label, place), key))
        add("Another label…", labeller.type_label, "L")
        add("Accept the prediction", self._accept_prediction, "A")
        add("No label", lambda: corrections.set_label(""), "Del", "Backspace")
        menu.addSeparator()
        add("Start here", lambda: corrections.set_end("start", session.time), "[", "I")
        add("End here", lambda: corrections.set_end("end", session.time), "]", "O")
        menu.addSeparator()
        add("Undo", corrections.history.undo, "Ctrl+Z")
        add("Redo", corrections.history.redo, "Ctrl+Shift+Z", "Ctrl+Y")
        menu.addSeparator()
        add("Save the data set", labeller.save, "Ctrl+S")
        add("Save the data set as…", lambda: labeller.save(elsewhere=True), "Ctrl+Shift+S")
        return menu

    def _refresh(self) -> None:
        for action, ticked in self._ticks.items():
            action.setChecked(ticked())
        classes = self._viewer.labeller.classes
        for place, action in enumerate(self._label_actions):
            action.setText(
                spoken(classes[place]).replace("&", "&&") if place < len(classes) else "(free)"
            )

    def _label(self, place: int) -> None:
        labeller = self._viewer.labeller
        if place < len(labeller.classes):
            labeller.corrections.set_label(labeller.classes[place])
        else:
            labeller.type_label()

    def _accept_prediction(self) -> None:
        if predicted := self._session.entry.get("label"):
            self._viewer.labeller.corrections.set_label(predicted)

    def _shows(self, part: str) -> bool:
        return part in self._viewer.world.parts

    def _toggle(self, part: str) -> None:
        self._viewer.world.show_part(part, not self._shows(part))

    def _shows_layer(self, layer: str | None) -> bool:
        flow = self._viewer.world.flow
        return layer == (flow.layer if flow else None)

    def _next_layer(self) -> None:
        cycle = [None, *LAYERS, None]
        place = next(place for place, layer in enumerate(cycle) if self._shows_layer(layer))
        self._viewer.world.show_flow(cycle[place + 1])

    def _is_dark(self) -> bool:
        return self._session.theme is THEMES["dark"]

    def _toggle_theme(self) -> None:
        self._session.set_theme("light" if self._is_dark() else "dark")
