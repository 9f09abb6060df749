"""The published count models. The networks are fitted to raw counts, as in their papers."""

from crowdlens.wordle.counts.scales import OnCounts, OnLogs
from crowdlens.wordle.timeseries.arima import Arima
from crowdlens.wordle.timeseries.holt_winters import HoltWinters
from crowdlens.wordle.timeseries.recurrent import ArimaLstm, Gru, Lstm


class HoltWintersCounts(OnLogs, HoltWinters):
    """Holt-Winters on the log count."""


class ArimaCounts(OnLogs, Arima):
    """ARIMA on the log count."""


class GruCounts(OnCounts, Gru):
    """A GRU on the count."""


class LstmCounts(OnCounts, Lstm):
    """An LSTM on the count."""


class ArimaLstmCounts(OnCounts, ArimaLstm):
    """The average of ARIMA and an LSTM, both on the count."""
