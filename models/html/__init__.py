"""Reading HTML in one pass: its text, words, links and controls, and where each stands."""
