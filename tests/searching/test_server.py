from pathlib import Path

import numpy as np
import pytest

from rawmsa_hooks import RawMsaError
from rawmsa_plugin import read_alignment, read_target, search
from rawmsa_plugin.msa.reading import limits
from rawmsa_plugin.msa.searching import tickets
from rawmsa_plugin.msa.searching.server import Server


def distinct(letters):
    return {row.tobytes() for row in letters if set(row.tobytes()) != {ord("-")}}


def test_a_search_merges_both_files_and_is_asked_once(server, alignment, caplog):
    found = search(alignment.sequence, msa_server=server.url)
    assert distinct(found.letters) == distinct(alignment.letters)
    assert f"sending sequences to {server.url}" in caplog.text
    assert all(agent.startswith("rawmsa-plugin/") for agent in server.agents)
    asked = server.requests
    np.testing.assert_array_equal(search(alignment.sequence, msa_server=server.url).letters, found.letters)
    assert server.requests == asked


def test_a_damaged_copy_is_fetched_again(server, alignment):
    search(alignment.sequence, msa_server=server.url)
    (kept,) = Path("cache/server").iterdir()
    kept.write_bytes(kept.read_bytes()[:-9])
    assert search(alignment.sequence, msa_server=server.url).depth > 50
    assert len(server.jobs) == 2


@pytest.mark.parametrize(
    "faults",
    [
        {"submit": [429, 429, {"status": "RATELIMIT"}]},
        {"submit": [500, "stall"], "poll": [503, "stall"]},
        {"poll": [{"id": "0", "status": "UNKNOWN"}]},
        {"download": ["cut", "cut quietly", 500]},
    ],
)
def test_passing_faults_are_outlasted(server, alignment, faults):
    server.faults |= faults
    assert search(alignment.sequence, msa_server=server.url).depth > 50
    assert not any(server.faults.values())


@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        ({"submit": [{"status": "MAINTENANCE"}]}, "maintenance"),
        ({"submit": [500] * 9}, "failed 5 times"),
        ({"submit": [404]}, "HTTP 404; check the address"),
        ({"submit": [302]}, "HTTP 302"),
        ({"submit": [b"<html>"]}, "does not answer as"),
        ({"submit": [{"id": "../0", "status": "COMPLETE"}] * 3}, "keeps losing"),
        ({"submit": [b" " * 100_000]}, "which is the limit"),
        ({"download": ["cut quietly"] * 9}, "cut short"),
    ],
)
def test_lasting_faults_are_named_and_nothing_is_kept(server, alignment, faults, cause):
    server.faults |= faults
    with pytest.raises(RawMsaError, match=cause):
        search(alignment.sequence, msa_server=server.url)
    assert not Path("cache").exists()


def test_pauses_grow_until_the_time_is_up(server, alignment, monkeypatch):
    pauses = []
    monkeypatch.setattr(tickets, "FIRST_PAUSE", 3)
    monkeypatch.setattr(tickets, "time", type("Clock", (), {"sleep": pauses.append, "monotonic": lambda: sum(pauses)}))
    server.faults["poll"] = [{"id": "0", "status": "PENDING"}] * 100
    (error,) = Server(server.url, 10).align([alignment.sequence])
    assert "after 10 minutes: the job was still pending" in str(error)
    assert pauses == sorted(pauses)
    assert 540 < sum(pauses) <= 600


def test_a_reply_for_another_query_is_refused(server, alignment):
    server.reply = server.archive(
        {"uniref.a3m": f">101\n{alignment.sequence[::-1]}\n>b\n{alignment.sequence}\n".encode()}
    )
    with pytest.raises(RawMsaError, match="no alignment of this sequence"):
        search(alignment.sequence, msa_server=server.url)


def test_no_path_of_a_reply_is_used_and_its_size_is_bounded(server, alignment, tmp_path, monkeypatch):
    own = f">101\n{alignment.sequence}\n".encode()
    server.reply = server.archive({"../uniref.a3m": own, "../planted": b"x" * 5000})
    assert search(alignment.sequence, msa_server=server.url).depth == 1
    assert not [*tmp_path.parent.rglob("planted")]
    monkeypatch.setattr(limits, "MAX_WHOLE_BYTES", 1000)
    with pytest.raises(RawMsaError, match="unpacks to over"):
        search(alignment.sequence[1:], msa_server=server.url)


def test_sequences_go_in_batches_and_one_bad_stops_no_other(rawmsa, server, alignment):
    parts = [alignment.sequence[k : k + 40] for k in range(25)]
    Path("q.fasta").write_text("".join(f">p{k}\n{each}\n" for k, each in enumerate([*parts, parts[0]])))
    server.refused = {parts[22]}
    done = rawmsa("search", "q.fasta", "-o", "out", "--msa-server", server.url)
    assert done.status == 1
    assert "p22: 127.0.0.1" in done.err
    assert [len(sequences) for _, sequences in server.jobs[:2]] == [20, 5]
    assert len([*Path("out").glob("*.a3m")]) == 25
    assert read_alignment("out/p24.a3m").sequence == parts[24]


def test_a_failed_server_is_asked_nothing_more(rawmsa, server, alignment):
    Path("q.fasta").write_text("".join(f">p{k}\n{alignment.sequence[k : k + 40]}\n" for k in range(45)))
    server.faults["submit"] = [{"status": "MAINTENANCE"}]
    assert rawmsa("search", "q.fasta", "-o", "out", "--msa-server", server.url).err.count("maintenance") == 45
    assert server.requests == 1


def test_a_complex_is_paired(rawmsa, server, alignment):
    first, second = alignment.sequence[16:74], alignment.sequence[76:144]
    assert rawmsa("search", f"{first}:{second}:{first}", "-o", "x.a3m", "--msa-server", server.url).status == 0
    target = read_target("x.a3m")
    assert (target.chain_lengths, target.copies) == ((58, 68), (2, 1))
    assert distinct(target.paired_letters()) <= distinct(alignment.letters[:50, np.r_[16:74, 76:144]])
    assert len(target.pairing) > 40
    assert distinct(target.chains[1].letters) == distinct(alignment.letters[:, 76:144])


def test_psipred_can_ask_the_server(rawmsa, server, alignment):
    Path("q.fasta").write_text(f">q\n{alignment.sequence}\n")
    assert "too shallow" not in rawmsa("psipred", "q.fasta", "--msa-server", server.url).err
    assert Path("q.ss2").exists()


@pytest.mark.parametrize("address", ["q.fasta", "file:///etc", "http://user:secret@127.0.0.1"])
def test_what_is_no_address_is_refused(rawmsa, address, capsys):
    with pytest.raises(SystemExit, match="2"):
        rawmsa("run", "--msa-server", address, "-o", "out")
    assert "put --msa-server after the inputs" in capsys.readouterr().err
