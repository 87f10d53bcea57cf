"""Videos that show each frame's number, as a bar code and by where the face is."""

from fractions import Fraction

import av
import numpy as np

from pipeline.synthetic.anatomy import CONTROLS
from pipeline.synthetic.portrait import Portrait

SIZE = WIDTH, HEIGHT = 480, 360
BITS, BAR_PX = 6, 20
STEP_PX, STEPS = 6, 8
STARTS_AT_S = 1.5
STAMPS_S = np.cumsum([0, *np.random.default_rng(0).choice([0.033, 0.05, 0.1], 50)]).tolist()
# One is played as it is. The other is encoded anew, and was filmed on its side.
STAMPED = {"copied.mp4": ("libx264", 0), "turned.mkv": ("mpeg4", 1)}

READ_SCREEN = f"""() => {{
  const video = new OffscreenCanvas({WIDTH}, {HEIGHT}).getContext("2d");
  video.drawImage(player, 0, 0, {WIDTH}, {HEIGHT});
  let frame = 0;
  for (let bit = 0; bit < {BITS}; bit++) {{
    frame |= (video.getImageData((bit + 0.5) * {BAR_PX}, {BAR_PX / 2}, 1, 1).data[0] > 128) << bit;
  }}
  const canvas = document.querySelector(".stage canvas");
  const {{ data }} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let [ink, moment] = [0, 0];
  for (let n = 0; n < data.length / 4; n++) {{
    ink += data[4 * n + 3];
    moment += data[4 * n + 3] * (n % canvas.width);
  }}
  const share = parseFloat(strip.querySelector(".playhead").style.left) / 100;
  const face = ((moment / ink) * {HEIGHT}) / canvas.height;
  return {{ frame, face, playhead_s: share * strip.dataset.duration }};
}}"""
# Read as each frame is presented, just after the overlay has drawn it. In between, the video runs
# on in another thread, so a busy machine would pair a later frame with this drawing.
READ_WHILE_PLAYING = f"""() => new Promise((done) => {{
  const played = [];
  player.requestVideoFrameCallback(function note(_, {{ mediaTime }}) {{
    played.push([mediaTime, ({READ_SCREEN})().face]);
    player.requestVideoFrameCallback(note);
  }});
  player.addEventListener("ended", () => done(played));
  player.play();
}})"""


def face_shift_px(frame):
    """To and fro, by a step that is plain to see in every frame."""
    return STEP_PX * (STEPS - abs(frame % (2 * STEPS) - STEPS))


def stamped(path, name):
    """The frames come at uneven times, and the first one late: the sound starts before it."""
    codec, turns = STAMPED[name]
    still, tick = Portrait(SIZE).draw(np.zeros(len(CONTROLS))), Fraction(1, 1000)
    with av.open(path, "w") as output:
        stream = output.add_stream(codec, 30, bit_rate=4_000_000)
        stream.cctx.height, stream.cctx.width = np.rot90(still, turns).shape[:2]
        stream.cctx.time_base = tick
        sound = output.add_stream("aac", 48_000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 5 * 48_000), np.float32), "flt", "mono")
        silence.rate, silence.pts, silence.time_base = 48_000, 0, Fraction(1, 48_000)
        output.mux([*sound.encode(silence), *sound.encode(None)])
        for number, stamp_s in enumerate(STAMPS_S):
            picture = np.roll(still, face_shift_px(number), axis=1)
            bits = np.repeat([255 * (number >> bit & 1) for bit in range(BITS)], BAR_PX)
            picture[:BAR_PX, : len(bits)] = bits[:, None]
            frame = av.VideoFrame.from_ndarray(np.rot90(picture, turns).copy(), "rgb24")
            frame.pts, frame.time_base = round((STARTS_AT_S + stamp_s) / tick), tick
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return path
