"""The CAFC paper's methods, as published."""
