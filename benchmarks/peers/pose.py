"""The peer: MediaPipe 0.10.21's Pose in a plain OpenCV loop. Runs in `.venv-peer`.

    pose.py VIDEO [LANDMARKS.npy]

Landmarks are only collected if a file is named. They are then unsmoothed, since MediaPipe's filter
makes them lag and smears each swap of the legs over several frames.
"""

import sys

import cv2
import mediapipe
import numpy as np

video, *target = sys.argv[1:]
capture = cv2.VideoCapture(video)
frames, tracked = [], 0
with mediapipe.solutions.pose.Pose(smooth_landmarks=not target) as pose:
    while (read := capture.read())[0]:
        picture = read[1]
        body = pose.process(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)).pose_landmarks
        tracked += bool(body)
        if target:
            points = [(p.x, p.y) for p in body.landmark] if body else [(np.nan, np.nan)] * 33
            frames.append(np.array(points) * picture.shape[1::-1])
if target:
    np.save(target[0], frames)
print(tracked)
