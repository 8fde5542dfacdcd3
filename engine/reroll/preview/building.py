"""Make the page anew at each save. This process never loads the PDF's typesetter."""

import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NoReturn

from reroll import pipeline
from reroll.cache import using
from reroll.errors import ReportError, collecting_warnings, faults_under, warnings_so_far
from reroll.preview.board import Board
from reroll.preview.printer import PdfTask, Printer
from reroll.publish.html.web import live_page
from reroll.resolve import problems
from reroll.source.job import Request
from reroll.system.processes import garbage
from reroll.workflows.build import check_not_read, destination
from reroll.workflows.session import Session
from reroll.workflows.watch import Rebuilt

SENDING_SECONDS = 0.02  # The server sends the page before garbage collection pauses its threads.


def keep_building(
    source: Path,
    request: Request,
    cache: Path | None,
    board: Board,
    tell: Callable[[Rebuilt | ReportError], None],
) -> NoReturn:
    """`tell` is called with each error and each PDF, sometimes from another thread."""
    with (
        closing(Session(source, request, cache)) as session,
        closing(Printer(board, cache, tell)) as printer,
    ):
        while True:
            save = board.begin()
            try:
                printer.submit(_build(session, board, save))
            except ReportError as error:
                board.post_error(save, str(error))
                tell(error)
            time.sleep(SENDING_SECONDS)
            garbage.free_last_run()
            session.wait_for_change()


def _build(session: Session, board: Board, save: int) -> PdfTask:
    with session.reading(), using(session.cache):
        job = session.load()
        target = destination(job, None)
        session.outputs.add(target.absolute())
        # Later on nearly every formula is known, and looking ahead would only cost time.
        meanwhile = () if board.view.page else pipeline.warm_up(job, "html")
        draft = session.draft(job, meanwhile)
        check_not_read(target, job, draft)
        with collecting_warnings(job.root, draft.warnings), faults_under(job.root):
            document = pipeline.resolved(job, draft.rendered, draft.written)
            page = live_page(problems.without_hidden(job, document), document)
            board.post_page(page, warnings_so_far())
    return PdfTask(save, job, draft, target)
