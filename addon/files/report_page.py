"""Writes an audit as one HTML page that needs no other file, no script and no network.

All text is escaped here, so callers hand in plain strings.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from html import escape
from typing import Self

from ..core.messages import Message
from .plan_svg import Storey, drawings

_STYLE = """
body{font:15px/1.45 system-ui,sans-serif;color:#1c2330;background:#fff;max-width:72em;
margin:1.5em auto;padding:0 1em;overflow-wrap:break-word}
h1{font-size:1.6em;margin:0}h2{font-size:1.25em;border-bottom:1px solid #ccd}.made{color:#566}
table{border-collapse:collapse}td,th{text-align:left;vertical-align:top;padding:.25em 1.2em .25em 0;
border-bottom:1px solid #e4e6ee;white-space:pre-line}
.findings td:nth-child(-n+2),.findings td:last-child{white-space:nowrap}
.findings td:nth-child(5){min-width:20em}tr:target{background:#fff3b0}
.verdict,.doubt{padding:.6em 1em;border-left:.4em solid}.verdict{font-size:1.15em;font-weight:600}
.good{color:#12632c;background:#e6f6ea}.bad{color:#a01020;background:#fdeaea}
.mixed,.doubt{color:#6b5000;background:#fdf6dd}
.plans{display:grid;gap:1em;grid-template-columns:repeat(auto-fit,minmax(min(30em,100%),1fr))}
figure{margin:0}svg{display:block;width:100%;max-height:80vh;background:#f6f7fa}
.key span{display:inline-block;margin-right:1em}.key i{display:inline-block;width:.9em;height:.9em;
margin-right:.3em;border:1px solid #889}
.reach{fill:#c4def2;background:#c4def2}.accepted{fill:#6fa8dc;background:#6fa8dc}
.out{fill:#e0e0e0;background:#e0e0e0}.sealed{fill:#6b6f78;background:#6b6f78}
.LEAK{fill:#ff6a33;background:#ff6a33}.FALL{fill:#ffb08f;background:#ffb08f}
.TRAP{fill:#a070e0;background:#a070e0}.UNREACHED{fill:#f0e442;background:#f0e442}
.dark{fill:#2745e0;background:#2745e0}.lit1{fill:#ad8e50;background:#ad8e50}
.lit2{fill:#dcbc6f;background:#dcbc6f}.lit3{fill:#f9e4a1;background:#f9e4a1}
.lit4{fill:#fffbd6;background:#fffbd6}
.JUMP{fill:#e69f00;background:#e69f00}.start{fill:#fff}.key .start:before{content:"★";
display:block;line-height:1;font-size:.9em;font-style:normal}.way{background:#000}
.wall,.hop,.walk,.label circle{vector-effect:non-scaling-stroke;stroke:#1c2330}
.wall,.hop,.walk{fill:none;stroke-linecap:round}.wall{stroke:#566}
.hop,.walk{stroke:#000;stroke-width:2}.walk{stroke-dasharray:1 5}.stop{fill:#000}
.label text{text-anchor:middle;dominant-baseline:central;font-weight:700}
a:target circle{fill:#ff0;stroke-width:5}svg a{scroll-margin:40vh}
"""


@dataclass(frozen=True)
class Heading:
    title: str
    made: str  # When, and by what.
    verdict: str
    tone: str  # The verdict's CSS class: good, mixed or bad.
    doubts: Sequence[str]

    @classmethod
    def today(cls, file: str, scene: str, verdict: str, tone: str, doubts: Sequence[str]) -> Self:
        """`file` is empty for one that is not saved."""
        title = file or Message("{scene}, in a file that is not saved", scene=scene)
        made = Message("Made on {date} by Shadow & Reach", date=date.today().isoformat())
        return cls(title, made, verdict, tone, doubts)


@dataclass(frozen=True)
class Table:
    title: str
    heads: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class PageSection:
    """Its parts are in the order of the page."""

    title: str
    facts: Sequence[str] = ()
    key: dict[str, str] = field(default_factory=dict)  # What each CSS class of the plans means.
    storeys: Sequence[Storey] = ()
    findings: Table | None = None  # Its rows are those of the plans' pins, from 1 on.
    notes: Sequence[str] = ()
    appendix: Sequence[Table] = ()


def page(
    heading: Heading, sections: Iterable[PageSection], translate: Callable[[str], str] = str
) -> str:
    def text(words: str) -> str:
        return escape(translate(words))

    def tag(name: str, words: str, style: str = "") -> str:
        return (
            f'<{name} class="{style}">{text(words)}</{name}>'
            if style
            else f"<{name}>{text(words)}</{name}>"
        )

    def table(each: Table, prefix: str = "") -> str:
        rows = [f"<tr>{''.join(tag('th', head) for head in each.heads)}</tr>"]
        for number, (first, *rest) in enumerate(each.rows, 1):
            linked = f'<tr id="{prefix}-row-{number}"><td><a href="#{prefix}-pin-{number}">'
            start = f"{linked}{text(first)}</a></td>" if prefix else f"<tr>{tag('td', first)}"
            rows.append(f"{start}{''.join(tag('td', cell) for cell in rest)}</tr>")
        opening = '<table class="findings">' if prefix else "<table>"
        return "\n".join([tag("h3", each.title), opening, *rows, "</table>"]) if each.rows else ""

    parts = [
        '<!DOCTYPE html><html><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width">',
        f"{tag('title', heading.title)}<style>{_STYLE}</style></head><body>",
        tag("h1", heading.title) + tag("div", heading.made, "made"),
        tag("p", heading.verdict, f"verdict {heading.tone}"),
        *(tag("p", doubt, "doubt") for doubt in heading.doubts),
    ]
    for number, section in enumerate(sections, 1):
        prefix = f"map{number}"
        key = (
            f'<span><i class="{name}"></i>{text(each)}</span> '
            for name, each in section.key.items()
        )
        plans = (
            f"<figure>{tag('figcaption', storey.title)}{plan}</figure>"
            for storey, plan in zip(section.storeys, drawings(section.storeys, prefix), strict=True)
        )
        parts += [tag("h2", section.title), *(tag("p", fact) for fact in section.facts)]
        parts += [f'<p class="key">{"".join(key)}</p><div class="plans">', *plans, "</div>"]
        parts += [table(section.findings, prefix)] if section.findings else []
        parts += [*(tag("p", note) for note in section.notes), *map(table, section.appendix)]
    return "\n".join([*parts, "</body></html>\n"])
