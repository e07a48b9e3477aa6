"""Graph algorithms that both models use."""
