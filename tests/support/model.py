"""A chat-completions server on loopback that says what a test tells it to."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    """A response sent as it is."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


def error(status, message, headers=None, **fields):
    return Raw(status, {"error": {"message": message, **fields}}, headers or {})


def says(text, **more):
    """A message. `finish_reason` and `usage` go to their own places in the response."""
    return {"content": text, **more}


def calls(name, arguments, **more):
    call = {"id": "call_0", "type": "function", "function": {"name": name, "arguments": arguments}}
    return {"content": None, "tool_calls": [call], **more}


def bash(command, **more):
    return calls("bash", json.dumps({"command": command}), **more)


def answer(**arguments):
    return calls("answer", json.dumps(arguments))


ROLES = {
    "category": "judge",
    "extend": "environment",
    "new_test_file": "tests",
    "action": "writer",
    "aligned": "reviewer",
}
CHECKS = ("aligned", "sufficient", "no_leak", "tests_sound", "right_failure")


def role_of(request):
    """Told by the fields of the answer that is asked for."""
    fields = request["tools"][-1]["function"]["parameters"]["properties"]
    return next((role for name, role in ROLES.items() if name in fields), "repository")


def turn_of(request):
    return sum(message["role"] == "assistant" for message in request["messages"])


def opinion(**checks):
    """A review that passes every check but those given."""
    return answer(
        **{name: {"reason": "It holds.", "verdict": "pass"} for name in CHECKS} | {"second_statement": "fail"} | checks
    )


def agreeable(request):
    """A model that approves of everything and can mend nothing."""
    return {
        "repository": answer(reason="A library.", suitable=True),
        "judge": answer(reason="One fix.", suitable=True, category="edge_case", difficulty="easy"),
        "writer": answer(reason="It is clear.", action="keep"),
        "reviewer": opinion(),
    }.get(role_of(request), answer(reason="There is no way.", possible=False))


class ModelServer:
    """`script` is a list of replies, given in order, or a function from a request's body to a reply."""

    def __init__(self, script=()):
        self.script = script if callable(script) else list(script)
        self.requests = []
        self.keys = []
        self.paths = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    @property
    def flags(self):
        """For the command line."""
        return ["--set", "model.name=scripted", "--set", f"model.base_url={self.url}"]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def respond(self, request):
        self.requests.append(request)
        if callable(self.script):
            reply = self.script(request)
        else:
            reply = self.script.pop(0) if self.script else error(402, "the test's script has run out")
        return reply if isinstance(reply, Raw) else Raw(200, _completion(request, reply))


def _completion(request, reply):
    message = {"role": "assistant", **reply}
    counted = {"prompt_tokens": len(json.dumps(request)) // 4, "completion_tokens": len(json.dumps(reply)) // 4}
    usage = message.pop("usage", counted)
    finish = message.pop("finish_reason", "tool_calls" if "tool_calls" in reply else "stop")
    return {"choices": [{"index": 0, "message": message, "finish_reason": finish}], "usage": usage}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.owner.keys.append(self.headers["Authorization"])
        self.server.owner.paths.append(self.path)
        raw = self.server.owner.respond(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        data = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
        self.send_response(raw.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **raw.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        with suppress(BrokenPipeError):  # The client may have been killed meanwhile.
            self.wfile.write(data)

    def log_message(self, *_):
        pass
