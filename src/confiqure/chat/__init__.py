"""The turn: commands, cards, the interview and the model."""
