from tests.harness import BIN


def test_a_procfile_runs_under_runy_as_it_does_under_honcho(workspace, port, program):
    report = 'echo "$PORT|$GREETING|${MISSING:-default}|$(basename "$PWD")"'
    both = "until [ -s web.out ] && [ -s worker.out ]; do sleep 0.02; done"
    workspace.write(
        "".join(f"{name}: {report} > {name}.out; {both}\n" for name in ("web", "worker")), "Procfile"
    )
    workspace.write(f"PORT={port}\nGREETING='hello world'\n", ".env")
    workspace.shell([program("honcho", BIN), "start"], code=None, start_new_session=True)
    expected = [workspace.read(f"{name}.out") for name in ("web", "worker")]
    workspace.shell("rm *.out; runy import Procfile > runy.yaml && runy check && runy up --wait")
    assert workspace.read("web.out") == expected[0]
    # The worker's port is a hundred further on, where runy would step aside if it were taken.
    assert workspace.read("worker.out").partition("|")[2] == expected[1].partition("|")[2]


def test_a_process_compose_file_keeps_its_order_and_names_what_is_lost(workspace):
    workspace.write(
        """
        version: "0.5"
        environment: [SHARED=yes]
        processes:
          db:
            command: echo db >> order; touch ready; exec sleep 1000
            readiness_probe: {exec: {command: test -e ready}}
          migrate:
            command: echo migrate >> order
            depends_on: {db: {condition: process_healthy}}
          web:
            command: echo web $$SHARED >> order; exec sleep 1000
            log_location: web.log
            depends_on: {migrate: {condition: process_completed_successfully}}
        """,
        "process-compose.yaml",
    )
    assert "log_location" in workspace.shell("runy import process-compose.yaml > runy.yaml").stderr
    workspace.up("--wait")
    assert workspace.lines("order") == ["db", "migrate", "web yes"]


def test_a_missing_file_prints_no_document(workspace):
    done = workspace.runy("import", "Procfile", code=1)
    assert (done.stdout, "Procfile" in done.stderr) == ("", True)


def test_a_file_past_the_limit_is_refused(workspace):
    workspace.write("#" * (8 << 20) + "\nweb: true", "Procfile")
    assert "limit of 8 MiB" in workspace.runy("import", "Procfile", code=1).stderr
