"""Markdown notes, and folders."""

import argparse

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from agents.histories.sources import holds_conversations
from graph.transfer.importer import import_file
from memoryproject.cli.commands import import_
from tests.agents.histories.samples import lines, transcript, turns, zipped
from tests.graph.transfer.moving import counts, send

BEES = "---\r\ntitle: Bees\r\ndate: 2023-04-02\r\ntags: [garden, '#honey']\r\n---\r\nThe hives face east.\r\n"


def folder(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode())
    return root


def test_a_note_has_the_title_date_and_tags_of_its_front_matter(api):
    send(api, BEES)
    [row] = api.list("episodes")
    assert (row["name"], row["text"], row["source"]) == ("Bees", "The hives face east.", "markdown")
    assert (row["occurred_at"][:10], row["tags"]) == ("2023-04-02", ["garden", "honey"])


def test_a_note_is_known_by_its_heading_or_its_file_s_name(api):
    assert send(api, "# Ines\n\n[Her page](ines.html)\nName: Ines Huber\n")["episodes"] == counts(1)
    body = encode_multipart(BOUNDARY, {"file": SimpleUploadedFile("2024-05-06.md", b"Bought a bicycle")})
    api.request("POST", "import", body, content_type=MULTIPART_CONTENT)
    assert {row["name"] for row in api.list("episodes")} == {"Ines", "2024-05-06"}
    assert min(row["occurred_at"] for row in api.list("episodes")).startswith("2024-05-06")


def test_a_folder_and_its_zip_have_the_same_notes(api, actor, space, tmp_path):
    files = {"bees.md": BEES, "work/todo.md": "Call Tom", "empty.md": "", ".trash/old.md": "Gone"}
    assert import_file(actor, space, folder(tmp_path, files))["episodes"] == counts(2)
    again = zipped({f"vault/{name}": content for name, content in files.items()})
    assert send(api, again)["episodes"] == counts(skipped=2)


@pytest.mark.parametrize("path", ["todo.md", "vault/todo.md"])
def test_an_edited_or_rewritten_note_is_updated(api, path):
    texts = ("Call Tom about the roof", "Call Tom about the roof on Monday", "Water lettuce daily")
    answers = [send(api, zipped({path: text})) for text in texts]
    assert [answer["episodes"] for answer in answers] == [counts(1), counts(updated=1), counts(updated=1)]
    assert [len(answer["warnings"]) for answer in answers] == [0, 0, 1]
    assert [text for _, text in turns(api)] == [texts[-1]]


def test_namesakes_from_two_folders_each_follow_their_own_file(api, actor, space, tmp_path):
    steps = [("a", "Call Tom"), ("b", "Water lettuce"), ("b", "Paint fences"), ("a", "Buy milk")]
    for project, text in steps:
        import_file(actor, space, folder(tmp_path / project / "docs", {"todo.md": text}))
    assert {text for _, text in turns(api)} == {"Paint fences", "Buy milk"}


def test_notes_without_a_file_name_do_not_replace_each_other(api):
    for text in ("Call Tom", "Water lettuce", "Paint fences"):
        assert send(api, text, format="markdown")["episodes"] == counts(1)


def test_a_forgotten_note_stays_away(api):
    send(api, BEES)
    api.post("forget", items=[row["id"] for row in api.list("episodes")])
    assert send(api, BEES)["episodes"] == counts(skipped=1)


def test_a_folder_of_transcripts_leaves_out_side_chains_and_notes(api, actor, space, tmp_path):
    files = {
        "shop/s.jsonl": lines(transcript("s", "Use tabs")),
        "shop/s/subagents/agent-1.jsonl": lines(transcript("s", "Search for tabs")),
        "shop/memory/MEMORY.md": "# Memory",
    }
    answer = import_file(actor, space, folder(tmp_path, files))
    assert turns(api) == [("user", "Use tabs")]
    assert "MEMORY.md" in answer["warnings"][0]
    assert (holds_conversations(tmp_path), holds_conversations(tmp_path / "shop/memory")) == (True, False)
    assert import_file(actor, space, tmp_path, format="markdown")["episodes"] == counts(1)


@pytest.mark.parametrize(
    ("files", "printed"),
    [
        ({"a.md": "Call Tom"}, "episodes: 1 created"),
        ({"a.md": "Call Tom", "state.yaml": "a: 1"}, "documents: 1 created"),
        ({"s.jsonl": lines(transcript("s", "Use tabs")), "sent.yaml": "a: 1"}, "sessions: 1 created"),
    ],
)
def test_the_command_tells_what_a_folder_holds(space, tmp_path, capsys, files, printed):
    import_.add_arguments(parser := argparse.ArgumentParser())
    import_._import(space, folder(tmp_path, files), parser.parse_args([str(tmp_path), "--space", "main"]))
    assert printed in capsys.readouterr().out
