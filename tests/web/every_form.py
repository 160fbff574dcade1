"""Sends forms as a page has them, and holds each to what is promised of every form."""

import html
import io
import re
from collections import Counter
from functools import partial

from flask import request

from grader.errors import GraderError
from grader.gradebook.book import Gradebook
from grader.gradebook.sent import last_backup
from grader.web.guard.rules import RULES
from tests.web.campus import words
from tests.web.terminal_words import terminal_words

REFUSAL = "Refused for the test."
_HIDDEN = re.compile(r'type="hidden" name="([^"]+)" value="([^"]*)"')


def forms_of(app):
    """Each POST route, once for each choice in its address. An LMS's messages are no forms."""
    for rule in app.url_map.iter_rules():
        if "POST" in rule.methods and not RULES[rule.endpoint].from_lms:
            choices = re.search(r"<any\((.*?)\)", rule.rule)
            yield from ((rule.endpoint, c) for c in (choices[1].split(", ") if choices else [""]))


class Sender:
    def __init__(self, campus, monkeypatch):
        self.campus, self.sent, self.opened = campus, set(), set()
        self._runs, self._refusing, self._armed = Counter(), False, False
        views, transaction = campus.app.view_functions, Gradebook.transaction
        for endpoint, view in views.items():
            views[endpoint] = partial(self._watch, view)

        def refusing_transaction(book):
            if self._armed:
                self._armed = False
                raise GraderError(REFUSAL)
            return transaction(book)

        monkeypatch.setattr(Gradebook, "transaction", refusing_transaction)

    def _watch(self, view, **path):
        if request.method != "POST":
            self.opened.add(request.endpoint)
            return view(**path)
        self._runs[request.endpoint, path.get("action") or path.get("what") or ""] += 1
        self._armed = self._refusing
        try:
            return view(**path)
        finally:
            self._armed = False

    def stored(self):
        book, settings = self.campus.book, self.campus.assignment.folder / "assignment.toml"
        tables = {
            row[0] for row in book.query("SELECT name FROM sqlite_master WHERE type = 'table'")
        }
        return (settings.read_bytes(), last_backup(book)), {
            table: [tuple(row) for row in book.query(f"SELECT * FROM {table}")]
            for table in tables - {"web_sent_forms"}
        }

    def twice(self, who, on, path, /, *, asks=False, stores=True, afresh=False, **typed):
        """Fill in the form for `path` that the page `on` has. A file is its name and content."""
        visitor = self.campus[who] if isinstance(who, str) else who
        page = visitor.get(on) if isinstance(on, str) else on
        forms = re.findall(r"<form.*?</form>", page.text, re.DOTALL)
        forms = [each for each in forms if re.search(f'action="{re.escape(path)}["#]', each)]
        assert forms, f"No form for {path}: {words(page)}"
        fields = _hidden(forms[0]) | typed
        send, before = partial(_post, visitor, path), self.stored()
        if asks:
            asked = send(fields)
            assert "Nothing has been done yet" in asked.text and self.stored() == before, path
            assert not terminal_words(words(asked))
            fields = _hidden(asked.text)
        if sentences := [text for text in typed.values() if isinstance(text, str) and " " in text]:
            self._check_refusal(send, fields, sentences, before)
        self._runs.clear()
        cookies = dict(visitor.client._cookies)
        first = send(fields)
        assert first.status_code < 400 and "data-unsent" not in first.text, words(first)
        once = self.stored()
        assert (once != before) == stores, path
        # The second click of two leaves before the first one's answer has come.
        visitor.client._cookies = cookies
        second = send(fields)
        assert self.stored() == once, path
        [(sent, runs)] = self._runs.items()
        assert runs == 1 + afresh, path
        self.sent.add(sent)
        if path == "/sign-out":  # Its repeat comes from a stranger.
            assert second.status_code == 401
            return second
        assert (second.status_code, second.location) == (first.status_code, first.location), path
        assert second.data == first.data, path
        shown = visitor.get(second.location.partition("#")[0]) if second.location else second
        assert shown.mimetype != "text/html" or not terminal_words(words(shown))
        return shown

    def _check_refusal(self, send, fields, sentences, before):
        self._refusing = True
        refusal = send(fields)
        self._refusing = False
        assert refusal.status_code >= 400 and self.stored() == before, words(refusal)
        shown = html.unescape(refusal.text)
        assert [text for text in sentences if text not in shown] == [], refusal.request.path

    def crawl(self, who):
        """Open every page that a link leads to. Gives what they say that no page may."""
        visitor, seen, waiting, faults = self.campus[who], set(), ["/"], {}
        while waiting:
            if (path := waiting.pop()) in seen:
                continue
            seen.add(path)
            page = visitor.get(path)
            assert page.status_code in (200, 303), (who, path)
            if page.location:
                waiting.append(page.location.partition("#")[0])
            elif page.mimetype == "text/html":
                waiting += map(html.unescape, re.findall(r'<a [^>]*href="(/[^"#]*)', page.text))
                if found := terminal_words(words(page)):
                    faults[path] = found
        return faults


def _hidden(form):
    fields = {}
    for name, value in _HIDDEN.findall(form.rpartition("<form")[2]):
        fields.setdefault(name, []).append(html.unescape(value))
    return fields


def _post(visitor, path, fields):
    files = {k: (io.BytesIO(v[1]), v[0]) for k, v in fields.items() if isinstance(v, tuple)}
    return visitor.post(path, follow=False, **(fields | files))
