"""Which is the simplest account that predicts unseen data about as well as any?"""
