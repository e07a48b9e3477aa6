"""What any format needs undone first: compression, content codings, dates and text."""
