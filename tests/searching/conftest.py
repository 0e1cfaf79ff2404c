"""A stand-in for ColabFold's MMseqs2 server, on this machine's loopback."""

import io
import json
import tarfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import pytest

from rawmsa_plugin.msa.searching import tickets


def archive(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


class StandIn(ThreadingHTTPServer):
    """Knows the hits of any stretch of one alignment. Each of `faults` spoils the next request of its kind."""

    def __init__(self, alignment):
        super().__init__(("127.0.0.1", 0), Handler)
        self.alignment, self.url = alignment, f"http://127.0.0.1:{self.server_port}"
        self.jobs, self.polled, self.agents, self.requests = [], set(), set(), 0
        self.faults = {"submit": [], "poll": [], "download": []}
        self.refused, self.reply = set(), None

    def block(self, number, sequence, rows):
        start = self.alignment.sequence.find(sequence)
        letters = self.alignment.letters[rows, start : start + len(sequence)] if start >= 0 else []
        hits = "".join(f">UniRef100_{k}\t99\t0.5\n{row.tobytes().decode()}\n" for k, row in enumerate(letters))
        return f">{number}\n{sequence}\n{hits}\0".encode()

    def files(self, mode, sequences):
        rows = {"pair.a3m": slice(1, 50)}
        if mode == "env":
            rows = {"uniref.a3m": slice(1, 40), "bfd.mgnify30.metaeuk30.smag30.a3m": slice(30, None)}
        numbered = list(enumerate(sequences, 101))[::-1]  # the real server's order is arbitrary too
        return {name: b"".join(self.block(*each, own) for each in numbered) for name, own in rows.items()}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        if not self.spoilt("submit"):
            lines, (mode,) = form["q"][0].split(), form["mode"]
            assert lines[::2] == [f">{101 + k}" for k in range(len(lines) // 2)]
            assert (self.path, mode) in (("/ticket/msa", "env"), ("/ticket/pair", "pairgreedy"))
            self.server.jobs.append((mode, lines[1::2]))
            self.answer({"id": str(len(self.server.jobs) - 1), "status": "PENDING"})

    def do_GET(self):
        server, ticket = self.server, self.path.rpartition("/")[2]
        mode, sequences = server.jobs[int(ticket)]
        if self.path.startswith("/result/download/"):
            content = server.reply or archive(server.files(mode, sequences))
            if not self.spoilt("download", content):
                self.answer(content)
        elif not self.spoilt("poll"):
            ended = "ERROR" if server.refused & set(sequences) else "COMPLETE"
            self.answer({"id": ticket, "status": ended if ticket in server.polled else "RUNNING"})
            server.polled.add(ticket)

    def spoilt(self, kind, content=b""):
        self.server.requests += 1
        self.server.agents.add(self.headers["User-Agent"])
        fault = self.server.faults[kind].pop(0) if self.server.faults[kind] else None
        if fault == "stall":
            time.sleep(3 * tickets.SILENCE)
        elif fault == "cut":
            self.answer(content[:-20], length=len(content))
        elif fault == "cut quietly":
            self.answer(content[:-6])
        elif isinstance(fault, int):
            self.answer({"status": "RATELIMIT"}, fault)
        elif fault:
            self.answer(fault)
        return fault is not None

    def answer(self, content, code=200, length=None):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(code)
        self.send_header("Content-Length", str(length or len(content)))
        self.send_header("Location", f"{self.server.url}/elsewhere/0")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(alignment, monkeypatch):
    monkeypatch.setattr(tickets, "FIRST_PAUSE", 0.001)
    monkeypatch.setattr(tickets, "SILENCE", 0.5)
    with StandIn(alignment) as running:
        running.archive = archive
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RAWMSA_DATABASE", raising=False)
    monkeypatch.setenv("RAWMSA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def database(root):
    return root / "tests" / "reading" / "programs" / "sequences.fasta"
