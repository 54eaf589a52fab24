"""One palette for every chart: Okabe and Ito's, which colour-blind people can tell apart."""

BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
VERMILION = "#D55E00"
SKY = "#56B4E9"
PURPLE = "#CC79A7"
GREY = "#8A919C"

SERIES = (BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE)
CONTROL, EDITED = BLUE, ORANGE
BETTER, WORSE = BLUE, VERMILION

THEME = {
    "theme.light.primaryColor": BLUE,
    "theme.dark.primaryColor": "#1F87C4",
    "theme.baseFontSize": 15,
    "theme.headingFontSizes": ["1.9rem", "1.4rem", "1.15rem"],
    "theme.metricValueFontSize": "1.7rem",
    "theme.chartCategoricalColors": list(SERIES),
}
