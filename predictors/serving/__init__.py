"""The serving check: how inputs from live use depart from those that a model was developed on."""
