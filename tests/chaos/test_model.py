"""The pure plan and lifecycle, wired together as the pass and a keeper wire them, under random events.

The model stands in for the world: files are variables, the tree is a count, and any wake-up may be lost.
"""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from runy.kinds.interface import Watched
from runy.reconcile.keepers import reflects
from runy.reconcile.plan import Decision, Desired, Facts, applied_after, plan
from runy.store.resource import FIRST_STATUS, LIVE_STATES, blank_applied
from runy.supervise import lifecycle
from runy.supervise.due import order_for, should_start
from runy.supervise.lifecycle import Effect, Event, Phase


class ModelKeeper:
    def __init__(self, world):
        self.world = world
        self.status = dict(world.status or FIRST_STATUS)
        self.phase = Phase(self.status["state"]) if self.status["state"] in lifecycle.FINAL else Phase.STOPPED
        self.applied = None
        self.asked = False
        self.code = None

    def look(self):
        before, self.applied = self.applied, self.world.applied
        if self.applied != before and (event := order_for(before, self.applied, self.phase, self.status)):
            self.handle(event)
        self.publish()

    def handle(self, event):
        self.phase, effects = lifecycle.step(self.phase, event)
        for effect in effects:
            if effect is Effect.SPAWN:
                self.world.spawn(self.applied)
                self.asked = False
                self.status.update(generation=self.applied["generation"], exit_code=None)
            elif effect is Effect.ASK:
                self.asked = True
            elif effect is Effect.RECORD:
                assert not self.asked, "a run that runy ended has no exit code"
                self.status["exit_code"] = self.code
        self.publish()

    def child_exits(self, code):
        self.code = code
        self.handle(lifecycle.verdict(self.world.running["spec"].get("restart", "never"), code, 1, None))

    def publish(self):
        self.status["state"] = lifecycle.published_state(self.phase)
        if self.phase is Phase.STOPPED:
            self.status.update(generation=self.applied["generation"], exit_code=None)
        self.world.status = dict(self.status)


class OneProcess(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.spec = {"cmd": "0", "env": {}}
        self.task = False
        self.resolved = True
        self.files = 0
        self.wish = None
        self.applied = self.status = self.keeper = self.running = None
        self.child = self.leftovers = False
        self.ran_on_files = None
        self.decision = None

    def spawn(self, applied):
        assert not self.child and not self.leftovers, "two trees for one id"
        self.child = self.leftovers = True
        self.running, self.ran_on_files = applied, self.files

    @rule(key=st.sampled_from(["cmd", "journal", "restart_on"]), value=st.integers(0, 2))
    def edit(self, key, value):
        self.spec = {**self.spec, key: str(value)}

    @rule(policy=st.sampled_from(["always", "on-failure", None]), task=st.booleans(), autostart=st.booleans())
    def edit_manner(self, policy, task, autostart):
        self.spec = {key: value for key, value in self.spec.items() if key != "restart"}
        self.spec |= {"autostart": autostart} | ({"restart": policy} if policy else {})
        self.task = task

    @rule()
    def save_a_watched_file(self):
        self.files += 1

    @rule()
    def needs_flip(self):
        self.resolved = not self.resolved

    @precondition(lambda self: self.applied)
    @rule(wish=st.sampled_from(["restart", "stop", "ensure", "retry", "again"]), lost=st.booleans())
    def signal(self, wish, lost):
        self.wish = wish
        self.reconcile(lost)

    @rule(lost=st.booleans())
    def reconcile(self, lost):
        desired = Desired(self.spec, "/", self.task, {}, {})
        watched = Watched(str(self.files), str(self.files), (), 0, False)
        condition = "Resolved" if self.resolved else "Pending"
        facts = Facts(condition, desired, self.applied, self.status, self.wish, watched)
        decision, before, wish, self.wish = plan(facts), self.applied, self.wish, None
        self.decision = decision
        if decision.verb != "nothing":
            self.applied = applied_after(facts, decision, before or blank_applied("default/process/p"))
        if before and self.applied["generation"] != before["generation"]:
            assert self.resolved or wish == "restart", "a new run while Pending"
            edited = any(before["spec"].get(key) != self.spec.get(key) for key in ("cmd", "restart"))
            undone = before["hold"] == "stopped" and not edited and wish in (None, "retry")
            assert not undone, "a trigger undid a stop"
        if self.applied and not lost:
            self.wake_or_start_keeper()

    def wake_or_start_keeper(self):
        if self.keeper is None:
            live = self.status and self.status["state"] in LIVE_STATES
            if should_start(self.applied, self.status) or live or self.leftovers:
                self.child = self.leftovers = False
                self.keeper = ModelKeeper(self)
            elif not reflects(self.applied, self.status):
                held = {
                    "generation": self.applied["generation"],
                    "state": self.applied["hold"],
                    "exit_code": None,
                }
                self.status = (self.status or FIRST_STATUS) | held
        if self.keeper:
            self.keeper.look()

    @precondition(lambda self: self.child)
    @rule(code=st.sampled_from([0, 1]))
    def child_exits(self, code):
        self.child = False
        if self.keeper:
            self.keeper.child_exits(code)

    @precondition(lambda self: self.leftovers and not self.child)
    @rule()
    def tree_clears(self):
        self.leftovers = False
        if self.keeper:
            self.keeper.handle(Event.CLEARED)

    @precondition(lambda self: self.keeper)
    @rule()
    def timer_fires(self):
        self.keeper.handle(Event.TIMER)

    @precondition(lambda self: self.keeper and self.keeper.phase in lifecycle.FINAL)
    @rule()
    def keeper_leaves(self):
        assert not self.child and not self.leftovers, "a keeper left an orphan"
        changed, self.keeper = self.keeper.applied != self.applied, None
        if changed:
            self.wake_or_start_keeper()

    @precondition(lambda self: self.keeper)
    @rule()
    def keeper_is_killed(self):
        self.keeper = None

    @invariant()
    def a_keeper_reports_no_generation_that_was_not_applied(self):
        assert self.status is None or self.status["generation"] <= self.applied["generation"]

    def teardown(self):
        """Left alone, it comes to rest on the last spec and the last files."""
        self.resolved = True
        for _ in range(6):
            self.reconcile(lost=False)
            keeper = self.keeper
            if keeper and self.child and (keeper.asked or self.decision.due):
                self.child_exits(0)
            if keeper and self.leftovers and not self.child:
                self.tree_clears()
            if keeper and keeper.phase is Phase.BACKOFF:
                self.timer_fires()
            if keeper and keeper.phase in lifecycle.FINAL:
                self.keeper_leaves()
        self.reconcile(lost=False)
        assert self.decision == Decision("update")
        assert reflects(self.applied, self.status)
        assert self.applied["spec"] == self.spec
        assert self.child == (self.status["state"] == "running")
        if self.applied["hold"]:
            assert not self.child and not self.leftovers
        else:
            assert self.running["generation"] == self.applied["generation"]
            assert (self.running["spec"]["cmd"], self.ran_on_files) == (self.spec["cmd"], self.files)


TestOneProcess = OneProcess.TestCase
TestOneProcess.settings = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=400,
    stateful_step_count=30,
    suppress_health_check=list(HealthCheck),
)
