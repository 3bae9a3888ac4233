"""A scripted model on loopback that speaks the APIs of Anthropic, OpenAI and Gemini."""

import itertools
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Say:
    text: str


@dataclass(frozen=True)
class Shell:
    """Run a command with whichever shell tool the client offers."""

    command: str


@dataclass(frozen=True)
class Call:
    """Call a tool by the client's own name. A string is the input of a Codex custom tool."""

    name: str
    arguments: dict | str = field(default_factory=dict)


class MockModel:
    """Answers each request with the next step of a script, and keeps every request's body.

    `play(*steps)` sets the script. For a model that reacts to what it is sent, pass `choose`, a
    function from the body's text to a step.
    """

    def __init__(self, choose=None):
        self.requests = []
        self.bodies = []
        """Of every request, side requests too."""
        self.aside = Say("Noted.")
        """The answer to a request that offers no tools."""
        self._steps = []
        self._choose = choose or self._next_step
        self._ids = itertools.count(1)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def play(self, *steps):
        self._steps = list(steps)
        self.requests = []

    def _next_step(self, _body):
        return self._steps.pop(0) if self._steps else Say("Done.")

    def answer(self, path, raw):
        body = json.loads(raw)
        text = json.dumps(body, ensure_ascii=False)
        number = next(self._ids)
        self.bodies.append(body)
        if body.get("tools") or path == "/v1/responses":
            self.requests.append(text)
            step = self._choose(text)
        else:  # a side request, such as for the session's title
            step = self.aside
        if path == "/v1/messages":
            events = _anthropic_events(step, number, body["model"])
        elif path == "/v1/responses":
            events = _openai_events(step, number, code_mode=not body.get("tools"))
        else:
            return f"data: {json.dumps(_gemini_chunk(step))}\n\n"
        return "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)


def _anthropic_events(step, number, model):
    if isinstance(step, Shell):
        step = Call("Bash", {"command": step.command})
    if isinstance(step, Say):
        block, stop = {"type": "text", "text": ""}, "end_turn"
        delta = {"type": "text_delta", "text": step.text}
    else:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
        stop = "tool_use"
    usage = {"input_tokens": 10, "output_tokens": 5}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": model}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def _openai_events(step, number, code_mode):
    if isinstance(step, Shell):
        arguments = {"cmd": step.command}
        script = f"text(await tools.exec_command({json.dumps(arguments)}))"
        step = Call("exec", script) if code_mode else Call("exec_command", arguments)
    if isinstance(step, Say):
        content = [{"type": "output_text", "text": step.text}]
        item = {"type": "message", "id": f"m{number}", "role": "assistant", "content": content}
    else:
        item = {"call_id": f"call_{number}", "name": step.name}
        if isinstance(step.arguments, str):
            item |= {"type": "custom_tool_call", "input": step.arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(step.arguments)}
    response = {"id": f"resp_{number}"}
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {**response, "usage": usage}},
    ]


def _gemini_chunk(step):
    if isinstance(step, Shell):
        step = Call("run_shell_command", {"command": step.command})
    if isinstance(step, Say):
        part = {"text": step.text}
    else:
        part = {"functionCall": {"name": step.name, "args": step.arguments}}
    return {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 5},
    }


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        path = self.path.partition("?")[0]
        if not path.endswith(("/v1/messages", "/v1/responses", ":streamGenerateContent")):
            self.send_error(404)
            return
        reply = self.server.model.answer(path, raw).encode()
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass
