"""The one visual style. Colours are Okabe and Ito's, which colour-blind readers can tell apart."""

from typing import Any

BLUE, ORANGE, GREEN, RED, PINK, SKY = PALETTE = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#d55e00",
    "#cc79a7",
    "#56b4e9",
)
INK, GREY, LIGHT_GREY = "#1f2933", "#7b8794", "#e4e7eb"
SHAPES = ("circle", "square", "triangle-up", "diamond", "cross", "triangle-down")
"""A redundant encoding of each colour, for greyscale printing."""

WIDTH, HEIGHT = 640, 260
FACET_COLUMNS = 4
"""The number of facets in a full-width row."""

CONFIG: dict[str, Any] = {
    "font": "Helvetica, Arial, 'Liberation Sans', sans-serif",
    "background": "white",
    "view": {"stroke": None, "continuousHeight": HEIGHT},
    "mark": {"color": BLUE},
    "point": {"filled": True, "size": 55, "opacity": 1},
    "line": {"strokeWidth": 2},
    "text": {"color": INK, "fontSize": 11},
    "range": {"category": list(PALETTE), "symbol": list(SHAPES)},
    "axis": {
        "domainColor": GREY,
        "tickColor": GREY,
        "gridColor": LIGHT_GREY,
        "labelColor": INK,
        "labelFontSize": 11,
        "labelSeparation": 6,
        "labelLimit": 0,
        "titleColor": INK,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titlePadding": 8,
    },
    "axisX": {"labelAngle": 0, "labelOverlap": True},
    "axisQuantitative": {"tickCount": 6},
    "axisTemporal": {"grid": False, "tickCount": 6},
    "legend": {
        "orient": "top",
        "offset": 8,
        "labelColor": INK,
        "labelFontSize": 11,
        "labelLimit": 0,
        "titleColor": INK,
        "titleFontSize": 11,
        "titleFontWeight": "normal",
        "titleLimit": 0,
        "symbolOpacity": 1,
        "gradientLength": 160,
        "gradientThickness": 10,
    },
    "header": {"labelColor": INK, "labelFontSize": 11, "labelFontWeight": "bold"},
    "title": {
        "anchor": "start",
        "frame": "bounds",
        "color": INK,
        "fontSize": 15,
        "offset": 12,
        "subtitleColor": "#52606d",
        "subtitleFontSize": 12,
        "subtitlePadding": 6,
    },
}
