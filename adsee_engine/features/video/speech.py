"""What is said in a video, and when, by Whisper."""

import functools
import re
import zlib
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import torch

from adsee_engine.creatives.video.file import SOUND_RATE
from adsee_engine.features.video.measures import is_audible
from adsee_engine.weights.catalogue import WHISPER
from adsee_engine.weights.device import device
from adsee_engine.weights.fetch import model_folder
from adsee_engine.weights.networks import load_network

HEARD_SECONDS = 120
_WINDOW = 30 * SOUND_RATE  # what the model hears at once
_STEP_SECONDS = 0.02  # of its encoder
_MOST_TOKENS, _TOKENS_A_SECOND = 220, 12
# Over music it makes up words, which it is unsure of or repeats. These are its makers' bars.
_LEAST_LOG_CHANCE, _MOST_PACKED = -1.0, 2.4
_NOT_SPEECH = re.compile(r"\[[^\]]*\]?|\([^)]*\)?|[♪♫]")


class Said(NamedTuple):
    seconds: float  # when it starts
    text: str


@functools.cache
def _whisper() -> tuple[Any, Any, Any]:
    from transformers import AutoTokenizer, WhisperFeatureExtractor

    folder = model_folder(WHISPER)
    network = load_network(WHISPER, auto_class="WhisperForConditionalGeneration")
    network.set_attn_implementation("eager")  # the faster one does not show where it attends
    return (
        network,
        WhisperFeatureExtractor.from_pretrained(folder),
        AutoTokenizer.from_pretrained(folder),
    )


def transcribe(sound: np.ndarray) -> list[Said]:
    """In whichever language is spoken. With nothing to hear, no model is fetched or loaded."""
    return [
        Said(round(start / SOUND_RATE + seconds, 1), text)
        for start in range(0, len(sound), _WINDOW)
        if is_audible(window := sound[start : start + _WINDOW])
        for seconds, text in _heard(window)
    ]


@torch.inference_mode()
def _heard(sound: np.ndarray) -> Iterator[Said]:
    network, listener, tokenizer = _whisper()
    spectrum = listener(sound, sampling_rate=SOUND_RATE, return_tensors="pt").input_features
    encoded, seconds = network.model.encoder(spectrum.to(device())), len(sound) / SOUND_RATE
    tokens = network.generate(
        encoder_outputs=encoded,
        task="transcribe",
        return_timestamps=True,
        max_new_tokens=min(_MOST_TOKENS, round(_TOKENS_A_SECOND * (seconds + 1))),
        force_unique_generate_call=True,
    )
    again = network(
        encoder_outputs=encoded, decoder_input_ids=tokens[:, :-1], output_attentions=True
    )
    chances = again.logits[0].log_softmax(1).gather(1, tokens[0, 1:, None])[:, 0].cpu().numpy()
    # Its own times start at zero however late the voice does. Where it attends is truer.
    heads = network.generation_config.alignment_heads
    attention = torch.stack([again.cross_attentions[layer][0, head] for layer, head in heads])
    peaks = attention[..., : max(round(seconds / _STEP_SECONDS), 1)].argmax(dim=2)
    times = peaks.median(dim=0).values.cpu().numpy() * _STEP_SECONDS
    written = tokens[0, 1:].cpu().numpy()
    is_word = written < tokenizer.eos_token_id
    if not is_word.any() or chances[is_word].mean() < _LEAST_LOG_CHANCE:
        return
    for is_phrase, run in groupby(range(len(written)), key=is_word.__getitem__):
        text = tokenizer.decode(written[places := list(run)].tolist()) if is_phrase else ""
        is_looping = len(text.encode()) > _MOST_PACKED * len(zlib.compress(text.encode()))
        text = " ".join(_NOT_SPEECH.sub(" ", text).split())
        if any(map(str.isalnum, text)) and not is_looping:
            yield Said(float(times[places[0]]), text)
