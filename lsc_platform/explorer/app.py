"""The explorer's routes."""

from typing import Annotated, Any, Literal

from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse
from pydantic import BaseModel, StringConstraints

from lsc_platform.concordance.index import Index
from lsc_platform.errors import UserError
from lsc_platform.explorer import lines
from lsc_platform.explorer.corrections import Corrections
from lsc_platform.explorer.guard import guard
from lsc_platform.explorer.journal import Edit
from lsc_platform.explorer.site import Site
from lsc_platform.files.digests import digest
from lsc_platform.files.faults import as_user_error
from lsc_platform.files.spreadsheets import as_csv
from lsc_platform.report.payload import as_shown

SenseName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class OfAWord(BaseModel):
    language: str
    word: str


class Verdict(OfAWord):
    verdict: Literal["keep", "noise", "topic", "style", ""]


class Renaming(OfAWord):
    old: SenseName
    new: SenseName


class Move(OfAWord):
    left: str
    target: str
    right: str
    sense: SenseName
    is_new: bool = False


def _explained(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        message = " ".join(f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())
    else:
        message = str(as_user_error(error) or error)
    return JSONResponse({"error": message}, 400)


def _made(edit: Edit | None) -> dict[str, Any]:
    return edit.model_dump(include={"number", "description"}) if edit else {}


def explorer(site: Site) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.middleware("http")(guard)
    for kind in (UserError, OSError, RequestValidationError):
        app.add_exception_handler(kind, _explained)
    _add_reading_routes(app, site)
    _add_editing_routes(app, site)
    return app


def _add_reading_routes(app: FastAPI, site: Site) -> None:
    @app.get("/", response_class=HTMLResponse)
    def page() -> str:
        return site.current().page

    @app.get("/packs/{name}", response_class=PlainTextResponse)
    def pack(name: str) -> str:
        return site.current().pack(name)

    @app.get("/word")
    def word(language: str, word: str, read: bool = False) -> dict[str, Any]:
        evidence, more = site.current().live.page_of(language, word, read)
        return as_shown(evidence) | more

    @app.get("/columns")
    def columns() -> list[str]:
        indexes = (Index(item.path) for item in site.current().live.artefacts.all("concordance"))
        return list(dict.fromkeys(name for index in indexes for name in index.metadata.columns[1:]))

    @app.get("/lines")
    def page_of_lines(query: Annotated[lines.Query, Query()]) -> dict[str, Any]:
        return lines.page_of_lines(site.current().live, query)

    @app.get("/lines.csv")
    def all_lines(query: Annotated[lines.Query, Query()]) -> Response:
        return Response(as_csv(query.search(site.current().live).lines()), media_type="text/csv")

    @app.get("/collocates")
    def collocates(query: Annotated[lines.Query, Query()]) -> list[dict[str, Any]]:
        return lines.collocates_of(site.current().live, query)


def _add_editing_routes(app: FastAPI, site: Site) -> None:
    def corrections(of: OfAWord) -> Corrections:
        return Corrections(site.current().live, of.language, of.word)

    @app.get("/edits")
    def edits() -> dict[str, Any]:
        live = site.current().live
        faults, listed = live.faults(), []
        try:
            listed = [edit.model_dump(exclude={"changes"}) | {"state": state} for edit, state in live.journal.edits()]
        except UserError as error:
            faults = faults or [str(error)]
        return {
            "edits": listed,
            "folder": live.journal.folder,
            "faults": faults,
            "is_outdated": bool(live.caveats) or live.has_new_labels(),
            "version": live.version,
            "settings": digest(live.study.model_dump(mode="json")),
        }

    @app.post("/verdicts")
    def give_verdict(given: Verdict) -> dict[str, Any]:
        return _made(corrections(given).give_verdict(given.verdict))

    @app.post("/renamings")
    def rename_sense(given: Renaming) -> dict[str, Any]:
        return _made(corrections(given).rename_sense(given.old, given.new))

    @app.post("/moves")
    def move_sentence(given: Move) -> dict[str, Any]:
        return _made(corrections(given).move_sentence(given.left, given.target, given.right, given.sense, given.is_new))

    @app.post("/edits/{number}/undo")
    def undo(number: int) -> dict[str, Any]:
        site.current().live.journal.undo(number)
        return {}

    @app.post("/edits/{number}/again")
    def make_again(number: int) -> dict[str, Any]:
        return _made(site.current().live.journal.make_again(number))
