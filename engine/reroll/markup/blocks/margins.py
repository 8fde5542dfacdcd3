"""Read some lines as a document of their own, without the marks and indent that set them off."""

from dataclasses import dataclass, replace

from markdown_it.rules_block import StateBlock


@dataclass(frozen=True)
class Margin:
    """Where markdown-it takes a line to start, and how far the line is indented from there."""

    start: int
    characters: int
    columns: int
    columns_before: int  # They decide how wide a tab is.

    @classmethod
    def of(cls, state: StateBlock, line: int) -> "Margin":
        return cls(state.bMarks[line], state.tShift[line], state.sCount[line], state.bsCount[line])

    def put(self, state: StateBlock, line: int) -> None:
        state.bMarks[line], state.tShift[line] = self.start, self.characters
        state.sCount[line], state.bsCount[line] = self.columns, self.columns_before

    def after_mark(self, source: str, length: int) -> "Margin":
        """The margin that follows a mark such as `1.` or `>`."""
        start = end = self.start + self.characters + length
        while source[end : end + 1] in (" ", "\t"):
            end += 1
        before = self.columns_before + self.columns + length
        columns = len((" " * before + source[start:end]).expandtabs(4)) - before
        return Margin(start, end - start, columns, before)

    def only_in_a_paragraph(self) -> "Margin":
        """To markdown-it, such a line may go on with a paragraph, and ends any other block."""
        return replace(self, columns=-1)

    def less(self, source: str, columns: int) -> "Margin":
        """Take some columns off the indent. A tab that reaches past them stays."""
        columns = max(min(columns, self.columns), 0)
        edge = self.columns_before + columns
        column, taken = self.columns_before, 0
        while taken < self.characters:
            column += 4 - column % 4 if source[self.start + taken] == "\t" else 1
            if column > edge:
                break
            taken += 1
        return Margin(self.start + taken, self.characters - taken, self.columns - columns, edge)


def read_lines(state: StateBlock, start: int, margins: list[Margin], in_list: bool) -> int:
    """Read up to one line for each margin, and return the number of the next line."""
    end = start + len(margins)
    own = [Margin.of(state, line) for line in range(start, end)]
    outer = state.blkIndent, state.listIndent, state.lineMax
    for line, margin in enumerate(margins, start):
        margin.put(state, line)
    state.blkIndent, state.listIndent, state.lineMax = 0, 0 if in_list else -1, end
    state.tight = True
    state.md.block.tokenize(state, start, end)
    state.blkIndent, state.listIndent, state.lineMax = outer
    for line, margin in enumerate(own, start):
        margin.put(state, line)
    return min(state.line, end)
