"""Colours. They are all set here, so that no desktop theme can make a warning unreadable."""

from safety_gate.dashboard.wording import Tone

INK: dict[Tone, str] = {
    "plain": "#1f2933",
    "quiet": "#616e7c",
    "dropped": "#616e7c",
    "good": "#1b6e3c",
    "active": "#17539b",
    "warn": "#8a5300",
    "bad": "#b3201a",
    "model": "#6639a6",
    "lost": "#1f2933",
}
WASH: dict[Tone, str] = {
    "quiet": "#e4e7eb",
    "good": "#dff2e4",
    "active": "#dfecfb",
    "warn": "#ffe9b8",
    "bad": "#fde1de",
}

SHEET = f"""
#dashboard {{ background: #f3f4f6; }}
QLabel {{ color: {INK["plain"]}; background: transparent; }}
QTextEdit, QScrollArea, #column {{ background: transparent; border: none; }}
#card {{ background: white; border: 1px solid #d9dde3; border-radius: 8px; }}
#card[urgent="true"] {{ border: 2px solid #d99000; }}
#hint {{ color: {INK["quiet"]}; }}
QLineEdit, QPushButton {{
    color: {INK["plain"]}; background: white; border: 1px solid #b4bcc6; border-radius: 6px;
    padding: 8px 10px;
}}
QPushButton {{ padding: 8px 20px; font-weight: bold; }}
QPushButton:pressed {{ background: #d9dde3; }}
QPushButton#primary {{ color: white; background: {INK["active"]}; border-color: {INK["active"]}; }}
QPushButton#primary:pressed {{ background: #0d3666; }}
QLineEdit:focus, QPushButton:focus, QPushButton#primary:focus {{ border-color: black; }}
QLineEdit:disabled, QPushButton:disabled, QPushButton#primary:disabled {{
    color: #8792a0; background: #eceef1; border-color: #d9dde3;
}}
QScrollBar:vertical {{ background: transparent; width: 10px; }}
QScrollBar::handle:vertical {{ background: #b4bcc6; border-radius: 5px; min-height: 24px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
"""

STOP = """
QPushButton {
    color: white; background: #c9211a; border: 4px solid #f5c400; border-radius: 10px;
    font-weight: bold; padding: 4px 28px;
}
QPushButton:pressed { background: #82120d; }
QPushButton:focus { border-color: black; }
"""
