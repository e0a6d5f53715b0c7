"""Which form or space, if any, predicts held-out similarities."""
