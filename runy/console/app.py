"""The console's screen: it keeps the widgets in step with the scene, and turns keys into actions."""

import asyncio
import signal
import time
import traceback
from functools import partial

from rich.text import Text
from textual import events
from textual.app import App, ComposeResult, SuspendNotSupported
from textual.binding import Binding
from textual.containers import Container, Horizontal, Vertical
from textual.widgets import Input

from runy.console import bars, errands
from runy.console.background import in_background
from runy.console.choices import Choice, choices_for, refusal
from runy.console.dialogs import Help, Menu
from runy.console.graph import Graph
from runy.console.ink import ACCENT, BOLD, BUSY, GOOD, QUIET, dotted, ink
from runy.console.journal import Journal
from runy.console.lines import Bar, Lines
from runy.console.outline import Outline
from runy.console.overview import Fields, overview_of, problems_of
from runy.console.scene import ROOT, Node, Scene
from runy.console.spec import SpecSheet, sides_of
from runy.console.usage import Usage

_POLL_SECONDS = 0.04
_MESSAGE_SECONDS = 4
_WIDE = 180
_KEY_NAMES = {"/": "slash", "?": "question_mark", "esc": "escape", "^f": "ctrl+f"}


class Console(App[None], inherit_bindings=False):
    CSS_PATH = "console.tcss"
    TITLE = "runy console"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    AUTO_FOCUS = "Outline, OptionList, #keys"
    BINDINGS = [
        *(Binding(str(number), f"tab('{tab}')") for number, tab in enumerate(bars.TABS, 1)),
        *(Binding(key, f"choose('{key}')") for key in "rsaeou"),
        Binding("m", "menu"),
        Binding("w", "workspace_journal"),
        Binding("p", "next_problem"),
        Binding("z", "zoom"),
        Binding("backspace", "return"),
        Binding("escape", "escape"),
        # With priority, or the letters that follow in the same burst would restart and stop things.
        Binding("slash", "ask", priority=True),
        Binding("ctrl+f", "ask(True)", priority=True),
        *(Binding(key, f"journal('{key}')") for key in "fWnN"),
        Binding("question_mark", "help"),
        Binding("ctrl+z", "suspend_process"),
        Binding("q", "quit"),
        Binding("ctrl+c", "quit", priority=True),
    ]

    def __init__(self, scene: Scene, selected: Node = ROOT) -> None:
        super().__init__(ansi_color=True)
        self.theme = "ansi-dark"
        self.animation_level = "none"
        self.scene = scene
        self.tab = bars.TABS[0]
        self.outline = Outline(scene)
        self._first = selected
        self._usage = Usage()
        self._overview, self._problems = Fields("overview"), Fields("problems")
        self._journal, self._spec, self._graph = Journal(scene), SpecSheet("spec"), Graph(scene)
        self._problems.can_focus = False
        self._panes: dict[str, Lines] = dict(
            zip(bars.TABS, (self._overview, self._journal, self._spec, self._graph), strict=True)
        )
        self._header, self._offer, self._footer = Bar("header"), Bar("offer"), Bar("footer")
        self._tabs, self._prompt_label = Bar("tabs", "─"), Bar("prompt-label")
        self._input = Input(compact=True, select_on_focus=False)
        self._input.cursor_blink = False
        self._prompt = Horizontal(self._prompt_label, self._input, id="prompt")
        self._prompt.display = self._searching = False
        self._shown = selected
        self._trail: list[tuple[Node, str]] = []
        self._under_way: list[str] = []
        self._message, self._message_ends = Text(), 0.0

    def compose(self) -> ComposeResult:
        yield self._header
        yield self._offer
        yield Container(
            self.outline, Vertical(self._tabs, self._problems, *self._panes.values(), id="detail"), id="body"
        )
        yield self._prompt
        yield self._footer

    def on_mount(self) -> None:
        if not self.is_headless:
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit)
        self.outline.select(self._first)
        self.scene.poll()
        self.action_redraw()
        self.run_worker(self._keep_up())

    def on_unmount(self) -> None:
        self.scene.close()

    def _fatal_error(self) -> None:
        # Textual's own report prints local variables, and those of a render hold the environment.
        self.panic(ink(traceback.format_exc()))

    async def _keep_up(self) -> None:
        second = 0
        while self.is_running:
            changed = self.scene.poll()
            if second != (second := int(time.monotonic())):
                in_sight = self.outline.in_sight()
                self.scene.look_again(in_sight)
                if second % 2:
                    self._usage.sample(
                        self.scene.board.rows(filter(self.scene.board.ids.__contains__, in_sight))
                    )
                changed = True
            if changed:
                self.action_redraw()
            if self.tab == "journal":
                self._journal.poll()
            await asyncio.sleep(_POLL_SECONDS)

    @property
    def node(self) -> Node:
        self.outline.catch_up()
        return self.outline.selected

    def action_redraw(self) -> None:
        scene, node = self.scene, self.node
        self.outline.update()
        if node != self._shown:
            self._shown = node
            for sheet in (self._overview, self._spec):
                sheet.scroll_to(y=0, animate=False)
        scene.wants_renders = False
        problems = problems_of(scene, ROOT) if (node, self.tab) == (ROOT, "journal") else []
        self._problems.show(problems)
        if self.tab == "overview":
            self._overview.show(overview_of(scene, node, self._usage))
        elif self.tab == "spec":
            self._spec.show(sides_of(scene, node))
        else:
            (self._journal if self.tab == "journal" else self._graph).show(node)
        offer = bars.offer(scene)
        self._offer.show(offer)
        self._offer.display, self._problems.display = bool(offer), bool(problems)
        self._lay_out()
        self._draw_bars(node)

    def _lay_out(self) -> None:
        for tab, pane in self._panes.items():
            pane.display = tab == self.tab
        wide, rows = self.size.width >= _WIDE, 1 + len(self.scene.namespaces) + len(self.scene.board.ids)
        self.set_class(wide, "-wide")
        self.outline.styles.height = "1fr" if wide else min(rows, max(3, self.size.height // 2 - 2))
        self._footer.display = not self._prompt.display

    def _draw_bars(self, node: Node) -> None:
        inside, filter = self._panes[self.tab].has_focus, self.outline.filter
        sought = ink(f" /{filter}", BUSY) if filter else Text()
        self._header.show(bars.title(self.scene), sought + " " + bars.problem_count(self.scene))
        strip = bars.tab_strip(self.tab, focused=inside)
        state = self._journal.state() if self.tab == "journal" else None
        room = (self._tabs.size.width or self.size.width) - strip.cell_len - 3
        names = (node.name, node.name.rpartition("/")[2], "")
        captions = (dotted(ink(name, BOLD), state) for name in names)
        caption = next((caption for caption in captions if caption.cell_len <= room), Text())
        self._tabs.show(strip, Text.assemble(" ", caption, " ", ("─", QUIET)) if caption else caption)
        always = bars.hints([("?", "help"), ("q", "quit")], self.size.width)
        if self._under_way:
            left = ink(f" {', '.join(self._under_way)} …", BUSY)
        elif time.monotonic() < self._message_ends:
            left = self._message
        else:
            left = bars.hints(self._hints(node, inside), self.size.width - always.cell_len)
        self._footer.show(left, always)

    def _hints(self, node: Node, inside: bool) -> list[tuple[str, str]]:
        keys = [(choice.key, choice.label) for choice in choices_for(self.scene, node) if choice.key]
        keys += [("m", "menu")] + ([] if inside else [("/", "filter")])
        own = []
        if self.tab == "journal":
            own = [("/" if inside else "^f", "search"), ("f", "follow"), ("W", "wrap")]
        elif self.tab == "graph":
            own = [("enter", "jump" if inside else "pick")]
        if inside:
            return [("esc", "back"), *own, *keys]
        return [*keys[:2], *own, *keys[2:], ("w", "workspace"), ("z", "zoom")]

    def _say(self, message: Text) -> None:
        self._message, self._message_ends = Text(" ") + message, time.monotonic() + _MESSAGE_SECONDS
        self.action_redraw()

    def on_outline_moved(self) -> None:
        if self.outline.selected != self._shown:
            self._message_ends = 0
        self.action_redraw()

    def on_resize(self, event: events.Resize) -> None:
        self.call_after_refresh(self.action_redraw)

    def on_descendant_focus(self) -> None:
        if self._prompt.display and self.focused is not self._input:
            self._prompt.display = False
        self.action_redraw()

    def on_graph_jumped(self, event: Graph.Jumped) -> None:
        self._visit(Node("resource", event.id), self.tab)

    def _visit(self, node: Node, tab: str) -> None:
        self._trail = [*self._trail[-100:], (self.node, self.tab)]
        self.outline.select(node)
        self.action_tab(tab)

    def action_return(self) -> None:
        if self._trail:
            node, tab = self._trail.pop()
            self.outline.select(node)
            self.action_tab(tab)

    def action_workspace_journal(self) -> None:
        if (self.node, self.tab) == (ROOT, "journal"):
            self.action_return()
        else:
            self._visit(ROOT, "journal")

    def action_next_problem(self) -> None:
        troubled = [id for id in self.scene.board.ids if id in self.scene.troubled]
        if troubled:
            after = troubled.index(self.node.name) + 1 if self.node.name in troubled else 0
            self._visit(Node("resource", troubled[after % len(troubled)]), "overview")
        elif self.scene.problems():
            self._visit(ROOT, "journal")
        else:
            self._say(ink("no problems", GOOD))

    def action_tab(self, tab: str) -> None:
        inside, self.tab = self._panes[self.tab].has_focus, tab
        self.action_redraw()
        if inside:
            self.action_focus_pane()

    def action_focus_pane(self) -> None:
        self.screen.set_focus(self._panes[self.tab])

    def action_zoom(self) -> None:
        self.outline.display = not self.outline.display
        self.screen.set_focus(self.outline if self.outline.display else self._panes[self.tab])

    def action_escape(self) -> None:
        self.clear_notifications()
        if self._prompt.display:
            self._take_input("")
            self._close_prompt()
        elif self.outline.has_focus:
            self._journal.highlight("")
            self.outline.set_filter("")
        else:
            self.outline.display = True
            self.screen.set_focus(self.outline)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "ask" or not (self._prompt.display or self.screen.is_modal)

    def action_ask(self, search: bool = False) -> None:
        self._searching = search or self.focused is self._journal
        if self._searching:
            self.action_tab("journal")
        else:
            self.outline.display = True
        self._prompt_label.show(ink(" search " if self._searching else " filter ", ACCENT + BOLD))
        self._prompt.display = True
        with self._input.prevent(Input.Changed):
            self._input.value = "" if self._searching else self.outline.filter
        self._input.action_end()
        self.screen.set_focus(self._input)

    def _take_input(self, text: str) -> None:
        (self._journal.highlight if self._searching else self.outline.set_filter)(text)

    def on_input_changed(self, event: Input.Changed) -> None:
        if self._prompt.display:
            self._take_input(event.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self._close_prompt()
        (self._journal.search if self._searching else self.outline.set_filter)(event.value)

    def _close_prompt(self) -> None:
        self.screen.set_focus(self._journal if self._searching else self.outline)
        self._prompt.display = False

    def action_journal(self, key: str) -> None:
        journal = self._journal
        if self.tab == "journal" and key in "nN":
            journal.next_match(-1 if key == "n" else 1)
        elif self.tab == "journal":
            (journal.toggle_follow if key == "f" else journal.toggle_wrap)()

    def action_press(self, key: str) -> None:
        self.simulate_key(_KEY_NAMES.get(key, key))

    def action_help(self) -> None:
        self.push_screen(Help())

    def action_menu(self) -> None:
        node = self.node
        if choices := choices_for(self.scene, node):
            self.push_screen(Menu(choices, self.outline.menu_corner), self._carry_out)

    def action_choose(self, key: str) -> None:
        choice = next((choice for choice in choices_for(self.scene, self.node) if choice.key == key), None)
        if choice is None:
            self._say(ink(refusal(self.scene, self.node, key), BUSY))
        self._carry_out(choice)

    def _carry_out(self, choice: Choice | None) -> None:
        root = self.scene.store.root
        if choice is None:
            return
        if choice.place:
            self._hand_over(errands.editor_command(root, choice.place), "the editor", "check $EDITOR")
        elif choice.means == "attach":
            self._hand_over(errands.runy_command(root, *choice.words), "attach", "is it still running?")
        elif choice.means == "open":
            self.run_worker(self._open(*choice.words))
        else:
            self.run_worker(self._run_runy(choice.words))

    async def _run_runy(self, words: tuple[str, ...]) -> None:
        line, command = " ".join(("runy", *words)), errands.runy_command(self.scene.store.root, *words)
        self._under_way.append(line)
        self.action_redraw()
        outcome = await in_background(partial(errands.run_unseen, command))
        self._under_way.remove(line)
        self._say(ink(f"✓ {line}", GOOD) if outcome.succeeded else ink(f"✗ {line}", BUSY))
        if outcome.message:
            message = ink("\n".join(outcome.message.splitlines()[:6])).plain
            self.notify(
                message, severity="information" if outcome.succeeded else "error", timeout=8, markup=False
            )

    async def _open(self, url: str) -> None:
        self._say(ink(f"opening {url}", GOOD))
        if not (await in_background(partial(errands.run_unseen, errands.browser_command(url)))).succeeded:
            self._say(ink(f"no browser opened {url}; set $BROWSER", BUSY))

    def _hand_over(self, command: list[str], name: str, advice: str) -> None:
        try:
            with self.suspend():
                outcome = errands.run_on_terminal(command)
        except SuspendNotSupported:
            self._say(ink(f"{name} needs a terminal", BUSY))
            return
        if not outcome.succeeded:
            self._say(ink(f"{name} failed with {outcome.message}; {advice}", BUSY))
