kind: worktree
name: review
spec:
  path: ../${ workspace.name }-review
  branch: review     # name another, and the worktree switches to it
---
# The worktree is a workspace of its own, so the branch runs as its own runy.yaml says.
kind: process
name: stack
spec:
  cmd: runy up --foreground
  cwd: ${ worktree.review.status.path }
  health: {cmd: runy wait --timeout 1s}
  # Time for all of its processes to stop, one after another.
  stop: {timeout: 1m}
