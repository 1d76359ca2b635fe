"""The window in which a map's points are set, and its picture with no display."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6 import QtWidgets
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QCloseEvent, QKeySequence
from PySide6.QtWidgets import QFileDialog, QHBoxLayout, QLabel, QMenu, QPushButton, QVBoxLayout

from viewers.dialogs import Button, ask
from viewers.layouts import fill
from viewers.maps.editing import DOCK, PLACE, WAYPOINT, Editor, Key, Point, counted, key_of
from viewers.maps.listing import NAME, PointList, X
from viewers.maps.plan import FloorPlan
from viewers.pictures import FORMATS, Picture, check_destination, check_size, image_of, settle
from viewers.runtime import application, fit_to_screen, show_until_closed
from viewers.theme import THEMES, find_theme

PREFERRED_SIZE, PICTURE_SIZE, SMALLEST = (1400, 900), (1200, 800), (420, 240)
SIDE_WIDTH = 320  # px
FAULTS_SHOWN = 3
HINT = (
    "Click to add a point, and drag it to move it. A double click renames it, and a right click "
    "deletes it. Drag the floor to pan, and use the wheel to zoom."
)


class MapWindow(QtWidgets.QMainWindow):
    def __init__(self, editor: Editor, theme: str = "light") -> None:
        super().__init__()
        self.editor = editor
        self.plan, self.list = FloorPlan(editor, find_theme(theme)), PointList()
        self.canvas = self.plan.canvas
        self.tools = {kind: QPushButton(kind.capitalize()) for kind in (PLACE, WAYPOINT, DOCK)}
        self.keep = QPushButton("Keep the chosen points")
        self.save_button = QPushButton("Save")
        self.faults, self.readout = _label(wraps=True), _label(wraps=False)
        self._lay_out()
        self._add_menus()
        self._connect()
        self.use_tool(PLACE)
        self._restyle()

    def use_tool(self, kind: str) -> None:
        """Choose what a click adds."""
        self.canvas.tool = kind
        for each, button in self.tools.items():
            button.setChecked(each == kind)

    def select(self, key: Key | None) -> None:
        self.canvas.selected = key
        self.list.highlight(key)
        self.canvas.redraw()

    def save(self, elsewhere: bool = False) -> bool:
        """Whether the points were saved. What stood in the way is shown."""
        self._finish_typing()
        editor, path = self.editor, None
        if editor.faults:
            question = f"{editor.faults[0]}\n\nSave all the same?"
            if ask(self, question, Button.Save | Button.Cancel) != Button.Save:
                return False
        if (elsewhere or editor.path is None) and not (path := self._choose_new_scenario()):
            return False
        try:
            editor.save(path)
        except (ValueError, OSError) as error:
            ask(self, str(error))
            return False
        self._refresh()
        self.statusBar().showMessage(f"Saved {editor.path}")
        return True

    def closeEvent(self, event: QCloseEvent) -> None:
        self._finish_typing()
        answer = Button.Discard
        if self.editor.unsaved:
            buttons = Button.Save | Button.Discard | Button.Cancel
            answer = ask(self, f"The points of {self.editor.name} are not saved.", buttons)
        event.setAccepted(self.save() if answer == Button.Save else answer == Button.Discard)

    def _lay_out(self) -> None:
        side, body, hint = QtWidgets.QFrame(), QtWidgets.QWidget(), _label(wraps=True)
        for widget, name in (side, "panel"), (body, "viewer"), (hint, "note"):
            widget.setObjectName(name)
        hint.setText(HINT)
        for button in *self.tools.values(), self.keep, self.save_button:
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.setCheckable(button in self.tools.values())
        tools = fill(QHBoxLayout(), dict.fromkeys(self.tools.values(), 1))
        buttons = fill(QHBoxLayout(), {self.keep: 2, self.save_button: 1})
        fill(QVBoxLayout(side), {tools: 0, hint: 0, self.list: 1, self.faults: 0, buttons: 0})
        side.setFixedWidth(SIDE_WIDTH)
        fill(QHBoxLayout(body), {self.plan: 1, side: 0}).setContentsMargins(8, 4, 8, 0)
        self.setCentralWidget(body)
        self.statusBar().addPermanentWidget(self.readout)

    def _add_menus(self) -> None:
        files, edit, view = map(self.menuBar().addMenu, ("&File", "&Edit", "&View"))
        add, editor = self._add_action, self.editor
        add(files, "Save", self.save, "Ctrl+S")
        add(files, "Save as a new scenario…", partial(self.save, True), "Ctrl+Shift+S")
        add(files, "Export the picture…", self._export, "Ctrl+E")
        add(files, "Quit", self.close, "Ctrl+Q")
        add(edit, "Undo", partial(self._attempt, editor.undo), "Ctrl+Z")
        add(edit, "Redo", partial(self._attempt, editor.redo), "Ctrl+Shift+Z", "Ctrl+Y")
        edit.addSeparator()
        for kind, text, key in (
            (PLACE, "Add places", "P"),
            (WAYPOINT, "Add waypoints", "R"),
            (DOCK, "Set the dock", "D"),
        ):
            add(edit, text, partial(self.use_tool, kind), key)
        edit.addSeparator()
        add(edit, "Rename", lambda: self._type_name(self.canvas.selected), "F2")
        add(edit, "Delete", lambda: self._delete(self.canvas.selected), "Del", "Backspace")
        add(edit, "Select nothing", partial(self.select, None), "Esc")
        add(view, "Whole map", self.canvas.show_everything, "W")
        add(view, "Light or dark theme", self._toggle_theme, "T")

    def _add_action(self, menu: QMenu, text: str, do: Callable[[], object], *keys: str) -> None:
        action = menu.addAction(text)
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.triggered.connect(lambda: do())

    def _connect(self) -> None:
        canvas = self.canvas
        canvas.pointed.connect(self._add)
        canvas.picked.connect(self.select)
        canvas.dropped.connect(self._move)
        canvas.double_clicked.connect(self._type_name)
        canvas.right_clicked.connect(self._delete_at)
        canvas.hovered.connect(self._show_pointer)
        self.list.picked.connect(self._go_to)
        self.list.typed.connect(self._take_typed)
        for kind, button in self.tools.items():
            button.clicked.connect(lambda _=False, kind=kind: self.use_tool(kind))
        self.keep.clicked.connect(lambda: self._attempt(self.editor.keep_chosen))
        self.save_button.clicked.connect(lambda: self.save())

    def _attempt(self, change: Callable[[], Key | None]) -> None:
        """Make a change and select the point that it gives, or say why it cannot be made."""
        self._finish_typing()
        self.statusBar().clearMessage()
        try:
            selected = change()
        except ValueError as error:
            selected = self.canvas.selected
            self.statusBar().showMessage(str(error))
        self.canvas.selected = selected
        self._refresh()

    def _add(self, pixel: QPointF) -> None:
        kind, selected = self.canvas.tool, self.canvas.selected
        after = selected[1] if selected and selected[0] == kind == WAYPOINT else None
        if xy := self.canvas.xy_at(pixel):
            self._attempt(lambda: (kind, self.editor.add(kind, xy, after)))

    def _move(self, key: Key, xy: Point) -> None:
        def move() -> Key:
            self.editor.move(*key, xy)
            return key

        self._attempt(move)

    def _delete_at(self, pixel: QPointF) -> None:
        mark = self.canvas.mark_at(pixel)
        self._delete(key_of(mark) if mark else None)

    def _delete(self, key: Key | None) -> None:
        if key:
            self._attempt(partial(self.editor.delete, *key))

    def _type_name(self, key: Key | None) -> None:
        if key and key[0] != DOCK:
            self.list.type_name(key)

    def _take_typed(self, key: Key, column: int, text: str) -> None:
        def change() -> Key:
            if column == NAME:
                return key[0], self.editor.rename(*key, text)
            xy = list(self._position(key))
            xy[column - X] = _metres(text)
            self.editor.move(*key, (xy[0], xy[1]))
            return key

        self._attempt(change)

    def _finish_typing(self) -> None:
        """A cell's text is taken when it loses the focus, which a click on the map leaves it."""
        if typing := self.list.focusWidget():
            typing.clearFocus()

    def _go_to(self, key: Key) -> None:
        self.select(key)
        self.canvas.bring_into_view(self._position(key))

    def _position(self, key: Key) -> Point:
        return next(mark.xy for mark in self.editor.marks if key_of(mark) == key)

    def _show_pointer(self) -> None:
        text = ""
        if xy := self.canvas.pointer:
            room = self.editor.grid.clearance_at(xy)
            where = f"{room:.2f} m from a wall" if room else "not on free floor"
            text = f"x {xy[0]:.2f}   y {xy[1]:.2f}   {where}"
        self.readout.setText(text)

    def _refresh(self) -> None:
        editor, faults = self.editor, self.editor.faults
        self.plan.refresh()
        self.list.show_points(editor, self.plan.theme)
        keys = [key_of(mark) for mark in editor.marks]
        self.select(self.canvas.selected if self.canvas.selected in keys else None)
        more = len(faults) - FAULTS_SHOWN
        lines = faults[:FAULTS_SHOWN] + [f"And {counted(more, 'more fault')}."] * (more > 0)
        self.faults.setText("\n\n".join(lines))
        self.faults.setVisible(bool(lines))
        self.keep.setEnabled(any(mark.chosen for mark in editor.marks))
        self.setWindowTitle(f"{editor.name}[*] - hrsi view")
        self.setWindowModified(editor.unsaved)

    def _toggle_theme(self) -> None:
        self.plan.set_theme(THEMES["light" if self.plan.theme is THEMES["dark"] else "dark"])
        self._restyle()

    def _restyle(self) -> None:
        self.setStyleSheet(self.plan.theme.style_sheet())
        self.faults.setStyleSheet(f"color: {self.plan.theme.wrong}")
        self._refresh()

    def _choose_new_scenario(self) -> Path | None:
        folder = self.editor.path.parent if self.editor.path else Path.cwd()
        name, _ = QFileDialog.getSaveFileName(
            self,
            "Save as a new scenario",
            str(folder / f"my-{Path(self.editor.name).stem}.yaml"),
            "Scenarios (*.yaml *.yml)",
            options=QFileDialog.Option.DontConfirmOverwrite,  # no file is ever replaced
        )
        return Path(name if Path(name).suffix else f"{name}.yaml") if name else None

    def _export(self) -> None:
        kinds = f"Pictures ({' '.join('*' + suffix for suffix in FORMATS)})"
        if name := QFileDialog.getSaveFileName(self, "Export", "view.png", kinds)[0]:
            try:
                _check_not_the_map(self.editor, Path(name))
                Picture(self.plan).save(name, force=True)  # the file dialog has asked
            except (ValueError, OSError) as error:
                ask(self, str(error))


def show_map(editor: Editor, theme: str = "light") -> None:
    """Open the window, and wait until it is closed."""
    application(window=True)
    window = MapWindow(editor, theme)
    fit_to_screen(window, PREFERRED_SIZE)
    show_until_closed(window)


def save_map(
    editor: Editor,
    path: Path,
    theme: str = "light",
    size: tuple[int, int] | None = None,
    scale: float = 1.0,
    force: bool = False,
) -> None:
    """Write the map with its points and routes as a PNG, SVG or PDF file."""
    _check_not_the_map(editor, path)
    check_destination(path, FORMATS, force)
    check_size(size or PICTURE_SIZE, scale, SMALLEST)
    application()
    plan = FloorPlan(editor, find_theme(theme))
    try:
        settle(plan, size or PICTURE_SIZE)
        image_of(plan)  # an axis learns the width of its numbers by drawing them
        settle(plan)
        Picture(plan).save(path, scale, force)
    finally:
        plan.close()


def _check_not_the_map(editor: Editor, path: Path) -> None:
    if editor.image and path.exists() and path.samefile(editor.image):
        raise FileExistsError(f"{path} is the map's own image. Give the picture another name.")


def _label(wraps: bool) -> QLabel:
    return QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wraps)


def _metres(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise ValueError(f'"{text:.30}" is no number. Give metres, such as 2.5.') from None
