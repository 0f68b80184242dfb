# A site, and with `runy ns on review` a second branch of it beside the first. Copy this folder into a
# repository of its own first: review.runy.yaml adds a branch and a worktree to the one that it is in.
#
#   git init && git add . && git commit -m Start
#   runy up --wait
#   runy ns on review && runy wait
#   runy ls                                      # both checkouts, each with its port
#   runy down                                    # stops both
kind: port
name: web
spec: {preferred: 8040}
---
kind: process
name: web
spec:
  cmd: python3 -m http.server --bind 127.0.0.1 --directory site ${ port.web.status.value }
  health: {tcp: "${ port.web.status.value }"}
