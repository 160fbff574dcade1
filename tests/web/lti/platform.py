"""An LMS on loopback, written from the specifications: LTI Core 1.3, its Security Framework,
Dynamic Registration, Deep Linking 2.0, Names and Roles 2.0, and Assignment and Grade Services 2.0.
It shares no code with the tool, and refuses what the specifications let it refuse."""

import secrets
import threading
import time
from datetime import datetime
from functools import cache
from urllib.parse import parse_qsl, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from flask import Flask, abort, jsonify, request
from werkzeug.serving import WSGIRequestHandler, make_server

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
GRADES = "https://purl.imsglobal.org/spec/lti-ags/scope/"
MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership#"
CLIENT, DEPLOYMENT = "client-7", "deployment-3"


@cache
def private_key(name):
    return rsa.generate_private_key(65537, 2048)


def person(name, institution_id="", email="", role="Learner"):
    return {"name": name, "lis_person_sourcedid": institution_id, "email": email, "role": role}


class _Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


class Platform:
    def __init__(self):
        self.people = {
            "u-hana": person("Hana Head", role="Instructor"),
            "u-ada": person("Ada Quill", "ada", "ada@example.edu"),
            "u-bob": person("Bob Marsh", "bob", "bob@example.edu"),
            "u-cyd": person("Cyd Rowan", "cyd", "cyd@example.edu"),
        }
        self.key, self.page_size = "first", 2
        self.tool, self.tool_keys = None, None
        self.columns, self.cells, self.locked = [], {}, set()
        self.scopes = [GRADES + each for each in ("lineitem.readonly", "result.readonly", "score")]
        self.tokens, self.calls, self._assertions = {}, [], set()
        self.before = self.after = lambda request: None  # Either may answer in its place.
        self._app, self._server, self.port = self._routes(), None, 0
        self.start()
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self):
        self._server = make_server("127.0.0.1", self.port, self._app, request_handler=_Quiet)
        self.port = self._server.port
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.01,))
        self._thread.start()

    def stop(self):
        self._server.shutdown()
        self._thread.join()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def gradebook(self, column=0):
        """What its teachers see, on the column's own scale."""
        top = self.columns[column]["scoreMaximum"]
        return {
            user: round(score["scoreGiven"] / score["scoreMaximum"] * top, 2)
            for (number, user), score in self.cells.items()
            if number == column and "scoreGiven" in score
        }

    def login_form(self, user, choosing=False):
        target = self.tool[TOOL]["messages"][choosing]["target_link_uri"]
        return {"iss": self.url, "client_id": CLIENT, "login_hint": user, "target_link_uri": target}

    def authorise(self, location, column=0, context="data101"):
        """The state and the claims with which it answers an authentication request."""
        assert location.startswith(f"{self.url}/auth?")
        asked = dict(parse_qsl(urlsplit(location).query))
        fixed = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post"}
        assert asked.items() >= (fixed | {"prompt": "none", "client_id": CLIENT}).items()
        assert asked["redirect_uri"] in self.tool["redirect_uris"]
        who = self.people[asked["login_hint"]]
        grades = {"scope": self.scopes, "lineitems": f"{self.url}/{context}/columns?type=1"}
        claims = {
            "iss": self.url,
            "aud": CLIENT,
            "sub": asked["login_hint"],
            "iat": int(time.time()),
            "exp": int(time.time()) + 300,
            "nonce": asked["nonce"],
            "name": who["name"],
            "email": who["email"],
            CLAIM + "version": "1.3.0",
            CLAIM + "deployment_id": DEPLOYMENT,
            CLAIM + "target_link_uri": asked["redirect_uri"],
            CLAIM + "roles": [ROLE + who["role"]],
            CLAIM + "context": {"id": context, "title": context.title()},
            CLAIM + "lis": {"person_sourcedid": who["lis_person_sourcedid"]},
            "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint": grades,
            "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice": {
                "context_memberships_url": f"{self.url}/{context}/members",
                "service_versions": ["2.0"],
            },
        }
        if column is None:
            claims[CLAIM + "message_type"] = "LtiDeepLinkingRequest"
            claims[LINKING + "deep_linking_settings"] = {
                "deep_link_return_url": f"{self.url}/linked",
                "accept_types": ["ltiResourceLink"],
                "accept_presentation_document_targets": ["iframe", "window"],
                "data": "opaque",
            }
        else:
            claims[CLAIM + "message_type"] = "LtiResourceLinkRequest"
            claims[CLAIM + "resource_link"] = {"id": f"link-{column}"}
            claims[CLAIM + "custom"] = self.columns[column]["custom"]
            grades["lineitem"] = self.columns[column]["id"]
        return asked["state"], claims

    def sign(self, claims, key=None):
        return jwt.encode(claims, private_key(key or self.key), "RS256", {"kid": self.key})

    def take_links(self, message):
        claims = self._from_tool(message, audience=self.url)
        assert claims[CLAIM + "message_type"] == "LtiDeepLinkingResponse"
        assert claims[CLAIM + "deployment_id"] == DEPLOYMENT
        assert claims[LINKING + "data"] == "opaque"
        for item in claims[LINKING + "content_items"]:
            address = f"{self.url}/data101/columns/{len(self.columns)}?type=1"
            self.columns.append({**item["lineItem"], "id": address, "custom": item["custom"]})

    def _from_tool(self, message, audience):
        key = jwt.PyJWKSet.from_dict(self.tool_keys())[jwt.get_unverified_header(message)["kid"]]
        return jwt.decode(message, key.key, ["RS256"], audience=audience, issuer=CLIENT)

    def _needs(self, scope):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if scope not in self.tokens.get(token, ()):
            abort(401)

    def _paged(self, rows, wrap=lambda rows: rows):
        start = request.args.get("From", 0, int)
        response = jsonify(wrap(rows[start : start + self.page_size]))
        if start + self.page_size < len(rows):
            following = f"{request.base_url}?From={start + self.page_size}"
            response.headers["Link"] = f"<{request.base_url}>; rel=first, <{following}>; rel=next"
        return response

    def _routes(self):
        app = Flask(__name__)

        @app.before_request
        def before():
            self.calls.append(request.path)
            return self.before(request)

        @app.after_request
        def after(response):
            return app.make_response(self.after(request) or response)

        def invited():
            if request.headers.get("Authorization") != "Bearer let-me-register":
                abort(401)

        @app.get("/configuration")
        def configuration():
            invited()
            return {
                "issuer": self.url,
                "authorization_endpoint": f"{self.url}/auth",
                "registration_endpoint": f"{self.url}/registrations",
                "jwks_uri": f"{self.url}/keys",
                "token_endpoint": f"{self.url}/token",
                "https://purl.imsglobal.org/spec/lti-platform-configuration": {"version": "1"},
            }

        @app.post("/registrations")
        def register():
            invited()
            self.tool = request.json
            deployed = {**self.tool[TOOL], "deployment_id": DEPLOYMENT}
            return {**self.tool, "client_id": CLIENT, TOOL: deployed}

        @app.get("/keys")
        def keys():
            key = jwt.algorithms.RSAAlgorithm.to_jwk(private_key(self.key).public_key(), True)
            return {"keys": [{**key, "kid": self.key, "alg": "RS256", "use": "sig"}]}

        @app.post("/token")
        def token():
            claims = self._from_tool(request.form["client_assertion"], f"{self.url}/token")
            scopes = request.form["scope"].split()
            if claims["jti"] in self._assertions or {*scopes} - {*self.tool["scope"].split()}:
                abort(400)
            self._assertions.add(claims["jti"])
            self.tokens[made := secrets.token_hex()] = scopes
            return {"access_token": made, "token_type": "Bearer", "expires_in": 3600}

        @app.get("/data101/members")
        def members():
            self._needs(MEMBERS)
            rows = [
                {**who, "user_id": user, "roles": [ROLE + who["role"]]}
                for user, who in self.people.items()
            ]
            return self._paged(rows, lambda rows: {"context": {"id": "data101"}, "members": rows})

        @app.get("/data101/columns")
        def columns():
            self._needs(GRADES + "lineitem.readonly")
            others = [{"id": f"{request.base_url}/{n}", "label": "tiny"} for n in (97, 98, 99)]
            return self._paged([*others, *self.columns])

        @app.post("/data101/columns/<int:number>/scores")
        def score(number):
            self._needs(GRADES + "score")
            sent = request.get_json(force=True)
            if request.mimetype != "application/vnd.ims.lis.v1.score+json":
                abort(415)
            if request.args.get("type") != "1" or sent["userId"] not in self.people:
                return {"error": "not enrolled"}, 400
            before = self.cells.get((number, sent["userId"]), {"timestamp": "2000-01-01T00:00Z"})
            earlier, now = (datetime.fromisoformat(each["timestamp"]) for each in (before, sent))
            if now <= earlier:
                abort(409)
            if sent["userId"] not in self.locked:
                self.cells[number, sent["userId"]] = sent
            return "", 204

        @app.get("/data101/columns/<int:number>/results")
        def results(number):
            self._needs(GRADES + "result.readonly")
            top = self.columns[number]["scoreMaximum"]
            rows = [
                {"userId": user, "resultScore": score, "resultMaximum": top}
                for user, score in self.gradebook(number).items()
            ]
            return self._paged(rows)

        return app
