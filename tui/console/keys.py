"""Lists the console's keys. The app's bindings, the help and the command palette all come from this table."""

from textual.binding import Binding

CHAPTER_KEYS = "1234567890"
ALL_ROWS = 1_000_000
"""More rows than any list has."""

CURSOR_BINDINGS = [
    Binding("down,j", "move(1)", "next row", key_display="↓ j"),
    Binding("up,k", "move(-1)", "previous row", key_display="↑ k"),
    Binding("pagedown,ctrl+d,ctrl+f", "move_pages(1)", "page down", key_display="pgdn ^d"),
    Binding("pageup,ctrl+u,ctrl+b", "move_pages(-1)", "page up", key_display="pgup ^u"),
    Binding("home,g", f"move(-{ALL_ROWS})", "first row"),
    Binding("end,G", f"move({ALL_ROWS})", "last row"),
]
"""Pages and dialogs share these."""
SECTIONS = {
    "Move": [
        *CURSOR_BINDINGS,
        Binding("tab", "screen.next_pane(1)", "next pane"),
        Binding("shift+tab", "screen.next_pane(-1)", "previous pane"),
        Binding("escape", "back", "back, or clear a filter", key_display="esc"),
    ],
    "Look": [
        Binding("enter", "open", "detail of the row"),
        Binding("u", "unfold", "unfold or fold a storyline"),
        Binding("/", "search", "search topics and posts"),
        Binding("P", "list_posts", "all posts of the row"),
        Binding("b", "brief", "brief: what has happened"),
        Binding("w", "pick_group", "who cares: the groups"),
        Binding("R", "rings", "rings: who acts together"),
        Binding("c", "compare", "compare rankings"),
        Binding("x", "numbers", "numbers: ε, rp and icf"),
        Binding("a", "messages", "alerts and messages"),
        Binding("y", "copy_link", "copy the link"),
        Binding("e", "export", "export to a file"),
    ],
    "Time": [
        Binding("space", "pause", "pause or resume"),
        Binding("f", "freeze", "freeze the view"),
        Binding("+,=", "change_speed(1)", "faster", key_display="+"),
        Binding("-,_", "change_speed(-1)", "slower", key_display="-"),
        Binding("left,h", "step(-1)", "step back", key_display="← h"),
        Binding("right,l", "step(1)", "step forward", key_display="→ l"),
        Binding("H,shift+left", "step(-10)", "ten steps back", key_display="H"),
        Binding("L,shift+right", "step(10)", "ten steps forward", key_display="L"),
        Binding("[", "jump(-1)", "last break-out or chapter"),
        Binding("]", "jump(1)", "next break-out or chapter"),
        Binding("t", "ask_time", "go to a time"),
        Binding("n", "now", "back to now"),
    ],
    "Control": [
        Binding("r", "rank", "topics, next ranking"),
        Binding("o", "tune", "tune ε, ξ and attributes"),
        Binding("p", "pin", "pin or unpin the row"),
        Binding("m", "mute", "mute the row or account"),
        Binding("M", "list_mutes", "list and undo mutes"),
        Binding("T", "set_theme", "next theme"),
        Binding(":,ctrl+p", "list_commands", "command palette"),
        Binding("?,f1", "help", "help"),
        Binding("ctrl+l", "repaint", "repaint the screen"),
        Binding("ctrl+z", "suspend_process", "suspend"),
        Binding("q,ctrl+c,ctrl+q", "quit", "quit", key_display="q ^c"),
    ],
}
BINDINGS = [
    *(binding for section in SECTIONS.values() for binding in section),
    *(Binding(key, f"open_chapter({index})") for index, key in enumerate(CHAPTER_KEYS)),
]


def key_label(binding: Binding) -> str:
    """Return a binding's main keys, as the help and the command palette show them."""
    return binding.key_display or binding.key.replace(",", " ").replace("ctrl+", "^")
