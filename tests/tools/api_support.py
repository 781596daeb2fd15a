"""Talks to `muster serve --api`, and holds each response to the server's own OpenAPI document."""

import functools
import http.client
import json
import re
import urllib.parse
from collections import namedtuple

from server_support import PATIENCE, RULES, ServerTest, free_port, split_address

Response = namedtuple("Response", "status body headers")
KINDS = dict(string=str, integer=int, number=(int, float), boolean=bool, array=list, object=dict)

LOBBY_RULES = """
tick_seconds = 0.02
[defaults]
max_wait_seconds = 3600
[defaults.lobby]
ready_check_seconds = 600
[modes.1v1]
lobby = { ready_check = false }
[modes.2v2]
team_size = 2
"""


def quoted(player):
    return urllib.parse.quote(player, safe="")


def ticket_of(*players, mode="1v1", rating=1500, **fields):
    return dict(mode=mode, players=[dict(id=each, rating=rating) for each in players], **fields)


def fits(value, schema, document):
    """Unlike the document, it allows no field that is not described."""
    if "$ref" in schema:
        return fits(value, document["components"]["schemas"][schema["$ref"].split("/")[-1]],
                    document)
    if "oneOf" in schema:
        return sum(fits(value, each, document) for each in schema["oneOf"]) == 1
    if not isinstance(value, KINDS[schema["type"]]):
        return False
    if isinstance(value, list):
        return all(fits(item, schema["items"], document) for item in value)
    if isinstance(value, dict):
        described = {name: schema.get("properties", {}).get(
            name, schema.get("additionalProperties")) for name in value}
        return set(schema.get("required", ())) <= value.keys() and all(
            each and fits(value[name], each, document) for name, each in described.items())
    return value == schema.get("const", value) and value in schema.get("enum", [value])


class Stream:
    def __init__(self, response, check):
        self._response, self._check = response, check
        self.last_id = None

    def close(self):
        self._response.close()

    def __iter__(self):
        return self

    def __next__(self):
        for line in self._response:
            name, _, value = line.decode().rstrip("\n").partition(": ")
            if name == "id":
                self.last_id = value
            if name == "data":
                return self._check(json.loads(value))
        raise StopIteration

    def until(self, kind):
        return next(message for message in self if message["type"] == kind)


class ApiTest(ServerTest):
    key = None
    tls = None

    def serve_api(self, rules=RULES, **flags):
        return self.serve(rules, **dict(api="127.0.0.1:0") | flags)

    def serve_stored(self, rules=RULES, **flags):
        """Each call starts a server on the same folder and address."""
        return self.serve_api(rules, **dict(data="data", api=self._api_address) | flags)

    @functools.cached_property
    def _api_address(self):
        return f"127.0.0.1:{free_port()}"

    @functools.cached_property
    def document(self):
        return json.load(self.send("GET", "/v1/openapi.json"))

    def send(self, method, path, body=None, **headers):
        where = split_address(self.server.api)
        connection = (http.client.HTTPSConnection(*where, timeout=PATIENCE, context=self.tls)
                      if self.tls else http.client.HTTPConnection(*where, timeout=PATIENCE))
        self.addCleanup(connection.close)
        usual = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        if body is not None:
            usual["Content-Type"] = "application/json"
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
        given = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, path, body, usual | given)
        return connection.getresponse()

    def check(self, method, path, status, value):
        operation = next((each[method.lower()] for pattern, each in self.document["paths"].items()
                          if method.lower() in each
                          and re.fullmatch(re.sub("{.*?}", "[^/]+", pattern), path.split("?")[0])),
                         None)
        schema = {"$ref": "Error"}
        if status < 300:
            [content] = operation["responses"][str(status)]["content"].values()
            schema = content["schema"]
        self.assertTrue(fits(value, schema, self.document), value)
        return value

    def request(self, method, path, body=None, **headers):
        response = self.send(method, path, body, **headers)
        value = self.check(method, path, response.status, json.load(response))
        return Response(response.status, value, response.headers)

    def call(self, method, path, body=None, **headers):
        response = self.request(method, path, body, **headers)
        self.assertLess(response.status, 300, response.body)
        return response.body

    def refusal(self, method, path, body=None, **headers):
        response = self.request(method, path, body, **headers)
        return response.status, response.body.get("code")

    def queue(self, *players, **fields):
        return self.call("POST", "/v1/tickets", ticket_of(*players, **fields))["id"]

    def ticket(self, id, after=None):
        wait = f"?wait_seconds={PATIENCE - 1}&wait_while={after}" if after else ""
        return self.call("GET", f"/v1/tickets/{id}{wait}")

    def locate(self, player):
        return self.call("GET", f"/v1/players/{quoted(player)}")

    def stream(self, path="/v1/events", **headers):
        response = self.send("GET", path, **headers)
        self.addCleanup(response.close)
        self.assertEqual(response.status, 200)
        return Stream(response, functools.partial(self.check, "GET", path, 200))
