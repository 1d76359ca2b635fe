"""Pieces of HTML. Every one takes plain text, and escapes it."""

import base64
from collections.abc import Iterable, Sequence
from html import escape

# The page can neither run a script nor fetch anything.
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #202124; background: #fff;
       max-width: 1040px; margin: 2em auto; padding: 0 1em; }
h1 { margin-bottom: 0; overflow-wrap: anywhere; }
h2 { margin-top: 2em; border-bottom: 1px solid #dadce0; }
p { color: #4d5156; max-width: 52em; }
img { display: block; width: 100%; min-width: 640px; margin: 1em 0; }
dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(140px, 1fr)); gap: 10px; }
dl div { background: #f1f3f4; border-radius: 8px; padding: 10px 14px; }
dt { font-size: 13px; color: #4d5156; }
dd { margin: 0; font-size: 23px; font-weight: 600; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; margin: 1em 0; font-variant-numeric: tabular-nums; }
th, td { padding: 3px 12px; border-bottom: 1px solid #e8eaed; text-align: right; }
th { font-size: 13px; color: #4d5156; vertical-align: bottom; }
th:first-child, td:first-child, .words th, .words td { text-align: left; }
"""


def document(title: str, pieces: Iterable[str]) -> str:
    head = (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">\n'
        f"<title>{escape(title)}</title>\n<style>{STYLE}</style>"
    )
    return "\n".join([head, element("h1", title), *pieces, "</html>\n"])


def element(tag: str, text: object) -> str:
    return f"<{tag}>{escape(str(text))}</{tag}>"


def cards(figures: dict[str, str]) -> str:
    pairs = (f"<div>{element('dt', name)}{element('dd', v)}</div>" for name, v in figures.items())
    return f"<dl>{''.join(pairs)}</dl>"


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], words: bool = False) -> str:
    """Columns are aligned for numbers, unless the table is one of `words`."""
    lines = ["".join(element("th", heading) for heading in headings)]
    lines += ["".join(element("td", cell) for cell in row) for row in rows]
    body = "\n".join(f"<tr>{line}</tr>" for line in lines)
    return f'<div class="wide{" words" * words}"><table>{body}</table></div>'


def chart(svg: bytes, description: str) -> str:
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    return f'<div class="wide"><img alt="{escape(description)}" src="{source}"></div>'
