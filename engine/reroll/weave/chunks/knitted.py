"""What knitr made of a chunk, as nodes. knitr has already applied the chunk's options."""

import re
from itertools import groupby

from reroll.compute.outputs import ChunkResult, Output
from reroll.compute.r.outputs import Code, Plot
from reroll.document import nodes as n
from reroll.errors import Place
from reroll.source.formats.chunks import Chunk, Options
from reroll.text.addresses import without_addresses
from reroll.weave.chunks import knitted_figures
from reroll.weave.placing import Placer

_POWER_OF_TEN = re.compile(r"\\ensuremath\{((-?[\d.]*)(\\times ?)?10\^\{(-?\d+)\})\}")
_INFINITY = re.compile(r"\\ensuremath\{(-?)\\infty\{\}\}")
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def blocks(placer: Placer, chunk: Chunk, result: ChunkResult, options: Options) -> n.Nodes:
    nodes: list[n.Node] = []
    plots = [output for output in result.outputs if isinstance(output, Plot)]
    if knitted_figures.is_panel(plots, options):  # it stands where its last part was drawn
        for output in result.outputs:
            if output is plots[-1]:
                nodes += knitted_figures.panel(chunk.place, plots, options)
            elif not isinstance(output, Plot):
                nodes.append(_block(placer, chunk.place, output))
        return tuple(nodes)
    for are_plots, group in groupby(result.outputs, lambda output: isinstance(output, Plot)):
        if are_plots:
            neighbours = [output for output in group if isinstance(output, Plot)]
            nodes += knitted_figures.figures(chunk.place, neighbours, options)
        else:
            nodes += [_block(placer, chunk.place, output) for output in group]
    return tuple(nodes)


def inline(placer: Placer, chunk: Chunk, result: ChunkResult) -> str:
    markdown = ""
    for output in result.outputs:
        if isinstance(output, Plot):
            markdown += placer.slot(knitted_figures.picture(chunk.place, output))
        else:
            markdown += _with_numbers_placed(placer, output.content)
    return markdown


def _block(placer: Placer, place: Place, output: Output) -> n.Node:
    if output.kind == "markdown":
        return n.Unread(place, _with_numbers_placed(placer, output.content))
    text = output.content.strip("\n")
    if isinstance(output, Code):
        attributes = n.styled_as(output.language)
    else:
        text = without_addresses(text)
        attributes = n.styled_as("output", output.kind)
    return n.CodeBlock(place, (), attributes, text=text)


def _with_numbers_placed(placer: Placer, markdown: str) -> str:
    """knitr's large and small numbers, each with its forms for prose and for math."""

    def power(match: re.Match[str]) -> str:
        tex, factor, times, exponent = match.groups()
        text = factor.replace("-", "−")
        if times:
            text += "\xa0×\xa0"
        text += "10" + exponent.translate(_SUPERSCRIPTS)
        return placer.slot(n.Value(n.UNPLACED, text, tex))

    def infinity(match: re.Match[str]) -> str:
        return placer.slot(n.Value(n.UNPLACED, "−∞" if match[1] else "∞", rf"{match[1]}\infty"))

    return _INFINITY.sub(infinity, _POWER_OF_TEN.sub(power, markdown))
