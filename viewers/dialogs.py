"""Questions and messages. Users' text is never read as markup."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

Button = QMessageBox.StandardButton


def ask(parent: QWidget, text: str, buttons: Button = Button.Ok) -> Button:
    box = QMessageBox(QMessageBox.Icon.Warning, "hrsi view", text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    answer = Button(box.exec())
    box.deleteLater()
    return answer
