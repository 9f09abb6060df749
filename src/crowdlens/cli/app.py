"""The root command and its two groups. The modules under ``commands`` register with them."""

from cyclopts import App, Parameter

app = App(
    name="crowdlens",
    help="Infer what a crowd did, or will do, from the little that is published.",
    help_format="plaintext",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
wordle = App(name="wordle", help="How players fare on a word, and how many report.")
votes = App(name="votes", help="Secret fan votes, who goes next, and other voting rules.")
app.command(wordle)
app.command(votes)
