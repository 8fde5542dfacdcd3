import subprocess
import sys

import pytest

WITHOUT_HARFBUZZ = """
import io, sys
from pypdf import PdfReader
from reroll.publish.pdf.writer import weasyprint, write_loose_page

print("fontTools.subset" in sys.modules)
weasyprint.pdf.fonts.harfbuzz_subset = None
data, _ = write_loose_page("<p>Dice</p>", [])
text = PdfReader(io.BytesIO(data)).pages[0].extract_text()
print("fontTools.subset" in sys.modules, "Dice" in text)
"""


@pytest.mark.slow
def test_the_slow_subsetter_is_loaded_only_when_it_is_needed():
    said = subprocess.check_output([sys.executable, "-c", WITHOUT_HARFBUZZ], text=True)
    assert said.split() == ["False", "True", "True"]
