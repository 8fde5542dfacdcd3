"""The authors and the date, under the title."""

from datetime import date

from reroll.source.config import dates
from reroll.source.config.model import Config
from reroll.source.config.yaml_reader import Tree
from reroll.source.document import DocumentReader
from reroll.source.formats import front_matter
from reroll.text.passage import Passage


def read_byline(reader: DocumentReader, config: Config, tree: Tree) -> None:
    """Other tools' authors and dates are Markdown. Most are plain, and need no template."""
    texts = {}
    if any(map(front_matter.has_markup, config.author)):
        texts = {f"author {index}": name for index, name in enumerate(config.author)}
    if front_matter.has_markup(dates.printed_date(config.date, date.max)):
        texts["date"] = config.date
    for name, text in texts.items():
        place = tree.place(name.split()[0])
        if place.file:  # what `--set` gives is text
            passage = front_matter.for_title_block(Passage.at(place, text))
            reader.read(f":{name}", passage, has_jinja=False)
