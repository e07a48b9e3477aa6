"""Graph algorithms that scipy and scikit-learn lack."""
