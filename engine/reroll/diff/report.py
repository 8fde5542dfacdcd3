"""The changes as a PDF in the reports' own theme."""

import re
from base64 import b64encode

from reroll.diff.changes import Changes
from reroll.diff.results import FALSE_ALARMS
from reroll.diff.summary import figure_label, headline, sections
from reroll.publish.html.page import theme_template
from reroll.publish.pdf.writer import write_loose_page
from reroll.system.checksums import with_checksum


def write_report(changes: Changes) -> tuple[bytes, list[str]]:
    html = theme_template("changes.html").render(
        changes=changes,
        headline=headline(changes),
        sections=sections(changes),
        figure_label=figure_label,
        address=lambda png: "data:image/png;base64," + b64encode(png).decode(),
        with_minus=lambda text: re.sub(r"(?<![\w.])-(?=\d)", "−", text),
        has_estimates=any(each.p_value is not None for each in changes.results),
        false_alarms=f"{FALSE_ALARMS:.0%}",
    )
    data, missing = write_loose_page(html, [])
    return with_checksum(data, "changes", changes.title), missing
