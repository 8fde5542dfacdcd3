"""What knitr made of a chunk, as outputs: its Markdown, and the events whose marks lie in it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from reroll.compute.outputs import Code, Output, Plot
from reroll.document.image import Image, kind_of
from reroll.source.sources import IMAGES

Event = Mapping[str, str]  # one line of the log that knit.R writes

_MARK = re.compile(r"<!-- reroll output (\d+) -->")
_TABLE_LABEL = re.compile(r"\\label\{tab:[^{}]*\}|\(\\?#tab:[^()]*\)")
# xtable and stargazer sign and date their tables.
_TEX_COMMENTS = re.compile(r"(?m)^(?:%.*\n+)+(?=[ \t]*(?:\\begin|\{\n))")


def read_outputs(markdown: str, events: Sequence[Event]) -> tuple[Output, ...]:
    outputs: list[Output] = []
    is_collapsing = False
    for index, part in enumerate(_MARK.split(_with_labels_once(markdown))):
        if index % 2 == 0:
            if part.strip():
                outputs.append(Output("markdown", _TEX_COMMENTS.sub("", part).strip("\n")))
                is_collapsing = False
            continue
        event = events[int(part)]
        output = _output(event, events)
        collapses = event.get("collapse") == "TRUE"
        if collapses and is_collapsing:  # one block holds both the code and what it prints
            outputs[-1] = replace(outputs[-1], content=f"{outputs[-1].content}\n{output.content}")
        else:
            outputs.append(output)
        is_collapsing = collapses
    return tuple(outputs)


def _with_labels_once(markdown: str) -> str:
    """kable gives each of a chunk's tables the chunk's label. References lead to the first."""
    seen: set[str] = set()

    def once(label: re.Match[str]) -> str:
        is_repeated = label[0] in seen
        seen.add(label[0])
        return "" if is_repeated else label[0]

    return _TABLE_LABEL.sub(once, markdown)


def _output(event: Event, events: Sequence[Event]) -> Output:
    if event["event"] == "image":
        return _plot(event)
    # A chunk may print, as plain text, what it knitted for itself.
    text = _MARK.sub(lambda mark: events[int(mark[1])].get("text", ""), event["text"])
    match event["event"]:
        case "code":
            return Code("code", text, language=event["language"])
        case "warning":
            return Output("warning", text)
        case "error":
            return Output("error", text)
    return Output("text", text)


def _plot(event: Event) -> Plot:
    return Plot(
        "image",
        _image(Path(event["path"])),
        label=event["label"],
        caption=event["caption"],
        alt=event["alt"],
        address=event["address"],
        number=event["number"],
        subcaption=event["subcaption"],
        out_width=event["width"],
        out_height=event["height"],
        inches=float(event["inches"]) if event["inches"] else None,
        align=event["align"],
        is_held=event["held"] == "TRUE",
    )


def _image(path: Path) -> Image | None:
    if not re.fullmatch(rf"(?i)\.{IMAGES}", path.suffix) or not path.is_file():
        return None
    return Image(path.read_bytes(), kind_of(path.name))
