"""MediaPipe's networks on OpenVINO: their weights, detection and tracking."""
