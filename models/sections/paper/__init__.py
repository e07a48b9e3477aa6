"""The HSClus paper's method, as published. Start reading at `steps.py`."""
