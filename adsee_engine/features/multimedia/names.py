"""Each multimedia feature, in the order of the vector. docs/methods/multimedia.md defines them."""

from dataclasses import dataclass

RICH_MEDIA = "Rich media"

_LABELS = {
    "Brightness": {
        "luma_mean": "Average brightness",
        "luma_sd": "Spread of brightness",
        "luma_max": "Brightest point",
        "luma_min": "Darkest point",
        "lightness_mean": "Average lightness",
        "lightness_sd": "Spread of lightness",
        "lightness_max": "Highest lightness",
        "lightness_min": "Lowest lightness",
        "contrast": "Contrast",
    },
    "Colour": {
        "saturation_mean": "Average saturation",
        "saturation_sd": "Spread of saturation",
        "saturation_max": "Highest saturation",
        "saturation_min": "Lowest saturation",
        "colourfulness": "Colourfulness",
        "naturalness": "Naturalness of colours",
        "harmony_best": "Clash with the best colour scheme",
        "harmony_second": "Clash with the second-best colour scheme",
        "hue_count": "Number of hues",
        "hue_contrast": "Contrast of hues",
        "hue_spread": "Spread of hues",
    },
    "Texture": {
        "sharpness": "Sharpness",
        "texture_coarseness": "Coarseness of texture",
        "texture_contrast": "Contrast of texture",
        "texture_directionality": "Directionality of texture",
        "interest_points": "Interest points",
    },
    "Simplicity": {
        "grey_range": "Range of greys",
        "grey_levels": "Number of greys",
        "grey_sd": "Spread of greys",
        "rgb_colours": "Number of colours",
        "rgb_dominant_share": "Share of the main colour",
        "hsv_colours": "Number of colours (HSV)",
        "hsv_dominant_share": "Share of the main colour (HSV)",
    },
    "Segments": {
        "segment_count": "Number of segments",
        "segment_size_contrast": "Contrast of segment sizes",
        "largest_segment_share": "Share of the largest segment",
        "largest_segment_hue_rank": "Rank of the largest segment's hue",
        "second_segment_share": "Share of the second segment",
        "second_segment_hue_rank": "Rank of the second segment's hue",
        "largest_segment_image_hues": "The picture's hues in the largest segment",
        "largest_segment_hue_count": "Hues in the largest segment",
        "segment_hue_count_max": "Most hues in one segment",
        "segment_hue_count_contrast": "Contrast of segments' hue counts",
        "largest_segment_hue_contrast": "Contrast of hues in the largest segment",
        "segment_hue_contrast_sd": "Spread of segments' hue contrasts",
        "largest_segment_harmony_best": "Largest segment's clash with its best scheme",
        "largest_segment_harmony_best_two": "Largest segment's clash with its best two schemes",
        "largest_segment_lightness": "Lightness of the largest segment",
        "segment_lightness_sd": "Spread of segments' lightness",
        "segment_lightness_contrast": "Contrast of segments' lightness",
    },
    "Attention": {
        "background_share": "Share of background",
        "background_parts": "Separate parts of the background",
        "largest_background_share": "Share of the largest background part",
        "salient_parts": "Eye-catching areas",
        "largest_salient_share": "Share of the largest eye-catching area",
        "largest_salient_weight": "Pull of the largest eye-catching area",
        "salient_scatter": "Scatter of eye-catching areas",
        "salient_centre_distance": "Eye-catching areas' distance from the centre",
    },
    "Lettering": {
        "ocr_characters": "Characters in the picture",
        "ocr_words": "Words in the picture",
    },
    "Faces": {
        "frontal_faces": "Frontal faces",
        "frontal_face_share": "Share of frontal faces",
        "profile_faces": "Faces in profile",
        "profile_face_share": "Share of faces in profile",
    },
    RICH_MEDIA: {
        "clips": "Clips",
        "shapes": "Shapes",
        "fonts": "Fonts",
        "frames": "Frames",
        "buttons": "Buttons",
        "images": "Embedded pictures",
        "seconds": "Length in seconds",
        "audio": "Sound",
        "text_characters": "Characters in text elements",
        "text_words": "Words in text elements",
        "keywords": "Calls to action in text elements",
    },
}


@dataclass(frozen=True)
class Feature:
    name: str
    label: str
    group: str

    def written(self, value: float) -> str:
        if self.name.endswith("_share"):
            return f"{value:.0%}" if value >= 0.1 or not value else f"{value:.1%}"
        return f"{value:,.0f}" if value >= 100 else f"{round(float(value), 4):.3g}"

    def written_range(self, least: float, most: float) -> str:
        return " to ".join(dict.fromkeys(map(self.written, (least, most))))


FEATURES = tuple(
    Feature(name, label, group)
    for group, labels in _LABELS.items()
    for name, label in labels.items()
)
NAMES = tuple(feature.name for feature in FEATURES)
# The measures that the picture editors move.
# Not saturation: that of a colour rises as it darkens, so it cannot be told from brightness.
LOOKS = ("luma_mean", "luma_sd", "colourfulness")
LOOK_COLUMNS = [NAMES.index(name) for name in LOOKS]
IMAGE_COLUMNS = slice(sum(feature.group != RICH_MEDIA for feature in FEATURES))
