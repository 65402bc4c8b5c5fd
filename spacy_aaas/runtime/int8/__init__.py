"""The CPU runtime: the network as int8 graphs for ONNX Runtime."""

import os

# ONNX Runtime reports to its makers unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
