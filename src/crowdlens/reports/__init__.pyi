from .demonstration import demo as demo
from .document import Report as Report
from .reproduction import reproduce as reproduce
from .votes import votes_report as votes_report
from .wordle import wordle_report as wordle_report
