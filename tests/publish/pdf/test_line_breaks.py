def test_a_line_is_full_wherever_a_formula_falls_at_its_end(project):
    # Some of these widths leave room for a run's last word, and none for the space after it.
    text = "One $a$, two three four five six seven $b$ end."
    widths = (f'::: {{style="width: {width}pt"}}\n{text}\n:::' for width in range(140, 180))
    pages = project.pdf("\n\n".join(widths)).document
    lines = [line for page in pages for line in page.get_textpage().get_text_range().splitlines()]
    firsts = [line for line in lines if line.startswith("One")]
    assert len(firsts) == 40
    assert all("five" in line for line in firsts)


def test_a_minus_stays_with_its_dollars(project):
    text = "It lost {{ -0.17 | money }} in all."
    widths = (f'::: {{style="width: {width}pt"}}\n{text}\n:::' for width in range(36, 60, 2))
    assert project.pdf("\n\n".join(widths)).text.count("−$0.17") == 12
