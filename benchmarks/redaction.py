"""What the rules for secrets replace in chats, and what they cost.

    python -m benchmarks.redaction CHATS.json

The file is a list of conversations, each with `sessions` of `turns`. Every replacement is printed with
the words before it, to be judged by reading.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path

from core import credentials

# Texts on which a careless rule would take far longer than their length explains.
AWKWARD = (
    "curl -u a ",
    "password=",
    "token: a1 ",
    "://a:b",
    "-----BEGIN PRIVATE KEY-----",
    "sk-",
    "pwd=a1b2c3d ",
)


def milliseconds(texts: list[str]) -> float:
    began = time.process_time()
    for text in texts:
        credentials.redact(text)
    return (time.process_time() - began) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chats", type=Path)
    chats = json.loads(parser.parse_args().chats.read_bytes())
    turns = [turn["text"] for chat in chats for session in chat["sessions"] for turn in session["turns"]]
    print(f"Loading the rules: {milliseconds(['The first text loads them.']):.0f} ms")
    found: Counter[str] = Counter()
    changed = 0
    for text in map(str.encode, turns):
        spans = set(credentials.find(text))
        changed += bool(spans)
        for start, end in spans:
            before = text[max(start - 30, 0) : start].rpartition(b"\n")[2].lstrip()
            found[(before + b" >> " + text[start:end][:60]).decode(errors="ignore")] += 1
    for line, count in found.most_common():
        print(f"{count:5}  {line}")
    size = sum(map(len, turns)) / 1e6
    print(f"{found.total()} replacements in {changed} of {len(turns):,} turns ({size:.1f} MB)")
    print(f"{milliseconds(turns) / len(turns):.3f} ms for a turn")
    for piece in AWKWARD:
        small, large = (milliseconds([piece * (length // len(piece))]) for length in (100_000, 1_000_000))
        print(f"{piece!r} repeated: {small:.0f} ms for 100 KB, {large:.0f} ms for 1 MB")


if __name__ == "__main__":
    main()
