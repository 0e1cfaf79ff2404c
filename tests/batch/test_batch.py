import csv
import json
import subprocess
import sys
import threading
import time
from dataclasses import replace

import psutil
import pytest
from distributed import LocalCluster

from rawmsa_plugin import load_prediction
from rawmsa_plugin.batch import local
from rawmsa_plugin.batch.jobs import make_jobs


@pytest.fixture
def inputs(short_file, tmp_path):
    def folder(count):
        (tmp_path / "in").mkdir()
        for number in range(count):
            (tmp_path / "in" / f"p{number}.a3m").write_text(short_file.read_text().replace(">s0\n", f">q{number}\n"))
        return tmp_path / "in"

    return folder


def results(folder):
    return list(csv.DictReader((folder / "results.tsv").read_text().splitlines(), delimiter="\t"))


def wait_for_files(folder, count):
    deadline = time.monotonic() + 120
    while len(list(folder.glob(".rawmsa/*.json"))) < count:
        assert time.monotonic() < deadline
        time.sleep(0.02)


def assert_whole(folder, count):
    assert [load_prediction(folder / f"p{n}.npz").name for n in range(count)] == [f"q{n}" for n in range(count)]
    assert {row["status"] for row in results(folder)} <= {"done", "kept"}


def test_names_never_clash():
    sources = [
        "a/x.a3m",
        "b/x.a3m.gz",
        "X.sto",
        "x-2.a3m",
        "x.chain1.a3m",
        "x.casp14.a3m",
        "NP_1.2",
        "v1.0.b-c.fa",
        "a/x.a3m",
    ]
    names = [job.name for job in make_jobs(sources, [".rr", ".casp14.rr"])]
    assert names == ["x", "x-3", "X-4", "x-2", "x.chain1-2", "x.casp14-2", "NP_1.2", "v1.0.b-c"]


def test_a_failure_is_reported_and_stops_nothing(rawmsa, inputs, tmp_path):
    folder = inputs(2)
    (folder / "=bad.a3m").write_text(">a\nACGTACGTACGT\n")
    done = rawmsa("predict", folder, tmp_path / "absent.a3m", "-o", tmp_path / "out", "--only", "ss")
    assert done.status == 1
    assert "looks like DNA" in done.err
    expected = [("'=bad", "failed"), ("p0", "done"), ("p1", "done"), ("absent", "failed")]
    assert [(row["name"], row["status"]) for row in results(tmp_path / "out")] == expected


def test_a_second_run_redoes_only_what_is_stale_or_damaged(rawmsa, inputs, tmp_path):
    folder, out = inputs(5), tmp_path / "out"
    (tmp_path / "list").write_text("".join(f'"{path}"\r\n\r\n' for path in sorted(folder.iterdir())), "utf-8-sig")

    def statuses(*options):
        done = rawmsa("predict", "--list", tmp_path / "list", "-o", out, "--only", "ss", "--json", *options)
        return [each["status"] for each in json.loads(done.out)["results"]]

    statuses()
    (folder / "p1.a3m").write_text(">q\nMKVLH\n")
    (out / "p2.npz").write_bytes(b"cut")
    (out / "p3.ss2").unlink()
    (out / ".rawmsa" / "p4.json").write_text("{")
    assert statuses() == ["kept", "done", "done", "done", "done"]
    assert statuses() == ["kept"] * 5
    assert statuses("--force") == statuses("--max-rows", 3) == ["done"] * 5


def test_a_killed_run_leaves_no_process_and_resumes(rawmsa, inputs, tmp_path):
    arguments = ["predict", str(inputs(24)), "-o", str(tmp_path / "out"), "--device", "cpu"]
    process = psutil.Popen(
        [sys.executable, "-m", "rawmsa_plugin", *arguments, "--threads", "2"], stderr=subprocess.DEVNULL
    )
    wait_for_files(tmp_path / "out", 3)
    children = process.children()
    process.kill()
    process.wait()
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in psutil.wait_procs(children, 3)[1])
    summary = json.loads(rawmsa(*arguments, "--json").out)
    assert summary["kept"] >= 3
    assert summary["done"] >= 1
    assert_whole(tmp_path / "out", 24)


def test_a_killed_local_worker_loses_nothing(inputs, tmp_path):
    command = [
        sys.executable,
        "-m",
        "rawmsa_plugin",
        "predict",
        inputs(16),
        "-o",
        tmp_path / "out",
        "--threads",
        "2",
        "--device",
        "cpu",
    ]
    process = psutil.Popen(command, stderr=subprocess.DEVNULL)
    wait_for_files(tmp_path / "out", 2)
    max(process.children(), key=lambda each: each.memory_info().rss).kill()
    assert process.wait(120) == 0
    assert_whole(tmp_path / "out", 16)


def test_every_gpu_is_fed_by_threads_of_its_own(rawmsa, inputs, tmp_path, monkeypatch):
    threads_of, all_started, do_job = {}, threading.Barrier(6), local.do_job

    def on_the_cpu(job, task):
        seen = threads_of.setdefault(task.choices.device, set())
        if threading.get_ident() not in seen:
            seen.add(threading.get_ident())
            all_started.wait(60)
        return do_job(job, replace(task, choices=replace(task.choices, device="cpu")))

    monkeypatch.setattr(local, "local_gpus", lambda name: ["cuda:0", "cuda:1"])
    monkeypatch.setattr(local, "limit_threads", lambda threads: None)
    monkeypatch.setattr(local, "do_job", on_the_cpu)
    assert rawmsa("predict", inputs(14), "-o", tmp_path / "out", "--only", "ss").status == 0
    assert {gpu: len(threads) for gpu, threads in threads_of.items()} == {"cuda:0": 3, "cuda:1": 3}
    assert not threads_of["cuda:0"] & threads_of["cuda:1"]
    assert_whole(tmp_path / "out", 14)


def test_a_killed_dask_worker_loses_nothing(rawmsa, inputs, tmp_path):
    out = tmp_path / "out"
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        victim = psutil.Process(cluster.workers[0].pid)
        killer = threading.Thread(target=lambda: (wait_for_files(out, 4), victim.kill()))
        killer.start()
        done = rawmsa("predict", inputs(24), "-o", out, "--scheduler", cluster.scheduler_address)
        killer.join()
        assert not victim.is_running()
    assert done.status == 0
    assert_whole(out, 24)
