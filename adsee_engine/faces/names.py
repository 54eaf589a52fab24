"""The names of what is measured on a face, which are also the directions that an edit can take."""

# Positive is: a wider smile, wider eyes, higher brows, chin up, turned to the viewer's right,
# looking up, looking to the viewer's right, and more evenly lit.
SHAPE_MEASURES = ("smile", "eyes", "brow", "pitch", "yaw")
MEASURES = (*SHAPE_MEASURES, "gaze", "gaze_side", "light")
SEFA_DIRECTIONS = tuple(f"sefa{rank}" for rank in range(1, 21))
