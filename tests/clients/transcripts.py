"""Small transcripts in each client's shape."""

import json

CWD = "/gone/shop"


def write(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def stamp(second):
    return f"2026-03-02T09:{second // 60:02}:{second % 60:02}Z"


def log_line(number, role, text, session="one", **fields):
    line = {"id": f"m{number}", "session": session, "time": stamp(number), "role": role}
    return line | {"text": text, "cwd": CWD} | fields


def claude(kind, content, second=0, **fields):
    record = {"type": kind, "sessionId": "one", "cwd": CWD, "timestamp": stamp(second)}
    return record | {"message": {"role": kind, "content": content}} | fields


def claude_call(call, name, arguments, output, second=0, failed=False, **fields):
    use = {"type": "tool_use", "id": call, "name": name, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
    return [claude("assistant", [use], second), claude("user", [result], second, **fields)]


def claude_session():
    return [
        {"type": "file-history-snapshot", "snapshot": {}},
        claude("user", "Fix the total.", 0),
        *claude_call("c1", "Bash", {"command": "make test"}, "Exit code 3\nFAIL", 1, failed=True),
        *claude_call("c2", "Edit", {"file_path": f"{CWD}/price.py"}, "Updated.", 2),
        *claude_call("c3", "Bash", {"command": "make test"}, "ok", 3),
        claude("assistant", [{"type": "text", "text": "Fixed."}], 4),
    ]


def codex(kind, **payload):
    return {"timestamp": stamp(0), "type": kind, "payload": payload}


def codex_item(kind, **item):
    return codex("event_msg", type="item_completed", item={"type": kind, **item})


def codex_call(call, name, arguments, output):
    given = json.dumps(arguments)
    return [
        codex("response_item", type="function_call", name=name, call_id=call, arguments=given),
        codex("response_item", type="function_call_output", call_id=call, output=output),
    ]


def codex_session():
    argv = ["/bin/bash", "-lc", "make test"]
    return [
        codex("session_meta", id="one", cwd=CWD, history_mode="paginated"),
        codex("response_item", type="message", role="user", content="Fix the total."),
        codex_item("UserMessage", content=[{"type": "text", "text": "Fix the total."}]),
        *codex_call("c1", "exec_command", {"cmd": "make test"}, "Output:\nFAIL"),
        codex_item("CommandExecution", id="c1", command=argv, exit_code=3),
        codex_item("FileChange", id="c2", changes={f"{CWD}/price.py": {}}, status="completed"),
        codex_item("CommandExecution", id="c3", command=argv, exit_code=0),
        codex_item("AgentMessage", content=[{"type": "Text", "text": "Fixed."}]),
    ]


def codex_legacy_session():
    patch = "*** Begin Patch\n*** Update File: price.py\n*** End Patch"
    passed = json.dumps({"output": "ok", "metadata": {"exit_code": 0}})
    failed = "Process exited with code 3\nOutput:\nFAIL"
    return [
        codex("session_meta", id="one", cwd=CWD),
        codex("response_item", type="message", role="user", content="# AGENTS.md instructions"),
        codex("event_msg", type="user_message", message="Fix the total."),
        *codex_call("c1", "exec_command", {"cmd": "make test"}, failed),
        *codex_call("c2", "shell", {"command": ["apply_patch", patch]}, passed),
        *codex_call("c3", "shell", {"command": ["bash", "-lc", "make test"]}, passed),
        codex("event_msg", type="agent_message", message="Fixed."),
    ]


def codex_bare_session():
    def message(role, text):
        return {"type": "message", "role": role, "content": [{"type": "text", "text": text}]}

    return [
        {"id": "one", "timestamp": stamp(0), "instructions": None},
        {"record_type": "state"},
        message("user", f"<environment_context>\n<cwd>{CWD}</cwd>\n</environment_context>"),
        message("user", "Fix the total."),
        *(record["payload"] for record in codex_legacy_session()[3:-1]),
        message("assistant", "Fixed."),
    ]


def gemini_session():
    def call(name, arguments, output):
        result = [{"functionResponse": {"response": {"output": output}}}]
        return {"id": output, "name": name, "args": arguments, "result": result}

    calls = [
        call("run_shell_command", {"command": "make test"}, "Output: FAIL\nExit Code: 3"),
        call("replace", {"file_path": "price.py"}, "Modified."),
        call("run_shell_command", {"command": "make test"}, "Output: ok"),
    ]
    return [
        {"sessionId": "one", "projectHash": "0f", "startTime": stamp(0)},
        {"id": "a", "type": "user", "content": [{"text": "Fix the total."}]},
        {"id": "b", "type": "gemini", "content": "", "toolCalls": calls},
        {"id": "c", "type": "gemini", "content": "Fixed."},
    ]


def cursor_session():
    def message(role, *blocks):
        return {"role": role, "message": {"content": list(blocks)}}

    asked = (
        "<timestamp>Monday, Mar 2, 2026, 10:00 AM (UTC+1)</timestamp>\n"
        "<user_query>\nFix the total.\n</user_query>"
    )
    return [
        message("user", {"type": "text", "text": asked}),
        message(
            "assistant",
            {"type": "text", "text": "[REDACTED]"},
            {"type": "tool_use", "name": "StrReplace", "input": {"path": f"{CWD}/price.py"}},
            {"type": "tool_use", "name": "Shell", "input": {"command": "make test"}},
        ),
        message("assistant", {"type": "text", "text": "Fixed."}),
        {"type": "turn_ended"},
    ]
