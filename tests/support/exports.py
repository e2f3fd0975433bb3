"""Conversations in the shapes that ChatGPT and Claude export."""

MAY_2023 = 1_684_152_000.5


def chatgpt_message(role, text, **fields):
    content = {"content_type": "text", "parts": [text]}
    return {"author": {"role": role}, "create_time": None, "content": content, "recipient": "all"} | fields


def chatgpt_chat(name, messages, abandoned=(), **fields):
    """`messages` are the branch that was kept. Each of `abandoned` is another branch from the root."""
    mapping = {"root": {"id": "root", "parent": None, "message": None}}
    leaf = "root"
    for number, message in enumerate(messages):
        key = f"{name}-{number}"
        mapping[key] = {"id": key, "parent": leaf, "message": message}
        leaf = key
    for number, message in enumerate(abandoned):
        key = f"{name}-abandoned-{number}"
        mapping[key] = {"id": key, "parent": "root", "message": message}
    return {"title": None, "create_time": MAY_2023, "mapping": mapping, "current_node": leaf, "id": name} | fields


def claude_message(number, parent, sender, text, **fields):
    ids = {"uuid": f"message-{number}", "parent_message_uuid": f"message-{parent}"}
    return ids | {"sender": sender, "text": text, "created_at": f"2024-03-15T10:00:{number:02}Z"} | fields


def claude_chat(name, messages):
    return {"uuid": name, "name": "", "created_at": "2024-03-15T10:00:00.000000Z", "chat_messages": messages}
