.PHONY: dev test stop

dev:
	runy up --wait
	@runy get port.web.status.url

# Uses the stack of `make dev` if that is up. Otherwise, as in CI, it starts and stops what it needs.
test:
	runy run test

stop:
	runy down
