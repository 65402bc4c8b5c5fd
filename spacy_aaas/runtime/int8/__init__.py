"""The CPU runtime: the network as int8 graphs for ONNX Runtime."""
