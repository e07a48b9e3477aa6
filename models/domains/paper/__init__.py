"""The CAFC paper's methods, as published. Start reading at `steps.py`."""
