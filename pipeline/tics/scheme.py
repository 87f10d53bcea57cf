"""What experts mark in a tic recording."""

from pipeline.annotations.scheme import Scheme

TIC_SCHEME = Scheme(
    "tic",
    kinds={"motor": "", "vocal": "phonic verbal vocalisation vocalization grunt"},
    # The five that are measured, then the rest of the body, which only a person can see.
    regions={
        "eyes": "eyelid blink blinking wink ocular",
        "brows": "eyebrow forehead frown",
        "nose": "nasal nostril",
        "mouth": "lip jaw tongue oral",
        "head": "nod",
        "face": "facial grimace",
        "neck": "",
        "shoulders": "shrug",
        "arms": "elbow",
        "hands": "finger wrist",
        "trunk": "torso abdomen",
        "pelvis": "hip",
        "legs": "knee",
        "feet": "foot toe",
    },
)
