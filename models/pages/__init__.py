"""From HTML to the features that both models read."""
