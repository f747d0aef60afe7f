"""Serving the marking page. Jupyter Server checks the token, the host and each request's origin."""

import asyncio
import json
import logging
import secrets
from collections.abc import Callable
from importlib.resources import files
from typing import Any

from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.serverapp import ServerApp
from pydantic import ValidationError, validate_call
from tornado.web import HTTPError
from traitlets.config import Config

from autograder.core.errors import LinlabError
from autograder.core.files import digest
from autograder.gradebook.database import connect
from autograder.gradebook.marks import MAX_COMMENT, Clash, Refused
from autograder.marking import held, overview
from autograder.marking.desk import MarkingDesk, Reply
from autograder.marking.views import templates

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_SCRIPTS = {file.name: file for file in files("autograder.marking").joinpath("static").iterdir()}
_REQUESTS: list[Callable[..., Reply | None]] = [
    *(MarkingDesk.guide, MarkingDesk.open, MarkingDesk.pulse, MarkingDesk.leave, MarkingDesk.whole_work),
    *(MarkingDesk.save, MarkingDesk.mark_identical, MarkingDesk.edit_rubric, MarkingDesk.undo),
    *(overview.answers, overview.uses, overview.summary, held.held, held.accept, held.take_back),
]
_CALLS = {f.__name__: validate_call(config={"arbitrary_types_allowed": True})(f) for f in _REQUESTS}


class _Server(ServerApp):
    """Without Jupyter's files, kernels and terminals: the token lets a marker mark, and nothing else."""

    default_services = ()  # type: ignore[assignment]

    def load_config_file(self, *_: Any, **__: Any) -> None:
        """The user's settings for JupyterLab may switch the token off, or listen on every address."""


class _Handler(JupyterHandler):
    """It takes every path, so that nothing is served without the token."""

    def initialize(self, desk: MarkingDesk) -> None:
        self._desk = desk

    async def prepare(self) -> None:  # type: ignore[override]
        await super().prepare()
        if not self.current_user:
            raise HTTPError(403)

    def write_error(self, status_code: int, **_: Any) -> None:
        advice = "Open the address that `linlab mark` printed, with its token."
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(advice if status_code == 403 else f"Error {status_code}.")

    def get(self, path: str) -> None:
        if path in _SCRIPTS:
            self.set_header("Content-Type", "text/javascript; charset=utf-8")
            self.finish(_SCRIPTS[path].read_bytes())
        elif path:
            raise HTTPError(404)
        else:
            desk, page = self._desk, templates().get_template("marking.html")
            store = digest([str(desk.course.root), desk.assignment])  # names unsent changes in the browser
            self.finish(page.render(desk=desk, xsrf=self.xsrf_token.decode(), store=store, most=MAX_COMMENT))

    async def post(self, path: str) -> None:
        values = self.get_json_body()
        if path not in _CALLS or not isinstance(values, dict):
            raise HTTPError(404)
        try:
            reply = await asyncio.to_thread(self._answer, path, values)
        except ValidationError as error:
            self.set_status(422)
            reply = {"error": "; ".join(f"{e['loc'][-1]}: {e['msg']}" for e in error.errors())}
        except (LinlabError, OSError) as error:
            self.set_status(409 if isinstance(error, Clash) else 422 if isinstance(error, Refused) else 503)
            reply = {"error": str(error)}
        self.set_header("Content-Type", "application/json")
        self.finish(json.dumps(reply))

    def _answer(self, name: str, values: dict[str, Any]) -> Reply:
        with connect(self._desk.course) as db:
            return _CALLS[name](self._desk, db, **values) or {}


def serve(desk: MarkingDesk, ip: str, port: int, browser: bool, announce: Callable[[str], None]) -> None:
    """Until it is interrupted. `announce` gets the page's address."""
    token = secrets.token_hex(24)
    headers = {
        "Content-Security-Policy": POLICY,
        "Cache-Control": "no-store",
        "Referrer-Policy": "same-origin",
    }
    settings = {
        "ip": ip,
        "port": port,
        "open_browser": browser,
        "cookie_secret": secrets.token_bytes(32),  # so that a marker's access ends with this run
        "allow_unauthenticated_access": True,  # `prepare` refuses it, with no redirect to a login page
        "allow_root": True,
        "answer_yes": True,
        "log_format": "%(message)s",
        "log_level": logging.ERROR,
        "tornado_settings": {"headers": headers},
    }
    server = _Server(config=Config(ServerApp=settings, IdentityProvider={"token": token}))
    server.initialize([], find_extensions=False)
    server.web_app.add_handlers(".*", [("/(.*)", _Handler, {"desk": desk})])  # type: ignore[no-untyped-call]
    server.io_loop.add_callback(announce, f"{server.connection_url}?token={token}")
    server.start()
