"""The multilingual model's tokenizer, run by tiktoken. `tokenizers` takes a second and 280 MB to load the same one."""

import json
from pathlib import Path

_START, _END = 179934, 179938


def compact_vocabulary(tokenizer_json: Path) -> bytes:
    """The little that `BytePairs` needs of a tokenizer.json: its pattern for words, and its tokens in order."""
    tokenizer = json.loads(tokenizer_json.read_bytes())
    pattern = tokenizer["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"]
    numbers = tokenizer["model"]["vocab"]
    # The file writes each unprintable byte as a letter from 256 up.
    unprintable = [*range(0x21), *range(0x7F, 0xA1), 0xAD]
    as_latin_1 = dict(enumerate(unprintable, start=256))
    tokens = [token.translate(as_latin_1) for token in sorted(numbers, key=numbers.get)]
    return json.dumps({"pattern": pattern, "tokens": tokens}, ensure_ascii=False).encode()


class BytePairs:
    def __init__(self, vocabulary: Path) -> None:
        from tiktoken import Encoding

        compact = json.loads(vocabulary.read_bytes())
        ranks = {token.encode("latin-1"): number for number, token in enumerate(compact["tokens"])}
        self._known = len(ranks)
        # The vocabulary lacks some rare bytes, and tiktoken needs a number for each. `encode` leaves them out.
        for byte in range(256):
            ranks.setdefault(bytes([byte]), len(ranks))
        self._encoding = Encoding("satchel", pat_str=compact["pattern"], mergeable_ranks=ranks, special_tokens={})

    def encode(self, text: str) -> list[int]:
        tokens = [token for token in self._encoding.encode_ordinary(text) if token < self._known]
        return [_START, *tokens, _END]
