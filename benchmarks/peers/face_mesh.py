"""The peer: MediaPipe 0.10.21's FaceMesh in a plain OpenCV loop. Runs in `.venv-peer`.

    face_mesh.py VIDEO [LANDMARKS.npy]

Landmarks are only collected if a file is named, so that timing charges the peer for nothing else.
"""

import sys

import cv2
import mediapipe
import numpy as np

video, *target = sys.argv[1:]
capture = cv2.VideoCapture(video)
frames, tracked = [], 0
with mediapipe.solutions.face_mesh.FaceMesh() as mesh:
    while (read := capture.read())[0]:
        picture = read[1]
        faces = mesh.process(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)).multi_face_landmarks
        tracked += bool(faces)
        if target:
            points = [(p.x, p.y) for p in faces[0].landmark] if faces else [(np.nan, np.nan)] * 468
            frames.append(np.array(points) * picture.shape[1::-1])
if target:
    np.save(target[0], frames)
print(tracked)
