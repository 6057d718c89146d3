"""Writes an audit as one HTML page that needs no other file, no script and no network.

All text is escaped here, so callers hand in plain strings.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from html import escape

from .plan_svg import Storey, drawing

_STYLE = """
body{font:15px/1.45 system-ui,sans-serif;color:#1c2330;background:#fff;max-width:62em;
margin:2em auto;padding:0 1em;overflow-wrap:anywhere}
h1{font-size:1.6em}h2{border-bottom:1px solid #ccd;margin-top:2em}
table{border-collapse:collapse}td,th{text-align:left;vertical-align:top;padding:.25em 1.2em .25em 0;
border-bottom:1px solid #e4e6ee;white-space:pre-line}
.verdict{padding:.7em 1em;border-left:.4em solid;font-size:1.15em;font-weight:600}
.passed{color:#12632c;background:#e6f6ea}.failed{color:#a01020;background:#fdeaea}
.not_judged,.not_proven{color:#6b5000;background:#fdf6dd}
svg{display:block;width:100%;max-height:92vh;background:#f6f7fa}
.key span{white-space:nowrap;margin-right:1em}.key i{display:inline-block;width:.9em;height:.9em;
margin-right:.3em}
.reach{fill:#bcd9f2;background:#bcd9f2}.out{fill:#d8d8d8;background:#d8d8d8}
.LEAK{fill:#f368b5;background:#f368b5}.FALL{fill:#b0458a;background:#b0458a}
.TRAP{fill:#ffc933;background:#ffc933}
.UNREACHED{fill:#ee6a55;background:#ee6a55}.JUMP{fill:#a995ee;background:#a995ee}.start{fill:#fff}
.wall,.hop,.walk,.label circle{vector-effect:non-scaling-stroke;stroke:#1c2330}
.wall,.hop,.walk{fill:none;stroke-width:1.5;stroke-linecap:round}
.hop,.walk{stroke:#0a7a30;stroke-width:2}.walk{stroke-dasharray:1 5}.stop{fill:#0a7a30}
.label text{text-anchor:middle;dominant-baseline:central;font-weight:700}
"""


@dataclass(frozen=True)
class Table:
    title: str
    heads: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class PageSection:
    title: str
    notes: Sequence[str] = ()
    tables: Sequence[Table] = ()
    storeys: Sequence[Storey] = ()
    key: dict[str, str] = field(default_factory=dict)  # What each CSS class of the plans means.
    appendix: Sequence[Table] = ()


def page(
    title: str,
    verdict: str,
    ruling: str,
    sections: Iterable[PageSection],
    translate: Callable[[str], str] = str,
) -> str:
    """Return the page. The `ruling`, such as PASSED, colors the verdict."""

    def tag(name: str, text: str) -> str:
        return f"<{name}>{escape(translate(text))}</{name}>"

    def table(each: Table) -> str:
        rows = [[tag("th", head) for head in each.heads]]
        rows += [[tag("td", cell) for cell in row] for row in each.rows]
        body = "\n".join(f"<tr>{''.join(row)}</tr>" for row in rows)
        return f"{tag('h3', each.title)}<table>{body}</table>" if each.rows else ""

    parts = [
        '<!DOCTYPE html><html><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width">',
        f"{tag('title', title)}<style>{_STYLE}</style></head><body>{tag('h1', title)}",
        f'<p class="verdict {ruling.lower()}">{escape(translate(verdict))}</p>',
    ]
    for section in sections:
        parts += [tag("h2", section.title), *(tag("p", note) for note in section.notes)]
        parts += map(table, section.tables)
        key = (
            f'<span><i class="{name}"></i>{escape(translate(text))}</span> '
            for name, text in section.key.items()
        )
        parts.append(f'<p class="key">{"".join(key)}</p>')
        parts += (tag("h3", storey.title) + drawing(storey) for storey in section.storeys)
        parts += map(table, section.appendix)
    return "\n".join([*parts, "</body></html>\n"])
