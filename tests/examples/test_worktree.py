"""The worktree example: a second branch, served beside the first."""

from tests.examples.test_examples import copy
from tests.harness import descendants, eventually


def test_a_second_branch_is_served_beside_the_first_switched_and_stopped_with_it(workspaces, port, program):
    curl, _ = program("curl"), program("git")

    def page(checkout):
        return checkout.shell([curl, "-fsS", "--noproxy", "*", checkout.status("port/web")["url"]]).stdout

    main, review = workspaces("site"), workspaces("site-review")
    review.root.rmdir()
    copy("worktree", main).edit("8040", str(port)).git("init", "-q")
    for branch in ("review", "fix", "trunk"):
        main.git("switch", "-qc", branch)
        main.write(branch, "site/index.html").git("add", ".")
        main.git("commit", "-qm", branch)

    main.up("--wait").runy("ns", "on", "review")
    main.settle()
    assert (page(main), page(review)) == ("trunk", "review")
    assert main.git("status", "--porcelain") == ""
    assert len(main.git("worktree", "list").splitlines()) == 2

    main.edit("branch: review", "branch: fix", "review.runy.yaml").settle()
    assert (page(main), page(review)) == ("trunk", "fix")

    main.runy("down")
    eventually(lambda: not descendants())
    assert review.read("site/index.html") == "fix"
