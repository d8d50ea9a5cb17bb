"""PaddlePaddle's elastic autoscaler, over plain Kubernetes. Start with `loop.py` and `cycle.py`."""
